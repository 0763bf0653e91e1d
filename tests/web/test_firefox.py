"""The main loop in Firefox. Playwright drives only its own builds, so this uses Mozilla's Marionette."""

import shutil
import socket
import subprocess

import pytest

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
PATIENCE_S = 120
STAGE = '.stage[aria-busy="false"]'


@pytest.fixture
def firefox(tmp_path):
    driver = pytest.importorskip("marionette_driver.marionette")
    if FIREFOX is None:
        pytest.skip("needs Firefox on PATH")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    profile = tmp_path / "profile"
    profile.mkdir()
    (profile / "user.js").write_text(f'user_pref("marionette.port", {port});\n')
    command = [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            browser = driver.Marionette(port=port)
            browser.start_session(timeout=PATIENCE_S)
            browser.timeout.implicit = PATIENCE_S
            yield browser
            browser.delete_session()
        finally:
            process.terminate()


def test_the_main_loop_works_in_firefox(site, firefox):
    def clip():
        recording, start_s, end_s = (
            firefox.find_element("css selector", STAGE).get_attribute("data-clip").split()
        )
        return site.project.clip(int(recording), float(start_s), float(end_s))

    def press(keys):
        firefox.actions.sequence("key", "keyboard").send_keys(keys).perform()

    firefox.navigate(site.address)
    clips = []
    for key in "10s2":
        clips.append(clip())
        press(key)
    firefox.refresh()
    clip()
    press("z")
    assert clip() == clips[-1]
    firefox.find_element("css selector", f"{STAGE} canvas")  # there is none unless the sound was decoded too
    firefox.find_element("css selector", "button[title=whistle]").click()
    clips.append(clip())
    press("/kno\ue007")
    firefox.find_element("xpath", "//*[text()='4 answers saved']")
    assert [(given.clip, given.present) for given in site.project.answers()] == [
        (clips[0], ["whistle"]),
        (clips[1], []),
        (clips[3], ["whistle"]),
        (clips[4], ["knock"]),
    ]
