import pytest

from phonoscope.metrics.spelling import spelling_scores


def test_characters_words_and_accents_are_scored_apart():
    found = spelling_scores(["Wa abéri", "mósωω"], ["wa abérí", "mó sωω"])
    assert found == pytest.approx({"cer": 0, "wer": 3 / 4, "tone_error_rate": 1 / 7})


@pytest.mark.parametrize(
    ("heard", "said"), [("ma55 pa21", "ma55 ba214"), ("ma˥ pa˨˩", "ma˥ ba˨˩˦"), ("má pà", "má bǎ")]
)
def test_each_way_of_writing_tones_is_a_sequence_of_them(heard, said):
    assert spelling_scores([heard], [said]) == {"cer": 0.25, "wer": 0.5, "tone_error_rate": 0.5}


def test_without_tone_marks_there_is_no_tone_score():
    assert spelling_scores(["ሰላም"], ["ሰላማ"]) == {"cer": pytest.approx(1 / 3), "wer": 1}
