import os
import pickle
import zipfile
from collections import OrderedDict

import numpy as np
import pytest

from earmark.embedders.checkpoints import read_checkpoint
from earmark.errors import EarmarkError

NUMBERS = np.arange(12, dtype=np.float32)
both_formats = pytest.mark.parametrize("legacy", [False, True])


@both_formats
def test_cuda_tags_strides_offsets_and_scalars(save_checkpoint, tmp_path, legacy):
    tensors = OrderedDict(
        transposed=save_checkpoint.View(NUMBERS, 0, (4, 3), (1, 4)),
        every_other=save_checkpoint.View(NUMBERS, 3, (4,), (2,)),
        steps=np.array(70_000, np.int64),
        half=NUMBERS.astype(np.float16),
    )
    weights = read_checkpoint(save_checkpoint(tmp_path / "a.pt", tensors, legacy=legacy, device="cuda:3"))
    assert weights["transposed"].tolist() == NUMBERS.reshape(3, 4).T.tolist()
    assert weights["every_other"].tolist() == [3, 5, 7, 9]
    assert weights["steps"].shape == () and weights["steps"] == 70_000
    assert weights["half"].tolist() == NUMBERS.tolist()


@both_formats
def test_it_reads_what_pytorch_saves(tmp_path, legacy):
    torch = pytest.importorskip("torch")
    network = torch.nn.DataParallel(torch.nn.Sequential(torch.nn.Conv2d(3, 4, 2), torch.nn.BatchNorm2d(4)))
    tensors = network.to(memory_format=torch.channels_last).state_dict(keep_vars=True)
    tensors["module.brain"] = torch.tensor([1.5, -3e20], dtype=torch.bfloat16)
    tensors["module.empty"] = torch.zeros(0, 3)
    saved = {
        "state_dict": tensors,
        "random": np.random.default_rng(0),
        "best": np.float64(0.4),
        "seen": {1, 2},
    }
    torch.save(saved, tmp_path / "a.pt", _use_new_zipfile_serialization=not legacy)
    expected = {name.removeprefix("module."): tensor.tolist() for name, tensor in tensors.items()}
    assert {name: array.tolist() for name, array in read_checkpoint(tmp_path / "a.pt").items()} == expected


@both_formats
def test_no_code_in_the_file_is_run(save_checkpoint, tmp_path, legacy):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    saved = {"model": {"bias": NUMBERS}, "extra": MakesFolder(), "order": np.arange(3.0)}
    assert list(read_checkpoint(save_checkpoint(tmp_path / "a.pt", saved, legacy=legacy))) == ["bias"]
    assert not (tmp_path / "made").exists()


@both_formats
@pytest.mark.parametrize(
    "layout",
    [(0, (13,), (1,)), (12, (1,), (1,)), (-1, (2,), (1,)), (0, (2,), (-1,)), (0, (10**6, 10**6), (0, 0))],
)
def test_a_tensor_cannot_outgrow_its_data(save_checkpoint, tmp_path, legacy, layout):
    path = save_checkpoint(tmp_path / "a.pt", {"bias": save_checkpoint.View(NUMBERS, *layout)}, legacy=legacy)
    with pytest.raises(EarmarkError, match=r"a\.pt"):
        read_checkpoint(path)


@both_formats
def test_a_file_cut_anywhere_is_refused(save_checkpoint, tmp_path, legacy):
    content = save_checkpoint(tmp_path / "a.pt", {"bias": NUMBERS}, legacy=legacy).read_bytes()
    for length in range(0, len(content), 3):
        (tmp_path / "cut.pt").write_bytes(content[:length])
        with pytest.raises(EarmarkError, match=r"cut\.pt.*Download it again"):
            read_checkpoint(tmp_path / "cut.pt")


def test_a_zip_cannot_claim_more_than_it_holds(save_checkpoint, tmp_path):
    content = bytearray(save_checkpoint(tmp_path / "a.pt", {"bias": NUMBERS}).read_bytes())
    content[content.rindex(b"PK\x01\x02") + 23] = 0x70  # the top byte of an entry's stored size
    (tmp_path / "a.pt").write_bytes(content)
    with pytest.raises(EarmarkError, match="damaged"):
        read_checkpoint(tmp_path / "a.pt")


@pytest.mark.parametrize(
    ("index", "cause"),
    [
        (pickle.dumps({"epoch": 3}), "no state dict"),
        (b"\x80\x02}r\xff\xff\xff\x7f.", "damaged"),  # a memo slot that would take 32 GB
        (b"\x80\x02)" + b"\x85" * 200_000 + b".", "nested"),  # deeper than the C stack
        (b"\x80\x02})" + b"2\x86" * 60 + b"Ns.", "nested"),  # a key with 2**60 items to hash
    ],
    ids=["other contents", "huge memo", "deep nesting", "wide nesting"],
)
def test_a_bad_index_is_refused_with_its_cause(tmp_path, index, cause):
    with zipfile.ZipFile(tmp_path / "a.pt", "w") as archive:
        archive.writestr("archive/data.pkl", index)
    with pytest.raises(EarmarkError, match=cause):
        read_checkpoint(tmp_path / "a.pt")
