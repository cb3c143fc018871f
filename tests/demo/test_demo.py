"""The demo, as a visitor meets it."""

import re
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect
from rapidfuzz.distance import LCSseq

from phonoscope.annotation import read_labels
from phonoscope.audio import load_audio, open_audio, write_wav
from phonoscope.examples import SENTENCE, WORD

PHONES = "#result .phones button"
CAPTION, TEXT, ALERT = "#result .caption", "#result .text", "#result [role=alert]"
LIVE = "#live .text"
JARGON = re.compile(r"--\w|\w=|inventory|MIME|audio/|Python|PHONOSCOPE|`")


def upload(page, path):
    page.locator("#recording input[type=file]").set_input_files(path)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def enter(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")


def download(page, link, folder):
    with page.expect_download() as started:
        page.get_by_role("link", name=link).click()
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


def phones_in(page, selector=TEXT):
    return page.locator(selector).inner_text().split()


@pytest.fixture
def long_recording(sentence, tmp_path):
    write_wav(tmp_path / "long.wav", np.resize(sentence, 45 * 16_000))
    return tmp_path / "long.wav"


def test_it_listens_on_loopback_and_reports_to_nobody(app):
    assert app.server_name == "127.0.0.1"
    assert not app.analytics_enabled


def test_an_upload_is_shown_heard_and_downloaded(visit, tmp_path):
    page = visit()
    upload(page, SENTENCE)
    page.locator(PHONES).nth(3).click()
    played = page.wait_for_function("() => window.played").json_value()
    phones = read_labels(download(page, "Download TextGrid", tmp_path)).phones
    assert page.locator(PHONES).all_inner_texts() == [phone.text for phone in phones]
    expected = [phones[3].start, phones[3].end, open_audio(SENTENCE).duration]
    assert played == pytest.approx(expected, abs=1e-3)
    widths = page.locator("#result img").evaluate_all("all => all.map(i => i.naturalWidth)")
    assert len(widths) == 2 and min(widths) > 99


def test_visitors_with_files_of_one_name_get_their_own(visit, tmp_path):
    pages = [visit(), visit()]
    for page, path in zip(pages, [SENTENCE, WORD], strict=True):
        upload(page, {"name": "a.wav", "mimeType": "audio/wav", "buffer": Path(path).read_bytes()})
    long, short = (read_labels(download(page, "TextGrid", tmp_path)).phones for page in pages)
    assert long[-1].end > open_audio(WORD).duration >= short[-1].end


def test_what_is_shown_belongs_to_what_is_chosen(visit, tmp_path):
    page = visit()
    upload(page, SENTENCE)
    expect(page.locator(CAPTION)).to_contain_text("any language")
    page.get_by_label("Language").fill("Czech")
    assert page.locator(PHONES).count() == page.get_by_role("link", name="TextGrid").count() == 0
    page.keyboard.press("Tab")
    expect(page.locator(CAPTION)).to_contain_text("Czech (ces)")
    assert set(phones_in(page)) <= set("sfaimp")

    enter(page, "From s", "9")
    expect(page.locator(ALERT)).to_contain_text("From must come before To")
    page.get_by_label("To s").fill("2")
    assert page.locator(ALERT).inner_text() == ""
    enter(page, "From s", "1")
    expect(page.locator(CAPTION)).to_contain_text("1 to 2.00 s")
    phones = read_labels(download(page, "TextGrid", tmp_path)).phones
    assert 1 <= phones[0].start < phones[-1].end <= 2
    page.locator(PHONES).last.click()
    played = page.wait_for_function("() => window.played").json_value()
    assert played == pytest.approx([phones[-1].start - 1, phones[-1].end - 1, 1], abs=1e-3)

    press(page, "“Hello.”")
    expect(page.locator(CAPTION)).to_have_text(re.compile(r"word.wav\. .* Czech"))
    expect(page.locator("#says")).to_contain_text("“Hello.” A dictionary gives: h ə l oʊ")


def test_a_press_during_a_long_run_wins(visit, long_recording):
    page, held = visit(), []
    page.route("**/listen", lambda route: held.append(route), times=1)
    with page.expect_request("**/listen"):
        upload(page, long_recording)
    page.get_by_label("Language").fill("Czech")
    with page.expect_event("requestfailed"):
        press(page, "Show phones")
    expect(page.locator(CAPTION)).to_contain_text("Czech")
    assert held and set(phones_in(page)) <= set("sfaimp")


def test_exact_codes_win_and_the_language_is_named(visit):
    page = visit()
    upload(page, WORD)
    meanings = {"ind": "Indonesian (ind)", "cs": "Czech (ces)", "any": "any language"}
    for typed, meant in (meanings | {"en": "English (eng)", "mandarin": "Mandarin"}).items():
        enter(page, "Language", typed)
        expect(page.locator(CAPTION)).to_contain_text(meant)
    for typed, suggested in {"Man": "Mandarin Chinese (cmn)", "Czeck": "Czech (ces)"}.items():
        enter(page, "Language", typed)
        expect(page.locator(ALERT)).to_contain_text(f"Did you mean {suggested}")
        assert not JARGON.search(page.locator(ALERT).inner_text())
    page.get_by_label("Language").fill("en")
    press(page, "Align that sentence")
    expect(page.locator(CAPTION)).to_contain_text("read as English (eng)")


def test_a_keyboard_is_enough(visit):
    page = visit()
    focused, keys = page.locator(":focus"), page.keyboard

    def tab_to(selector):
        for _ in range(12):
            keys.press("Tab")
            if focused.evaluate("(element, selector) => element.matches(selector)", selector):
                return
        pytest.fail(f"Tab does not reach {selector}")

    tab_to("[data-file='sentence.wav']")
    keys.press("Enter")
    expect(page.locator("#result")).to_be_focused()
    tab_to(PHONES)
    keys.press("ArrowRight")
    keys.press("Enter")
    start, end, _ = page.wait_for_function("() => window.played").json_value()
    expect(page.locator(PHONES).nth(1)).to_be_focused()
    expect(page.locator(".detail")).to_contain_text(f"{start:.3f} to {end:.3f} s, score")
    keys.press("Shift+Tab")
    expect(focused).to_have_text("Download TextGrid")

    page.get_by_label("Language").focus()
    keys.type("c")
    keys.press("Tab")
    expect(focused).to_have_text("Show phones")
    expect(page.get_by_role("listbox")).to_have_count(0)


def test_on_a_phone_results_and_errors_come_into_view(visit):
    page = visit(width=390, height=660, has_touch=True, is_mobile=True)
    press(page, "Align that sentence")
    expect(page.locator("#result .words button")).to_have_count(7)
    expect(page.locator("#result .words button").nth(1)).to_have_text("sells")
    expect(page.locator(TEXT)).to_be_in_viewport(ratio=1)
    page.locator(PHONES).first.tap(position={"x": 5, "y": 20})
    expect(page.locator(".detail")).to_contain_text(" s, score")
    expect(page.locator(".detail")).to_be_in_viewport()
    press(page, "Assess it as “See shells…”")
    expect(page.locator("#result .verdicts")).to_contain_text("as expected")
    expect(page.locator("#result .verdicts")).to_be_in_viewport()
    expect(page.locator(".sentence mark")).to_have_text(["s", "ʃ"])
    page.locator(".sentence button").nth(1).tap()
    expect(page.locator(".overview .playhead")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    upload(page, {"name": "notes.wav", "mimeType": "audio/wav", "buffer": b"not sound"})
    expect(page.locator(ALERT)).to_contain_text("notes.wav is not audio")
    expect(page.locator(ALERT)).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_enough_contrast(visit, scheme):
    def luminance(colour):
        values = np.array(re.findall(r"\d+", colour)[:3], float) / 255
        linear = np.where(values < 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)
        return linear @ [0.2126, 0.7152, 0.0722] + 0.05

    page = visit(color_scheme=scheme)
    upload(page, WORD)
    page.locator(PHONES).first.wait_for()
    pairs = page.locator("button, a, p, label, input, select, .names").evaluate_all(
        """all => all.map(element => {
          let behind = element;
          while (getComputedStyle(behind).backgroundColor.startsWith("rgba")) {
            behind = behind.parentElement;
          }
          return [getComputedStyle(element).color, getComputedStyle(behind).backgroundColor];
        })"""
    )
    for pair in pairs:
        dark, light = sorted(map(luminance, pair))
        assert light / dark >= 4.5, pair


def test_a_long_recording_is_played_stopped_and_zoomed(visit, long_recording):
    page = visit()
    upload(page, long_recording)
    press(page, "Play all")
    playhead, scroller = page.locator(".track .playhead"), page.locator(".scroller")
    expect(playhead).to_be_visible()
    expect(playhead).not_to_have_attribute("style", playhead.get_attribute("style"))
    press(page, "Stop")
    assert not page.evaluate("window.sounding") and playhead.is_hidden()

    overview = page.locator(".overview")
    overview.click(position={"x": overview.bounding_box()["width"] - 5, "y": 20})
    expect(page.locator(PHONES).last).to_be_in_viewport()
    press(page, "Show all")
    fitted = scroller.evaluate("e => e.scrollWidth")
    assert fitted == pytest.approx(scroller.evaluate("e => e.clientWidth"), abs=1)
    press(page, "Zoom in")
    assert scroller.evaluate("e => e.scrollWidth") == pytest.approx(2 * fitted, abs=2)

    press(page, "Play all")
    expect(playhead).to_be_visible()
    page.get_by_label("Language").fill("c")
    assert not page.evaluate("window.sounding")


def test_a_person_is_transcribed_while_speaking(visit, person, pipe):
    browser, path = person
    said = pipe(str(path))["text"].split()
    page = visit(browser)
    press(page, "Record")
    expect(page.locator(LIVE)).to_have_text(re.compile(rf"(\S+ ){{{len(said)}}}"))
    live = phones_in(page, LIVE)[: len(said)]
    press(page, "Stop recording")
    for heard in (live, phones_in(page)[: len(said)]):
        assert LCSseq.similarity(heard, said) > 0.6 * len(said)


def test_a_lost_connection_loses_nothing(visit, tmp_path):
    page = visit()
    page.get_by_label("Language").fill("cs")
    press(page, "Record")
    expect(page.locator(LIVE)).not_to_be_empty()
    page.context.set_offline(True)
    expect(page.locator("#live")).to_contain_text("connection is lost")
    before = page.locator(LIVE).inner_text()
    page.context.set_offline(False)
    expect(page.locator(LIVE)).to_have_text(re.compile(rf"{before}( [sfaimp]){{5}}"))

    page.context.set_offline(True)
    press(page, "Stop recording")
    expect(page.locator("#result [role=status]")).to_contain_text("connection is lost")
    page.context.set_offline(False)
    expect(page.locator(CAPTION)).to_have_text(re.compile("recording.wav.*Czech"))
    saved = open_audio(download(page, "Save recording", tmp_path))
    shown = float(page.locator(".transcription").get_attribute("data-end"))
    assert saved.duration == pytest.approx(shown) and shown > 1.5


def test_every_format_that_the_library_reads_is_taken(visit, sentence, tmp_path):
    soundfile.write(tmp_path / "a.sph", sentence, 16_000, "PCM_16", format="NIST")
    for name, codec in {"b.webm": "libopus", "c.mp4": "aac"}.items():
        with av.open(tmp_path / name, "w") as container:
            stream = container.add_stream(codec, rate=16_000, layout="mono")
            frame = av.AudioFrame.from_ndarray(sentence[None], format="flt", layout="mono")
            frame.sample_rate, frame.pts = 16_000, 0
            container.mux([*stream.encode(frame), *stream.encode(None)])
    page = visit()
    for name in ("a.sph", "b.webm", "c.mp4"):
        upload(page, tmp_path / name)
        expect(page.locator(CAPTION)).to_contain_text(name)
        assert page.locator(PHONES).count() > 12


def test_messages_are_for_people_and_typed_text_stays_text(visit, tmp_path, monkeypatch):
    page = visit(permissions=())

    def told(words):
        expect(page.locator(ALERT)).to_contain_text(words)
        assert not JARGON.search(page.locator(ALERT).inner_text())

    press(page, "Show phones")
    told("Record or choose")
    press(page, "Record")
    told("may not use the microphone")
    for seconds, words in {60.04: "No speech", 60.4: "60.4 s, and this page takes 60 s"}.items():
        soundfile.write(tmp_path / "long.flac", np.zeros(round(seconds * 8000)), 8000)
        upload(page, tmp_path / "long.flac")
        told(words)
    (tmp_path / "big.wav").write_bytes(bytes(25_000_001))
    upload(page, tmp_path / "big.wav")
    told("big.wav is 25.1 MB")

    press(page, "Assess it as “See shells…”")
    expect(page.locator(CAPTION)).to_contain_text("Assessed")
    enter(page, "What is said", "My uncle bought a warm brown rug")
    expect(page.locator(".verdicts")).to_contain_text("does not sound like the sentence")
    typed = {"sh i": "ʃ for sh", "a < u > ${7*7}": "'<'"}
    for text, words in typed.items():
        enter(page, "What is said", text)
        told(words)
    page.get_by_label("Transcribe").check()
    upload(page, {"name": "<u>a.wav", "mimeType": "audio/wav", "buffer": Path(WORD).read_bytes()})
    expect(page.locator(CAPTION)).to_contain_text("<u>a.wav")
    assert page.locator("main u").count() == 0

    monkeypatch.setenv("PHONOSCOPE_PHOIBLE_URL", (tmp_path / "absent.csv").as_uri())
    enter(page, "Language", "Czech")
    told("could not be fetched")


def test_described_voices_speak_and_an_error_removes_the_sound(visit, tmp_path):
    page = visit()
    page.get_by_role("tab", name="Speak").click()
    voices = page.locator("#voice option").all_inner_texts()
    assert 1 < len(voices) < 10 and all(re.match(r"[\w ]+, \d+ Hz", each) for each in voices)
    page.get_by_label("Text, up to").fill("Fish on the beach.")
    press(page, "Say it")
    first = load_audio(download(page, "Download WAV", tmp_path))
    assert 0.5 < len(first) / 16_000 < 4
    page.get_by_label("Voice", exact=True).select_option(index=1)
    assert page.locator("#speech audio").count() == 0
    press(page, "Say it")
    assert not np.array_equal(first, load_audio(download(page, "Download WAV", tmp_path)))
    page.get_by_label("Text, up to").fill("a" * 501)
    press(page, "Say it")
    expect(page.locator("#speech [role=alert]")).to_contain_text("501 characters")
    assert page.locator("#speech audio").count() == 0
