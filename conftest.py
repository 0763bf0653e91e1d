"""The examples in docstrings run in a folder of their own, which holds `recordings/pond.wav`."""

import numpy as np
import pytest
import soundfile


@pytest.fixture(autouse=True)
def folder_for_examples(request):
    if not isinstance(request.node, pytest.DoctestItem):
        return
    folder, rate_hz = request.getfixturevalue("tmp_path"), 16_000
    request.getfixturevalue("monkeypatch").chdir(folder)
    samples = np.random.default_rng(0).normal(0, 0.01, 20 * rate_hz)
    whistle = 0.2 * np.hanning(rate_hz) * np.sin(2 * np.pi * 2000 * np.arange(rate_hz) / rate_hz)
    for start_s in (4.5, 12.5):
        samples[int(start_s * rate_hz) :][:rate_hz] += whistle
    (folder / "recordings").mkdir()
    soundfile.write(folder / "recordings/pond.wav", samples, rate_hz)
