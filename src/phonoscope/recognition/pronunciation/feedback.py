"""An assessment in words that a learner can act on."""

from collections.abc import Mapping
from typing import Any

from phonoscope.phonology.advice import advice
from phonoscope.recognition.pronunciation.english import KEYWORDS

NOTHING_HEARD = "No speech was heard. Check the microphone, and record it again."
OTHER_WORDS = "This does not sound like the sentence that was asked for."


def feedback(word: str, expected: str, heard: str, *, is_english: bool) -> str:
    """`expected` and `heard` are canonical IPA. Nothing heard is a phone left out."""

    def named(phone: str) -> str:
        keyword = is_english and KEYWORDS.get(phone)
        return (
            f"/{phone}/ (as in “{keyword}”)"
            if keyword and keyword != word.lower()
            else f"/{phone}/"
        )

    opening = f"In “{word}”, the" if word else "The"
    if not heard:
        return f"{opening} sound {named(expected)} was left out."
    step = advice(heard, expected)
    told = f"{opening} sound {named(expected)} came out as {named(heard)}."
    return f"{told} {step[0].upper()}{step[1:]}." if step else told


def summary(result: Mapping[str, Any]) -> str:
    if result["note"]:
        return result["note"]
    right, total = sum(chunk["correct"] for chunk in result["chunks"]), len(result["chunks"])
    return f"Score {100 * result['score']:.0f} of 100: {right} of {total} sounds were as expected."
