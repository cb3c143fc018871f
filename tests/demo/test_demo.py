"""The demo, as a visitor meets it in headless Chromium."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect, sync_playwright

from phonoscope.annotation import read_labels
from phonoscope.audio import load_audio, open_audio
from phonoscope.demo import launch
from phonoscope.examples import SENTENCE, WORD

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium")
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
    f"--use-file-for-fake-audio-capture={SENTENCE}",
]
SPY_ON_PLAYBACK = """
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when, offset, duration) {
  window.played = [offset, offset + duration, this.buffer.duration];
  start.call(this, when, offset, duration);
};
"""
PHONES = "#result .phones button"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH, or $CHROMIUM")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def app():
    app = launch()
    yield app
    app.close()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


@pytest.fixture
def visit(app, browser):
    def visit(width=1280):
        page = browser.new_page(viewport={"width": width, "height": 900})
        page.route(lambda url: not url.startswith(app.local_url), lambda route: route.abort())
        page.add_init_script(SPY_ON_PLAYBACK)
        page.goto(app.local_url)
        return page

    yield visit
    for context in browser.contexts:
        context.close()


def upload(page, path):
    page.locator("#recording input[type=file]").set_input_files(path)


def download(page, link, folder):
    with page.expect_download() as started:
        page.get_by_role("link", name=link).click()
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


def test_it_listens_on_loopback_and_reports_to_nobody(app):
    assert app.server_name == "127.0.0.1"
    assert not app.analytics_enabled


def test_an_upload_is_shown_heard_and_downloaded(visit, tmp_path):
    page = visit()
    upload(page, SENTENCE)
    page.locator(PHONES).nth(3).click()
    played = page.wait_for_function("window.played").json_value()
    phones = read_labels(download(page, "Download TextGrid", tmp_path)).phones
    assert page.locator(PHONES).all_inner_texts() == [phone.text for phone in phones]
    expected = [phones[3].start, phones[3].end, open_audio(SENTENCE).duration]
    assert played == pytest.approx(expected, abs=1e-3)
    assert page.locator("#result img").evaluate_all("all => all.map(i => i.naturalWidth > 99)") == [
        True,
        True,
    ]


def test_a_language_is_picked_or_typed(visit, tmp_path, monkeypatch):
    rows = "".join(f"1,czec1258,ces,Czech,{phone},consonant,ph\n" for phone in "sfaimp")
    table = tmp_path / "phoible.csv"
    table.write_text(
        f"InventoryID,Glottocode,ISO6393,LanguageName,Phoneme,SegmentClass,Source\n{rows}"
    )
    monkeypatch.setenv("PHONOSCOPE_PHOIBLE_URL", table.as_uri())
    monkeypatch.setenv("PHONOSCOPE_CACHE", str(tmp_path))
    page = visit()
    page.get_by_label("Language").click()
    page.get_by_role("option", name="Czech").click()
    upload(page, SENTENCE)
    assert {"s", "i"} <= set(page.locator("#result .text").inner_text().split()) <= set("sfaimp")
    page.get_by_label("Language").fill("Czeck")
    page.get_by_role("button", name="Show phones").click()
    expect(page.locator("#result .problem")).to_contain_text("Czech")


def test_the_microphone_is_transcribed(visit):
    page = visit()
    page.get_by_role("button", name="Record audio").click()
    page.get_by_role("button", name="Record", exact=True).click()
    page.wait_for_timeout(3000)
    page.get_by_role("button", name="Stop", exact=True).click()
    expect(page.locator("#result .text")).to_contain_text("ʃ")


def test_the_examples_align_and_assess_at_phone_width(visit):
    page = visit(width=375)
    page.get_by_role("button", name="Align a sentence").click()
    expect(page.locator("#result .words button")).to_have_count(7)
    expect(page.locator("#result .words button").nth(1)).to_have_text("sells")
    page.get_by_role("button", name="Assess “see").click()
    expect(page.locator("#result .verdicts")).to_contain_text("should be")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_visitors_with_files_of_one_name_get_their_own(visit, tmp_path):
    pages = [visit(), visit()]
    for page, path in zip(pages, [SENTENCE, WORD], strict=True):
        upload(page, {"name": "a.wav", "mimeType": "audio/wav", "buffer": Path(path).read_bytes()})
    long, short = (read_labels(download(page, "TextGrid", tmp_path)).phones for page in pages)
    assert long[-1].end > open_audio(WORD).duration >= short[-1].end


def test_errors_are_plain_and_typed_text_stays_text(visit, tmp_path):
    page = visit()
    alert = page.locator("#result .problem")
    page.get_by_role("button", name="Show phones").click()
    expect(alert).to_contain_text("Record or upload")
    (tmp_path / "notes.wav").write_text("not sound")
    upload(page, tmp_path / "notes.wav")
    expect(alert).to_contain_text("notes.wav is not audio")
    assert "/" not in alert.inner_text()
    page.locator("#recording").get_by_role("button", name="Clear").click()
    soundfile.write(tmp_path / "long.flac", np.zeros(61 * 8000), 8000)
    upload(page, tmp_path / "long.flac")
    expect(alert).to_contain_text("takes up to 60 s")
    page.get_by_role("button", name="Align a sentence").click()
    expect(page.locator(PHONES)).to_have_count(20)
    page.get_by_label("What is said").fill("a < u > ${7*7}{{x}}")
    page.get_by_role("button", name="Show phones").click()
    expect(alert).to_contain_text("'<'")
    page.get_by_label("What is said").fill("She sells <u>${7*7}")
    page.get_by_role("button", name="Show phones").click()
    expect(page.locator("#result .words").last).to_contain_text("7*7")
    assert page.locator("#result u").count() == 0


def test_a_sentence_is_spoken_in_the_chosen_voice(visit, tmp_path):
    page = visit()
    page.get_by_role("tab", name="Speak").click()
    page.get_by_label("Text: up to").fill("Fish on the beach.")
    page.get_by_role("button", name="Say it").click()
    first = load_audio(download(page, "Download WAV", tmp_path))
    heard = page.locator("#speech audio").get_attribute("src")
    page.get_by_label("Voice").click()
    page.get_by_role("option").nth(1).click()
    page.get_by_role("button", name="Say it").click()
    expect(page.locator("#speech audio")).not_to_have_attribute("src", heard)
    assert 0.5 < len(first) / 16_000 < 4
