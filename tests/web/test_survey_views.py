"""The audit and results views."""

import csv
import io
import zipfile

import pytest
from playwright.sync_api import expect

import earmark


@pytest.fixture
def audited(taught, survey):
    audit = taught.site.project.audit("whistle")
    for clip in audit.next_clips(60):
        audit.answer(clip, "whistle" in survey.truth(clip))
    return taught


def test_the_audit_view_keeps_the_goal_and_warns_before_more_labelling(audited):
    page, project = audited.page, audited.site.project
    audited.open("audit")
    audited.see("Corrected rate")
    page.get_by_label("Show").select_option(label="by site")
    expect(page.get_by_role("row")).to_have_count(4)

    page.get_by_label("Aim for").select_option(label="recall")
    page.get_by_label("Percent").fill("60")
    audited.click("Set")
    audited.see("which you chose for a recall of 60%")
    page.reload()
    expect(page.get_by_label("Percent")).to_have_value("60")
    expect(page.get_by_label("Aim for")).to_have_value("recall")

    page.set_viewport_size({"width": 375, "height": 800})
    assert page.locator(".interval").first.bounding_box()["width"] > 100
    assert page.evaluate("document.documentElement.scrollWidth") <= 375

    audited.click("Label more")
    expect(page.get_by_role("dialog")).to_contain_text("the threshold that you chose lapses")
    audited.click("Cancel")
    assert "#audit" in page.url
    audited.click("Label more")
    audited.click("Label anyway")
    page.locator("[data-view=label]").wait_for()
    assert project.audited_classes() == ["whistle"]


def test_an_audit_during_indexing_asks_first(taught):
    taught.site.project.store.state.set("indexing_complete", False)
    taught.open("audit")
    taught.click("Start the audit")
    expect(taught.page.get_by_role("dialog")).to_contain_text("Indexing has not finished")


def test_results_are_narrowed_compared_and_downloaded(audited, tmp_path):
    page = audited.page

    def download(name):
        with page.expect_download() as started:
            audited.click(name)
        return started.value.path().read_bytes()

    def rows(name):
        return list(csv.DictReader(io.StringIO(download(name).decode("utf-8-sig"))))

    audited.open("results")
    page.get_by_text("All sites").first.click()
    page.get_by_label("ridge").first.check()
    audited.click("Apply")
    expect(page.frame_locator("iframe").locator("header")).to_contain_text("Only ridge")
    assert {row["site"] for row in rows("Events")} == {"ridge"}
    assert len(rows("Answers")) >= 60
    assert b"Only <bdi>ridge" in download("Report")
    (tmp_path / "model.onnx").write_bytes(download("Model"))
    assert earmark.load(tmp_path / "model.onnx").classes == ["whistle", "knock"]
    page.get_by_label("Tables as").select_option(label="Excel")
    for name in ("Events", "Answers"):
        assert "xl/workbook.xml" in zipfile.ZipFile(io.BytesIO(download(name))).namelist()

    page.get_by_text("A history for an occupancy model").click()
    assert [(row["site"], row["y.1"]) for row in rows("Download the history")] == [("ridge", "1")]
    page.get_by_label("Saved as").select_option(label="Excel")
    assert zipfile.is_zipfile(io.BytesIO(download("Download the history")))

    page.get_by_text("Compare two sites or seasons").click()
    first = page.get_by_role("group", name="The first part")
    first.get_by_text("All sites").click()
    first.get_by_label("yard").check()
    audited.click("Compare")
    audited.see("yard against the other sites")
    assert audited.violations() == []
