import numpy as np
import pytest
import soundfile

from phonoscope import PhonoscopeError
from phonoscope.annotation import Annotation, Segment, Tier, write_annotation
from phonoscope.audio import load_audio, write_wav
from phonoscope.corpora.utterances import Utterance
from phonoscope.sparcle.alignment import align_utterances, cutting, read_sentences
from phonoscope.sparcle.alignment.letters import letter_places
from phonoscope.text.alphabet import IPA_LETTERS


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("PHONOSCOPE_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def story(takes, tmp_path):
    """The samples end to end at 24 kHz, and when each starts and ends."""
    sounds = [load_audio(path) for path, _ in takes]
    whole = np.concatenate(sounds)
    write_wav(
        tmp_path / "story.wav",
        np.interp(np.arange(0, len(whole), 2 / 3), range(len(whole)), whole),
        24_000,
    )
    return tmp_path / "story.wav", np.cumsum([0, *map(len, sounds)]) / 16_000


@pytest.mark.parametrize(
    ("word", "phones", "places"),
    [
        ("SHIP", "ʃ ɪ p", (0, 0.5, 1, 2)),
        ("TAXI", "t æ k s i", (0, 1, 2, 4)),
        ("ЯМА", "j a m a", (0, 2, 3)),
    ],
)
def test_letters_share_out_their_phones(word, phones, places):
    assert letter_places(word, tuple(phones.split())) == places


def test_letters_and_phones_tile_the_same_time_and_a_wrong_text_is_refused(takes):
    utterance, texts = (
        Utterance("1", takes[0][0], "a", "en", ""),
        ['"THE CAT SLEEPS, IN THE SUN.', "MUCH WORRY FROM BOB " * 9],
    )
    timed, wrong = align_utterances([utterance] * 2, texts, is_english=True)
    assert isinstance(wrong, PhonoscopeError)
    durations = dict(zip(timed.text, np.diff(timed.edges), strict=True))
    assert durations['"'] == durations[","] == 0 < durations["A"]
    heard = timed.mixed(1, IPA_LETTERS, np.random.default_rng(0))
    assert "kˈæt slˈips, " in heard.text
    assert heard.edges[heard.text.index("sl")] == timed.edges[timed.text.index("SL")]
    assert (len(heard.edges), heard.edges[-1]) == (len(heard.text) + 1, timed.edges[-1])


def test_a_long_recording_is_cut_into_its_sentences(takes, story, monkeypatch):
    monkeypatch.setattr(cutting, "LONGEST_WHOLE", 5)
    (path, times), texts = story, [text for _, text in takes]
    path.with_name("what is said.txt").write_text("\n".join(texts))
    found = read_sentences(path)
    assert [(each.text, each.speaker) for each in found] == [(text, "story") for text in texts]
    files = [soundfile.info(each.path) for each in found]
    assert [each.duration for each in files] == pytest.approx(np.diff(times), abs=0.3)
    assert {each.samplerate for each in files} == {24_000}


def test_an_elan_file_gives_speakers_and_leaves_out_overlaps_and_notes(takes, story, caplog):
    path, times = story
    turns = [
        Segment(text, *times[i : i + 2].round(2).tolist()) for i, (_, text) in enumerate(takes)
    ]
    ada = [turns[0], turns[1], Segment("We [laughs] go", turns[2].start, turns[2].end)]
    ben = [Segment("Yes.", turns[1].start + 0.1, turns[1].end - 0.1), turns[7]]
    tiers = [Tier("tx@A", ada, speaker="Ada"), Tier("Ben", ben)]
    write_annotation(path.with_suffix(".eaf"), Annotation(tiers, 0, times[-1]))
    found = read_sentences(path.with_suffix(".eaf"))
    assert [(u.speaker, u.text) for u in found] == [("Ada", takes[0][1]), ("Ben", takes[7][1])]
    assert "speaks at the same time" in caplog.text
    assert "[laughs]" in caplog.text
    first = round(turns[7].start * 24_000)
    cut = soundfile.read(found[1].path)[0]
    assert cut == pytest.approx(soundfile.read(path)[0][first : first + len(cut)], abs=2e-3)
    assert [each.text for each in read_sentences(path.parent, ["Ben"])] == ["Yes.", takes[7][1]]
