"""The download client, against a server on loopback."""

import hashlib
import re
import shutil
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from earmark.embedders import MODELS
from earmark.embedders.downloads import Download, DownloadError

CONTENT = bytes(range(251)) * 40


@pytest.fixture
def weights(publisher):
    publisher.content = CONTENT
    return Download("weights.pt", hashlib.sha256(CONTENT).hexdigest(), url=f"{publisher.address}/weights.pt")


def ranges(publisher):
    return [asked for _, asked in publisher.requests]


def test_a_cut_download_goes_on_from_where_it_stopped(publisher, weights):
    publisher.faults = ["cut"] * 4  # more than the tries that are allowed with no progress
    assert weights.fetch().read_bytes() == CONTENT
    assert ranges(publisher) == [None, *(f"bytes={n}000-" for n in range(1, 5))]


@pytest.mark.parametrize("faults", [[503, 429], ["hang up"], ["cut", "no ranges"]])
def test_a_passing_fault_is_tried_again(publisher, weights, faults):
    publisher.faults = list(faults)
    assert weights.fetch().read_bytes() == CONTENT
    assert not publisher.faults


def test_a_later_run_resumes(publisher, weights):
    publisher.faults = ["cut", 403]
    with pytest.raises(DownloadError):
        weights.fetch()
    assert weights.fetch().read_bytes() == CONTENT
    assert ranges(publisher)[-1] == "bytes=1000-"


@pytest.mark.parametrize("left", [b"something else", CONTENT, CONTENT * 2], ids=["wrong", "whole", "long"])
def test_whatever_an_earlier_run_left_does_no_harm(weights, left):
    weights.path.parent.mkdir(parents=True)
    weights.path.with_name("weights.pt.part").write_bytes(left)
    assert weights.fetch().read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("faults", "cause"),
    [(["altered"], "checksum"), ([404], "404"), ([503] * 3, "503"), (["hang up"] * 3, "was cut")],
)
def test_a_failure_says_what_to_do_and_leaves_no_weights(publisher, weights, faults, cause):
    publisher.faults = list(faults)
    with pytest.raises(DownloadError, match=cause) as refusal:
        weights.fetch()
    assert weights.address in str(refusal.value) and str(weights.path) in str(refusal.value)
    assert not weights.path.exists()

    weights.path.write_bytes(CONTENT)
    assert weights.fetch() == weights.path
    assert len(publisher.requests) == len(faults)


def test_jobs_that_start_together_download_once(publisher, weights):
    with ThreadPoolExecutor(3) as jobs:
        assert {path.read_bytes() for path in jobs.map(Download.fetch, [weights] * 3)} == {CONTENT}
    assert len(publisher.requests) == 1


def test_the_proxy_is_used(publisher, weights, monkeypatch):
    monkeypatch.setenv("http_proxy", publisher.address)
    weights.fetch()
    assert publisher.requests == [(weights.url, None)]  # only a proxy is asked for the whole address


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
@pytest.mark.skipif("sys.platform != 'linux'", reason="other systems keep their certificates elsewhere")
def test_a_certificate_is_trusted_only_if_the_system_trusts_it(publisher, weights, monkeypatch, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    listener = publisher.socket
    publisher.get_request = lambda: (context.wrap_socket(listener.accept()[0], server_side=True), ("", 0))
    weights = replace(weights, url=weights.url.replace("http:", "https:"))

    with pytest.raises(DownloadError, match="does not trust the server's certificate"):
        weights.fetch()
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert weights.fetch().read_bytes() == CONTENT


@pytest.mark.parametrize("name", ["whisper-tiny", "perch"])
def test_files_on_the_hub_are_pinned_and_may_come_from_a_mirror(publisher, name):
    assert re.fullmatch(rf"{publisher.address}/.+/resolve/[0-9a-f]{{40}}/.+", MODELS[name].published.address)
