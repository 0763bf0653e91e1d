"""Downloads, the cache and the default choice, against a server on loopback."""

import hashlib
import shutil
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub.constants
import numpy as np
import pytest

from earmark import embedders
from earmark.embedders import choose, load
from earmark.errors import EarmarkError, UsageError


class Publisher(BaseHTTPRequestHandler):
    """Serves one file at every path. `server.fault` spoils it, except on the hub's paths if `hub_works`."""

    def do_HEAD(self):
        server = self.server
        self.fault = None if server.hub_works and "/resolve/" in self.path else server.fault
        if self.fault == "silent":
            server.finished.wait()
        self.send_response(404 if self.fault == "missing" else 200)
        self.send_header("Content-Length", str(len(server.content)))
        self.send_header("ETag", hashlib.sha256(server.content).hexdigest())
        self.send_header("X-Repo-Commit", "0" * 40)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.server.downloads += 1
        content = self.server.content
        self.wfile.write({"cut": content[:1000], "altered": content[::-1]}.get(self.fault, content))

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path, onnx_file):
    """Publishes a small ONNX model as both mn04 and whisper-tiny."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Publisher)
    server.content, server.finished = onnx_file(sample_rate="4000").read_bytes(), threading.Event()
    server.fault, server.hub_works, server.downloads = None, False, 0
    address, sha256 = f"http://127.0.0.1:{server.server_port}", hashlib.sha256(server.content).hexdigest()
    for name in ("mn04", "whisper-tiny"):
        model = embedders.MODELS[name]
        published = replace(model.published, sha256=sha256, url=model.published.url and f"{address}/mn04")
        monkeypatch.setitem(
            embedders.MODELS,
            name,
            replace(model, builder="any_onnx.build", newest_version=1, published=published),
        )
    template = address + "/{repo_id}/resolve/{revision}/{filename}"
    for setting, value in {
        "ENDPOINT": address,
        "HUGGINGFACE_CO_URL_TEMPLATE": template,
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_TELEMETRY": True,
        "HF_HUB_ETAG_TIMEOUT": 10**9,
        "HF_HUB_DOWNLOAD_TIMEOUT": 10**9,
    }.items():
        monkeypatch.setattr(huggingface_hub.constants, setting, value)
    monkeypatch.setattr("earmark.embedders.calibration.PROBES", 4)
    monkeypatch.setenv("EARMARK_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.finished.set()
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("name", ["mn04", "whisper-tiny"])
def test_weights_are_downloaded_once(server, tmp_path, name):
    spec, note = choose(name)
    shutil.rmtree(tmp_path / "cache/graphs")
    assert load(spec).embed(np.ones((1, 4000))).shape == (1, 12)
    assert (spec.name, note, server.downloads) == (name, None, 1)


def test_the_default_is_mn04_and_its_download_shows_progress(capsys):
    spec, note = choose()
    assert (spec.name, note) == ("mn04", None)
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "fault", "cause"),
    [
        ("mn04", "cut", "was cut"),
        ("mn04", "altered", "checksum"),
        ("mn04", "missing", "404"),
        ("whisper-tiny", "altered", "checksum"),
        ("whisper-tiny", "missing", "404"),
    ],
)
def test_a_failed_download_says_what_to_do_and_keeps_nothing(server, name, fault, cause):
    server.fault, published = fault, embedders.MODELS[name].published
    with pytest.raises(EarmarkError, match=cause) as refusal:
        choose(name)
    assert published.address in str(refusal.value) and str(published.path) in str(refusal.value)
    assert not published.path.exists()

    published.path.parent.mkdir(parents=True, exist_ok=True)
    published.path.write_bytes(server.content)
    assert choose(name)[0].name == name


def test_damage_in_the_cache_is_mended(server, tmp_path):
    spec, _ = choose("mn04")
    vector = load(spec).embed(np.ones((1, 4000)))
    for path in (tmp_path / "cache").glob("*/*"):
        path.write_bytes(path.read_bytes()[:500])
    assert np.array_equal(load(spec).embed(np.ones((1, 4000))), vector)
    assert server.downloads == 2


def test_the_second_choice_says_why_and_how_to_switch(server):
    server.fault, server.hub_works = "missing", True
    spec, note = choose()
    assert spec.name == "whisper-tiny"
    assert "404" in note and "--embedder mn04" in note


def test_a_network_that_never_answers_leaves_spectral(server, monkeypatch):
    monkeypatch.setattr("earmark.embedders.downloads.FIRST_REPLY_S", 0.2)
    server.fault = "silent"
    spec, note = choose()
    assert spec.name == "spectral"
    assert note.count("did not answer") == 2


def test_offline_nothing_is_asked_for(server, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    spec, note = choose()
    assert (spec.name, server.downloads) == ("spectral", 0)
    assert "HF_HUB_OFFLINE" in note


def test_weights_alone_are_mn04s_and_bring_the_names_beside_them(mn04_weights, server, monkeypatch, tmp_path):
    monkeypatch.setitem(embedders.MODELS, "mn04", embedders.MODELS["mn10"])  # the real builder again
    spec, note = choose(weights=mn04_weights)
    assert (spec.name, note, server.downloads) == ("mn04", None, 0)
    assert load(spec).sound_names()[74] == "Dog"

    moved, _ = choose(weights=shutil.copy(mn04_weights, tmp_path))
    assert moved == spec
    assert load(moved).sound_names() == []


def test_lost_weights_matter_only_once_the_cache_is_gone_too(onnx_file, tmp_path):
    spec, _ = choose(weights=(path := onnx_file(rate_hz="8000")))
    path.write_bytes(b"changed")
    assert load(spec).rate_hz == 8000
    shutil.rmtree(tmp_path / "cache")
    with pytest.raises(EarmarkError, match=r"theirs\.onnx.*missing or have changed"):
        load(spec)


@pytest.mark.parametrize("name", ["mn10", "vggish", "cnn14", "onnx", "perch"])
def test_weights_of_another_network_are_refused(save_checkpoint, tmp_path, name):
    path = save_checkpoint(tmp_path / "other.pt", {"bias": np.ones(3, np.float32)})
    with pytest.raises(EarmarkError, match=rf"other\.pt does not fit the embedder {name}"):
        choose(name, path)


@pytest.mark.parametrize(
    ("name", "weights", "message"),
    [
        ("yamnet", None, "Choose from mn04"),
        ("spectral:fast=1", None, "takes none"),
        ("spectral", __file__, "has no weights"),
        ("onnx", None, "--weights FILE"),
    ],
)
def test_wrong_usage(name, weights, message):
    with pytest.raises(UsageError, match=message):
        choose(name, weights)


def test_a_device_that_is_not_installed_is_an_error():
    spec, _ = choose(" MFCC")
    assert load(spec, device="CPU").embed(np.ones((1, 9))).shape == (1, 230)
    with pytest.raises(UsageError, match=r"no device 'abacus', only .*cpu"):
        load(spec, device="abacus")
