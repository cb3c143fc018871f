"""The public corpora and models that weights may have learned from, and what follows from that."""

import re
from dataclasses import dataclass

from phonoscope.hub.settings import Settings

_NON_COMMERCIAL = "cc-by-nc-sa-4.0"


@dataclass(frozen=True)
class Source:
    name: str
    credit: str
    is_commercial: bool = True

    def is_in(self, text: str) -> bool:
        name = self.name.lower().replace(" ", ".?")
        return bool(re.search(rf"(?<![a-z]){name}(?![a-z])", text.lower()))


CORPORA = (
    Source(
        "VoxAngeles",
        "VoxAngeles: Chodroff, Pažon, Baker and Moran, from the UCLA Phonetics Lab Archive. "
        "CC BY-NC 4.0.",
        is_commercial=False,
    ),
    Source(
        "TIMIT",
        "TIMIT: Linguistic Data Consortium. The sample distributed with NLTK is CC BY-NC-SA.",
        is_commercial=False,
    ),
    Source("LibriSpeech", "LibriSpeech: Panayotov, Chen, Povey and Khudanpur. CC BY 4.0."),
    Source("Common Voice", "Common Voice: Mozilla and its contributors. CC0."),
    Source("speechocean762", "speechocean762: Zhang et al., SpeechOcean and Xiaomi. CC BY 4.0."),
    Source(
        "VCTK",
        "VCTK: CSTR, University of Edinburgh. Version 0.92 is CC BY 4.0, and 0.80 is ODC-By 1.0.",
    ),
    Source("ALFFA", "ALFFA's Amharic read speech: Abate, Menzel and Tafila. MIT."),
    Source("Kathleen", 'The Rhasspy voice data set "kathleen". CC0.'),
)
MODELS = (
    Source("openai/whisper", "Whisper: OpenAI. MIT, and Apache 2.0 on the Hub."),
    Source("facebook/wav2vec2-base", "wav2vec 2.0: Meta. Apache 2.0."),
    Source(
        "phonoscope",
        "The aligner: Phonoscope's own recognizer, under CC BY-NC-SA 4.0. It gave times and phone "
        "labels, and none of its weights are in this model.",
    ),
)


def corpora_of(config: Settings) -> list[Source]:
    """A voice has also learned from the corpora of the character encoder within it."""
    names = [name for part in _parts(config) for name in part.get("training_data") or []]
    return [corpus for corpus in CORPORA if any(map(corpus.is_in, names))]


def credits_of(config: Settings) -> list[Source]:
    fields = (item for part in _parts(config) for item in part.items())
    names = [str(value) for field, value in fields if field.endswith(("backbone", "aligner"))]
    return corpora_of(config) + [model for model in MODELS if any(map(model.is_in, names))]


def license_of(config: Settings) -> str | None:
    is_restricted = any(not corpus.is_commercial for corpus in corpora_of(config))
    return config.get("license") or (_NON_COMMERCIAL if is_restricted else None)


def _parts(config: Settings) -> list[Settings]:
    return [config, config.get("sparcle") or {}]
