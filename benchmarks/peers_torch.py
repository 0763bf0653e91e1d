"""Indexing as it is usually done, in PyTorch: the peers that `earmark index` is timed against.

    python -m benchmarks.peers_torch FILE.wav...

Each pipeline reads WAV files, resamples them with soxr and embeds two-second windows. It is timed at
its best batch size, after start-up and warm-up, and stores nothing. A plain one runs the layers as their
publisher defines them, with PyTorch's threads on all cores. A tuned one also has its batch norms folded in,
its channels last and, if that is quicker, a pipeline on each core.
"""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import soundfile
import soxr
import torch
from torch.nn import functional

from benchmarks.data import WEIGHTS
from earmark import embedders
from earmark.embedders.layers import folded
from earmark.embedders.models import cnn14, mobilenet
from earmark.embedders.sketch import random_signs
from earmark.workers import usable_cores

RATE_HZ = 32_000
WINDOW = 2 * RATE_HZ
BLOCK_S = 64
CORES = usable_cores()

Network = Callable[[torch.Tensor], torch.Tensor]


def mn04_speed(paths: Sequence[Path], *, tuned: bool = False) -> float:
    """Times real time of `mn04`, once it is seen to give Earmark's vectors."""
    network, noise = _mn04(tuned), np.random.default_rng(0).normal(0, 0.1, (2, WINDOW)).astype(np.float32)
    ours = embedders.load(embedders.choose("mn04", WEIGHTS)[0]).embed(noise)
    np.testing.assert_allclose(network(torch.from_numpy(noise)), ours, atol=1e-3)
    return _best_speed(network, paths, {1, CORES} if tuned else {1}, (2, 4, 8, 16, 32), 2 * CORES)


def cnn14_speed(paths: Sequence[Path]) -> float:
    """Times real time of a tuned `cnn14`, on random weights. A few minutes of audio are enough."""
    return _best_speed(_cnn14(), paths, {1, CORES}, [8], CORES)


def _mn04(tuned: bool) -> Network:
    (path,) = embedders.fetch(embedders.choose("mn04", WEIGHTS)[0])
    weights = torch.load(path, map_location="cpu", weights_only=True)
    arrays = {name: tensor.numpy() for name, tensor in weights.items()}
    convs = {
        layer: _conv_tensors(*folded(arrays, f"{layer}.0", f"{layer}.1", 1e-3))
        for layer in (name.removesuffix(".1.running_var") for name in weights if name.endswith("running_var"))
    }
    mel_power = _mel_power(mobilenet.FRONT_END.taper, mobilenet.FRONT_END.filters)

    def conv(x: torch.Tensor, layer: str, stride: int = 1) -> torch.Tensor:
        weight, bias = convs[layer] if tuned else (weights[f"{layer}.0.weight"], None)
        x = functional.conv2d(
            x, weight, bias, stride, weight.shape[-1] // 2, 1, x.shape[1] // weight.shape[1]
        )
        norm = (weights[f"{layer}.1.{name}"] for name in ("running_mean", "running_var", "weight", "bias"))
        return x if tuned else functional.batch_norm(x, *norm, eps=1e-3)

    def dense(x: torch.Tensor, layer: str) -> torch.Tensor:
        return functional.linear(x, weights[f"{layer}.weight"], weights[f"{layer}.bias"])

    def network(windows: torch.Tensor) -> torch.Tensor:
        x = mel_power(windows[:, 1:] - 0.97 * windows[:, :-1]).add_(1e-5).log_().add_(4.5).div_(5)
        x, kept = functional.hardswish(conv(x[:, None], "features.0", 2), inplace=True), {}
        for block in mobilenet.BLOCKS:
            activate = functional.relu if block < mobilenet.FIRST_HARD_SWISH else functional.hardswish
            layers = (f"features.{block}.block.{i}" for i in range(4))
            y = activate(conv(x, next(layers)), inplace=True) if block > 1 else x
            y = activate(conv(y, next(layers), 2 if block in mobilenet.STRIDED else 1), inplace=True)
            if (layer := next(layers)) not in convs:
                kept[block] = y
                hidden = dense(y.mean((2, 3)), f"{layer}.conc_se_layers.0.fc1").relu_()
                y = y * dense(hidden, f"{layer}.conc_se_layers.0.fc2").sigmoid_()[..., None, None]
                layer = next(layers)
            y = conv(y, layer)
            x = y.add_(x) if y.shape == x.shape else y
        kept[mobilenet.LAST] = functional.hardswish(conv(x, "features.16"), inplace=True)
        parts = (_pooled_part(kept, name) for name in mobilenet.POOLED_PARTS)
        return torch.cat([kept[mobilenet.LAST].mean((2, 3)), *parts], 1)

    return network


