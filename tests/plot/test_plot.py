import unicodedata

import numpy as np
import pytest
from matplotlib import font_manager

from phonoscope.errors import PhonoscopeError
from phonoscope.phonology import normalize
from phonoscope.phonology.table import table
from phonoscope.plot import draw_pages, panels, save_plot
from phonoscope.plot.figure import FONT


def result_of(seconds, step=0.1, text="ʃ"):
    starts = np.arange(0, seconds - step / 2, step)
    times = np.arange(0.01, seconds, 0.02)
    return {
        "chunks": [{"text": text, "timestamp": (t, t + step), "score": 0.9} for t in starts],
        "activations": {
            "values": np.stack([times > 1, times < 1], axis=1).astype(np.float32),
            "channels": ["voi+", "voi-"],
            "times": times,
        },
    }


def test_the_font_has_every_ipa_glyph():
    letters = "".join([*map(normalize, table())]) + "ˈˌːˑ‿˥˦˧˨˩"
    needed = set(letters + unicodedata.normalize("NFC", letters))
    glyphs = font_manager.get_font(font_manager.findfont(FONT)).get_charmap()
    assert [letter for letter in needed if ord(letter) not in glyphs] == []


def test_a_planted_tone_is_drawn_at_its_time_and_frequency():
    times = np.arange(16_000) / 16_000
    tone = np.sin(2 * np.pi * 3000 * times) * np.exp(-(((times - 0.75) / 0.01) ** 2))
    picture = panels.spectrogram(tone.astype(np.float32))
    row, column = np.unravel_index(picture.argmax(), picture.shape)
    assert row / (picture.shape[0] - 1) * 8000 == pytest.approx(3000, abs=70)
    assert column / picture.shape[1] == pytest.approx(0.75, abs=0.004)


def test_a_features_two_channels_make_one_row():
    features = panels.feature_map(result_of(2)["activations"], 0.905, 1.095)
    assert features.names == ["voiced"]
    assert features.values.tolist() == [[-1] * 5 + [1] * 5]
    assert (features.start, features.end) == pytest.approx((0.9, 1.1))


def test_a_long_recording_is_cut_into_rows_that_hold_every_phone():
    pages = list(draw_pages(np.zeros(32 * 16_000), result_of(32, step=0.25)))
    tiers = [axes for page in pages for axes in page.axes if axes.texts]
    assert len(pages) == 3
    assert [axes.get_xlim() for axes in tiers] == [(t, t + 5) for t in range(0, 35, 5)]
    assert sum(len(axes.texts) for axes in tiers) == 128


def test_neighbouring_labels_in_fast_speech_do_not_overlap():
    (page,) = draw_pages(np.zeros(5 * 16_000), result_of(5, step=0.04, text="m"))
    boxes = [text.get_window_extent() for axes in page.axes for text in axes.texts]
    assert len(boxes) == 125
    assert not any(box.overlaps(boxes[index + 1]) for index, box in enumerate(boxes[:-1]))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("samples", "pages"), [(1, 1), (16 * 16_000, 2)])
def test_pages_are_saved_and_labels_stay_text(tmp_path, samples, pages):
    result = result_of(samples / 16_000, step=1, text=r"$\nosuchcommand$")
    save_plot(tmp_path / "take.1.png", np.zeros(samples), result)
    names = sorted((path.name for path in tmp_path.iterdir()), key=len)
    assert names == ["take.1.png", "take.1.page002.png"][:pages]
    with pytest.raises(PhonoscopeError, match="already exists"):
        save_plot(tmp_path / "take.1.png", np.zeros(samples), result)
