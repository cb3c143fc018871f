"""The demo in headless Chromium, whose microphone plays a recording."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from phonoscope.audio import load_audio, write_wav
from phonoscope.demo import launch
from phonoscope.examples import SENTENCE

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium")
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--use-fake-device-for-media-stream",
]
SPY_ON_PLAYBACK = """
const { start, stop } = AudioBufferSourceNode.prototype;
AudioBufferSourceNode.prototype.start = function (when, offset, duration) {
  window.played = [offset, offset + duration, this.buffer.duration];
  window.sounding = true;
  start.call(this, when, offset, duration);
};
AudioBufferSourceNode.prototype.stop = function () {
  window.sounding = false;
  stop.call(this);
};
"""
INVENTORIES = {
    ("ces", "Czech"): "sfaimp",
    ("eng", "English"): "szfʃaimpln",
    ("hin", "Hindi"): "ksau",
    ("ind", "Indonesian"): "tsue",
    ("deu", "German"): "ʃtao",
    ("cmn", "Mandarin Chinese"): "ɕtau",
    ("any", "Agni"): "bdo",
}

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    table = tmp_path_factory.mktemp("phoible") / "phoible.csv"
    rows = "".join(
        f"{number},NA,{code},{name},{phone},consonant,ph\n"
        for number, ((code, name), phones) in enumerate(INVENTORIES.items())
        for phone in phones
    )
    header = "InventoryID,Glottocode,ISO6393,LanguageName,Phoneme,SegmentClass,Source"
    table.write_text(f"{header}\n{rows}", encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PHONOSCOPE_PHOIBLE_URL", table.as_uri())
        patch.setenv("PHONOSCOPE_CACHE", str(table.parent))
        app = launch()
        yield app
        app.close()


@pytest.fixture(scope="module")
def start_browser():
    if not CHROMIUM:
        pytest.skip("needs chromium on PATH, or $CHROMIUM")
    with sync_playwright() as playwright:

        def start(speech):
            flags = [*FLAGS, f"--use-file-for-fake-audio-capture={speech}"]
            return playwright.chromium.launch(executable_path=CHROMIUM, args=flags)

        yield start


@pytest.fixture(scope="module")
def browser(start_browser):
    return start_browser(SENTENCE)


@pytest.fixture(scope="module")
def person(shared_data, start_browser, tmp_path_factory):
    """A browser whose microphone hears a person, and the file that it plays."""
    source = min(p for p in (shared_data / "timit/test").rglob("*") if p.suffix.lower() == ".wav")
    path = tmp_path_factory.mktemp("microphone") / "person.wav"
    write_wav(path, load_audio(source))
    return start_browser(path), path


@pytest.fixture
def visit(app, browser):
    pages, faults = [], []

    def visit(browser=browser, width=1280, height=900, permissions=("microphone",), **options):
        size = {"width": width, "height": height}
        pages.append(page := browser.new_page(viewport=size, permissions=permissions, **options))
        page.on("pageerror", lambda error: faults.append(error))
        page.route(lambda url: url.startswith("http") and app.local_url not in url, faults.append)
        page.add_init_script(SPY_ON_PLAYBACK)
        page.goto(app.local_url)
        return page

    yield visit
    for page in pages:
        page.context.close()
    assert not faults