def _pooled_part(activations: dict[int, torch.Tensor], name: str) -> torch.Tensor:
    part = mobilenet.POOLED_PARTS[name]
    pool = torch.amax if "maxima" in name else torch.mean
    pooled = torch.cat([pool(activations[block], 3).flatten(1) for block in part.blocks], 1)
    pooled = pooled / (pooled.abs() + mobilenet.ROOT_OFFSET).sqrt()
    folds = -(-pooled.shape[1] // part.width)
    signed = pooled * _sketch_weights(pooled.shape[1], folds, name)
    return functional.pad(signed, (0, folds * part.width - signed.shape[1])).unflatten(1, (folds, -1)).sum(1)


@cache
def _sketch_weights(length: int, folds: int, seed: str) -> torch.Tensor:
    return torch.tensor(random_signs(length, seed) / np.sqrt(folds)).float()


def _cnn14() -> Network:
    random, widths = np.random.default_rng(0), [1, *np.repeat(64 << np.arange(6), 2)]
    convs = [
        _conv_tensors(random.standard_normal((n, m, 3, 3), np.float32) * (4.5 * m) ** -0.5, np.zeros(n))
        for m, n in pairwise(widths)
    ]
    last = torch.randn(2048, 2048) / 45
    mel_power = _mel_power(cnn14.FRONT_END.taper, cnn14.FRONT_END.filters)

    def network(windows: torch.Tensor) -> torch.Tensor:
        x = mel_power(windows).clamp_(1e-10).log10_().mT[:, None]
        for number, (weight, bias) in enumerate(convs, 1):
            x = functional.conv2d(x, weight, bias, padding=1).relu_()
            if number % 2 == 0 and number < len(convs):
                x = functional.avg_pool2d(x, 2)
        x = x.mean(3)
        return functional.linear(x.amax(2) + x.mean(2), last).relu_()

    return network


def _conv_tensors(weight: np.ndarray, bias: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
    """Channels last, which is the quicker layout on a CPU."""
    return torch.tensor(weight).float().to(memory_format=torch.channels_last), torch.tensor(bias).float()


def _mel_power(taper: np.ndarray, filters: np.ndarray) -> Network:
    window, bank = torch.tensor(taper).float(), torch.tensor(filters).float()

    def mel_power(windows: torch.Tensor) -> torch.Tensor:
        spectrum = torch.stft(windows, 1024, 320, len(window), window, return_complex=True)
        return bank @ (spectrum.real.square() + spectrum.imag.square())

    return mel_power


def _best_speed(
    network: Network, paths: Sequence[Path], pipelines: set[int], batches: Sequence[int], trial_blocks: int
) -> float:
    """Try each arrangement on the first blocks, then time the quickest on them all."""
    blocks = list(_blocks(paths))
    trial = blocks[:trial_blocks]
    _speed(network, trial[:1], 1, batches[0])
    best = max(product(pipelines, batches), key=lambda arrangement: _speed(network, trial, *arrangement))
    return _speed(network, blocks, *best)


def _blocks(paths: Sequence[Path]) -> Iterator[tuple[Path, int, int]]:
    for path in paths:
        info = soundfile.info(path)
        for start in range(0, info.frames, BLOCK_S * info.samplerate):
            yield path, start, start + BLOCK_S * info.samplerate


def _speed(network: Network, blocks: Sequence[tuple[Path, int, int]], pipelines: int, batch: int) -> float:
    def embed(block: tuple[Path, int, int]) -> float:
        path, start, stop = block
        samples, rate_hz = soundfile.read(path, start=start, stop=stop, dtype="float32")
        samples = soxr.resample(samples if samples.ndim == 1 else samples.mean(axis=1), rate_hz, RATE_HZ)
        windows = np.resize(samples, (-(-len(samples) // WINDOW), WINDOW))
        with torch.inference_mode():
            for some in torch.from_numpy(windows).split(batch):
                network(some)
        return len(samples) / RATE_HZ

    start = time.perf_counter()
    with ThreadPoolExecutor(
        pipelines, initializer=torch.set_num_threads, initargs=[CORES // pipelines]
    ) as pool:
        return sum(pool.map(embed, blocks)) / (time.perf_counter() - start)


if __name__ == "__main__":
    files = [Path(argument) for argument in sys.argv[1:]]
    print(f"mn04 in PyTorch: {mn04_speed(files):,.0f} times real time")
    print(f"mn04 in PyTorch, tuned: {mn04_speed(files, tuned=True):,.0f} times real time")
    print(f"cnn14 in PyTorch: {cnn14_speed(files[:4]):,.0f} times real time")
