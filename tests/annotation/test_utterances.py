import pympi
import pytest

from phonoscope import PhonoscopeError
from phonoscope.annotation import Annotation, Segment, Tier, read_utterances, write_annotation


def grid(tmp_path, *tiers):
    made = [Tier(name, [Segment(text, start, start + 1)]) for name, text, start in tiers]
    write_annotation(path := tmp_path / "a.TextGrid", Annotation(made, 0, 9), overwrite=True)
    return path


def test_speakers_are_found_among_translations_notes_and_earlier_alignments(tmp_path):
    tiers = [("Ada", "ciao", 0), ("English", "hello", 0), ("Ben", "sì", 0.5), ("Notes", "dog", 3)]
    path = grid(tmp_path, *tiers, ("Ada - words", "ciao", 0.1), ("Cy", "", 5))
    assert [tier.name for tier in read_utterances(path)] == ["Ada", "Ben"]
    assert [tier.name for tier in read_utterances(path, ["english", 2])] == ["English"]


def test_a_file_without_utterances_lists_its_tiers(tmp_path):
    with pytest.raises(
        PhonoscopeError, match=r"no tier of utterances\. Its tiers are 1 'words', 2"
    ):
        read_utterances(grid(tmp_path, ("words", "a", 0), ("phones", "a", 0)))


def test_a_transcription_that_depends_on_numbered_utterances_gets_their_times(tmp_path):
    document = pympi.Eaf()
    document.add_linguistic_type("tied", "Symbolic_Association", timealignable=False)
    document.add_tier("ref@Ada")
    document.add_annotation("ref@Ada", 500, 1500, "story.001")
    for name, text in [("ft@Ada", "good day"), ("tx@Ada", "kalì mera")]:
        document.add_tier(name, "tied", "ref@Ada")
        document.add_ref_annotation(name, "ref@Ada", 1000, text)
    document.to_file(str(tmp_path / "a.eaf"))
    (tier,) = read_utterances(tmp_path / "a.eaf")
    assert (tier.name, tier.entries) == ("tx@Ada", [Segment("kalì mera", 0.5, 1.5)])


def test_speakers_whose_tiers_share_a_name_are_not_mixed_up(tmp_path):
    with pytest.raises(PhonoscopeError, match="share the same name"):
        read_utterances(grid(tmp_path, ("speech", "ciao", 0), ("speech", "sì", 2)))
