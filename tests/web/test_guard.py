"""Requests go only to this test's own server on loopback. Foreign names appear in headers alone."""

import http.client
import os
import re
import stat

import httpx
import pytest

from earmark.web.app import create_app
from earmark.web.guard import MAX_UPLOAD_MB
from earmark.web.session import PageSession


def fetch(address, **options):
    return httpx.get(address, trust_env=False, **options)


def test_the_printed_address_opens_the_page_and_its_files(site):
    page = fetch(site.address)
    assert page.status_code == 200
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert "unsafe" not in page.headers["content-security-policy"]
    assert "set-cookie" not in page.headers
    script = fetch(page.url.join(re.search(r'src="(.*main.js)"', page.text)[1]))
    assert script.headers["content-type"].startswith("text/javascript")


@pytest.mark.parametrize("query", ["", "?token=", "?token=0123", "?token=%C3%A9"])
@pytest.mark.parametrize("path", ["/", "/api/status", "/api/recordings/1/audio", "/static/main.js", "/other"])
def test_no_token_is_refused(site, path, query):
    refusal = fetch(f"http://127.0.0.1:{site.server.port}{path}{query}")
    assert refusal.status_code == 403
    assert site.server.token not in refusal.text


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.example"},
        {"Host": "127.0.0.1.elsewhere.example"},
        {"Host": "192.0.2.7"},
        {"Origin": "http://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused_even_with_the_token(site, headers):
    assert site.api.get("status", headers=headers).status_code == 403
    assert site.api.post("classes", json={"names": ["x"]}, headers=headers).status_code == 403
    assert "x" not in site.project.classes


def test_a_tunnel_to_another_local_port_works(site):
    headers = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert site.api.get("status", headers=headers).status_code == 200


def test_a_shared_page_takes_addresses_and_its_own_name_but_still_needs_the_token(project):
    from fastapi.testclient import TestClient

    session = PageSession(shared=True)
    session.open(project)
    client = TestClient(create_app(session, "secret", ["Lab-PC"]))
    statuses = [
        client.get("/api/status", params={"token": token}, headers={"Host": host}).status_code
        for host, token in [
            ("192.0.2.7:80", "secret"),
            ("lab-pc", "secret"),
            ("x.example", "secret"),
            ("lab-pc", ""),
        ]
    ]
    assert statuses == [200, 200, 403, 403]


def test_an_upload_past_the_limit_is_refused_before_it_is_read(site):
    connection = http.client.HTTPConnection("127.0.0.1", site.server.port)
    address = f"/api/examples?name=big.wav&label=1&token={site.server.token}"
    connection.request("POST", address, headers={"Content-Length": str(MAX_UPLOAD_MB * 10**6 + 1)})
    refusal = connection.getresponse()
    assert refusal.status == 413
    assert f"{MAX_UPLOAD_MB} MB" in refusal.read().decode()
    connection.close()
    assert site.api.post("examples?name=a.wav&label=1", content=iter([b"no length"])).status_code == 411
    assert site.api.post("classes", json={"names": ["x" * 10**6]}).status_code == 413


def test_audio_is_served_by_id_and_never_by_path(site):
    assert site.api.get("recordings/1/audio").content.startswith(b"RIFF")
    assert site.api.get("recordings/marsh%2F20260501_000000.wav/audio").status_code == 404
    assert site.api.get("recordings/999/audio").json() == {"detail": "The project has no recording 999."}


@pytest.mark.parametrize("query", ["start_s=nan", "start_s=-1", "start_s=31", "end_s=nan", "speed=0"])
def test_a_stretch_that_cannot_be_is_explained(site, query):
    assert site.api.get(f"recordings/1/audio?{query}").status_code in (400, 422)


def test_a_restart_keeps_the_address_which_only_the_owner_can_read(site):
    before = site.address
    site.stop()
    site.start()
    assert site.address == before
    if os.name == "posix":
        assert stat.S_IMODE((site.folder / "page.json").stat().st_mode) == 0o600
