"""The readers of PyTorch checkpoints and of exported models."""

import pickle
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
import onnx

import earmark
from benchmarks.data import ROOT
from benchmarks.fuzzing import Target, mutate, mutate_zip
from earmark.embedders.checkpoints import read_checkpoint

PICKLE_WORDS = [
    *(code for name, code in vars(pickle).items() if name.isupper() and isinstance(code, bytes)),
    *(
        b"ctorch\nLongStorage\n",
        b"ctorch._utils\n_rebuild_tensor_v2\n",
        b"ccollections\nOrderedDict\n",
        b"h\x05",
    ),
]
JSON_WORDS = [b"null", b"true", b"[", b"{", b"]", b'"', b",", b"-", b"NaN", b'"\\ud800"', b',"speed":1000']


def checkpoints(folder: Path) -> Iterator[Path]:
    import torch

    network = torch.nn.Sequential(torch.nn.Conv2d(2, 3, 2), torch.nn.BatchNorm2d(3))
    tensors = network.to(memory_format=torch.channels_last).state_dict()
    for name, saved in {"plain": tensors, "nested": {"model": tensors, "order": np.arange(3)}}.items():
        for zipped in (False, True):
            torch.save(saved, path := folder / f"{name}-{zipped}.pt", _use_new_zipfile_serialization=zipped)
            yield path


def damage_checkpoint(data: bytes, rng: Random, words: Sequence[bytes]) -> bytes:
    return (mutate_zip if data.startswith(b"PK") else mutate)(data, rng, words)


def damage_model(data: bytes, rng: Random, words: Sequence[bytes]) -> bytes:
    """Usually damages one entry of the metadata, since a checksum refuses any change to the graph."""
    if rng.random() < 0.2:
        return mutate(data, rng, words)
    model = onnx.load_from_string(data)
    entry = rng.choice(model.metadata_props)
    damaged = mutate(entry.value.encode(), rng, words)
    entry.value = marker = "~" * len(damaged) + "~marker"  # replaced below, as it may not be valid text
    return model.SerializeToString().replace(marker.encode(), damaged + b" " * 7)


def use_model(path: Path) -> None:
    model = earmark.load(path)
    assert model.decide(model.predict_proba(np.ones((2, 99)))).shape == (2, len(model.classes))
    assert model.windowing.count(60) >= 1
    "".join(model.classes).encode()


TARGETS = {
    "checkpoint": Target(checkpoints, read_checkpoint, PICKLE_WORDS, damage_checkpoint),
    "model": Target(lambda _: (ROOT / "tests").rglob("*.onnx"), use_model, JSON_WORDS, damage_model),
}
