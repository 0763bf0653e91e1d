import av
import numpy as np
import pytest
import soundfile


@pytest.fixture(scope="session")
def sweeps():
    """Tones that never repeat, so that a wrong position shows, and that lossy codecs keep."""

    def sweeps(seconds, rate_hz, seed=0):
        turns = np.random.default_rng(seed).uniform(200, 1500, int(seconds * 10) + 2)
        pitch_hz = np.interp(np.arange(round(seconds * rate_hz)) * 10 / rate_hz, np.arange(len(turns)), turns)
        return (0.4 * np.sin(2 * np.pi * np.cumsum(pitch_hz) / rate_hz)).astype(np.float32)

    return sweeps


@pytest.fixture(scope="session")
def encode():
    """Write mono samples with FFmpeg."""

    def encode(path, samples, rate_hz, container, codec, **options):
        with av.open(str(path), "w", container, options=options) as output:
            stream = output.add_stream(codec, rate_hz, layout="mono")
            frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
            frame.rate, frame.pts = rate_hz, 0
            output.mux([*stream.encode(frame), *stream.encode(None)])
        return path

    return encode


@pytest.fixture
def wav(tmp_path, sweeps):
    path = tmp_path / "take.wav"
    soundfile.write(path, sweeps(10, 8000), 8000)
    return path
