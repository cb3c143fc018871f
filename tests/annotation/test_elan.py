from xml.etree import ElementTree

import pytest
from pympi import Eaf

from phonoscope import PhonoscopeError, load_labelled
from phonoscope.annotation import (
    Segment,
    read_annotation,
    read_labels,
    to_chunks,
    write_annotation,
    write_labels,
)

RESULT = {
    "chunks": to_chunks([Segment("ʃ", 1.25, 1.5), Segment("i", 1.5, 1.75)]),
    "words": to_chunks([Segment("she", 1.25, 1.75)]),
}


@pytest.fixture
def interview(tmp_path):
    """Two speakers who overlap, with translations, a vocabulary, and a clock that starts at 1 s."""
    eaf = Eaf()
    eaf.add_linked_file("file:///take.wav", "./take.wav", "audio/x-wav", time_origin="1000")
    eaf.add_language("abz", "Abui", "Abui")
    eaf.add_controlled_vocabulary("moods")
    eaf.add_cv_entry("moods", "1", [("calm", "abz", "")])
    eaf.add_linguistic_type("free", "Symbolic_Association", timealignable=False)
    eaf.add_property("note", "a <b> & c")
    for name, start in (("Ada", 100), ("Ben", 600)):
        eaf.add_tier(name, part=name)
        eaf.add_annotation(name, start, start + 800, f"{name}: <é> & co")
        eaf.add_tier(f"{name} free", "free", parent=name, part=name)
        eaf.add_ref_annotation(f"{name} free", name, start + 1, "a translation")
    eaf.to_file(tmp_path / "take.eaf")
    return tmp_path / "take.eaf"


def canonical(path):
    return ElementTree.canonicalize(from_file=path, strip_text=True)


def test_tiers_have_their_parents_speakers_and_the_recordings_clock(interview):
    tiers = {tier.name: tier for tier in read_annotation(interview).tiers}
    assert (tiers["Ben free"].parent, tiers["Ben free"].speaker) == ("Ben", "Ben")
    assert tiers["Ben"].entries == [Segment("Ben: <é> & co", 1.6, 2.4)]
    assert tiers["Ben free"].entries == [Segment("a translation", 1.6, 2.4)]


def test_reading_and_writing_loses_nothing(interview, tmp_path):
    write_annotation(tmp_path / "copy.eaf", read_annotation(interview))
    assert canonical(tmp_path / "copy.eaf") == canonical(interview)


def test_added_tiers_are_on_elans_clock_and_leave_the_rest(interview, tmp_path):
    path = tmp_path / "copy.eaf"
    write_labels(path, RESULT, format="eaf", duration=3, add_to=interview)
    before, after = Eaf(interview), Eaf(path)
    for name in before.get_tier_names():
        assert after.get_annotation_data_for_tier(name) == before.get_annotation_data_for_tier(name)
    assert after.controlled_vocabularies == before.controlled_vocabularies
    assert after.get_annotation_data_for_tier("phones") == [(250, 500, "ʃ"), (500, 750, "i")]
    about = after.get_parameters_for_tier("phones")
    assert about["PARENT_REF"] == "words"
    assert after.linguistic_types[about["LINGUISTIC_TYPE_REF"]]["CONSTRAINTS"] in after.constraints
    assert to_chunks(read_labels(path).phones) == RESULT["chunks"]


def test_a_phone_boundary_without_a_time_is_named(tmp_path):
    path = tmp_path / "a.eaf"
    write_labels(path, {"chunks": RESULT["chunks"]}, format="eaf", duration=3)
    path.write_text(path.read_text("utf-8").replace(' TIME_VALUE="1500"', ""), "utf-8")
    with pytest.raises(PhonoscopeError, match=r"ts2.*has no time"):
        read_labels(path)


def test_a_real_file_with_a_time_origin_is_its_control_a_second_later(shared_inputs):
    shifted, control = (
        [
            chunk["timestamp"][0]
            for chunk in load_labelled(shared_inputs / "elan" / name)[0]["chunks"]
        ]
        for name in ("origin", "origin-control")
    )
    assert shifted == pytest.approx([time + 1 for time in control])
