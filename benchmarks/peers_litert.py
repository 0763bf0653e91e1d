"""BirdNET as its makers run it, on LiteRT: the peer that `earmark index --embedder birdnet` is timed against.

It reads 48 kHz WAV files and embeds the windows that Earmark would, each repeated to three seconds. It is
timed in its quickest arrangement of threads and batches, after start-up and warm-up, and stores nothing.
"""

import queue
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import numpy as np
import soundfile
import tflite
from ai_edge_litert.interpreter import Interpreter

from earmark.embedders.downloads import opened
from earmark.embedders.models.birdnet import RATE_HZ, SAMPLES
from earmark.embedders.species import BIRDNET
from earmark.workers import usable_cores

VECTOR = 545  # the number of the tensor before the output layer
WINDOW = 2 * RATE_HZ
BATCHES = (1, 5)  # of a one-minute file's 30 windows


def birdnet_speed(weights: Path, paths: Sequence[Path]) -> float:
    """Times real time on one-minute files."""
    with opened(weights, BIRDNET.member) as file:
        content = bytearray(file.read())
    tflite.Model.GetRootAs(content).Subgraphs(0).OutputsAsNumpy()[0] = VECTOR
    model, cores = bytes(content), usable_cores()
    best = max(product({1, cores}, BATCHES), key=lambda setup: _speed(model, paths[:cores], *setup))
    return _speed(model, paths, *best)


def _speed(model: bytes, paths: Sequence[Path], pipelines: int, batch: int) -> float:
    idle: queue.SimpleQueue[Interpreter] = queue.SimpleQueue()
    for _ in range(pipelines):
        interpreter = Interpreter(model_content=model, num_threads=usable_cores() // pipelines)
        interpreter.resize_tensor_input(0, [batch, SAMPLES])
        interpreter.allocate_tensors()
        interpreter.invoke()
        idle.put(interpreter)

    def embed(path: Path) -> float:
        samples, _ = soundfile.read(path, dtype="float32")
        interpreter = idle.get()
        for windows in samples.reshape(-1, batch, WINDOW):
            interpreter.set_tensor(0, np.hstack([windows, windows[:, : SAMPLES - WINDOW]]))
            interpreter.invoke()
            interpreter.get_tensor(VECTOR)
        idle.put(interpreter)
        return len(samples) / RATE_HZ

    start = time.perf_counter()
    with ThreadPoolExecutor(pipelines) as pool:
        return sum(pool.map(embed, paths)) / (time.perf_counter() - start)
