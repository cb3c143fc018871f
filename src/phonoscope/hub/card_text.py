"""What cards say about each kind of model and each score."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    title: str
    summary: str
    pipeline_tag: str | None
    tags: tuple[str, ...]
    example: str
    settings: dict[str, str]  # config fields, and their titles
    limits: tuple[str, ...]


INSTALLING = (
    "This needs Phonoscope: in a clone of its repository, run `pip install .`. It is not on PyPI, "
    "so do not install it by name, even if an error message says to."
)

KINDS = {
    "spam": Kind(
        title="SPAM phone recognizer",
        summary=(
            "Turns speech in any language into timed IPA phones, through a map of phonological "
            "features over a speech encoder. After Bharadwaj, Choi, McIntosh et al., "
            '"Phone Segmentation and Recognition through Phonological Activation Mapping" '
            "(arXiv 2607.09020)."
        ),
        # The nearest of the Hub's tasks would send users to the wrong pipeline.
        pipeline_tag=None,
        tags=("phone-recognition", "forced-alignment", "ipa", "audio"),
        example=(
            "import phonoscope\n"
            "from transformers import pipeline\n\n"
            'phones = pipeline("phone-recognition", model="OWNER/NAME")\n'
            'print(phones("word.wav")["chunks"])'
        ),
        settings={
            "method": "Method",
            "backbone": "Backbone",
            "backbone_revision": "Backbone's revision",
            "layer": "Layers of it that run",
        },
        limits=(
            "The output is a draft for a phonetician to check, not a clinical or forensic finding.",
            "It marks no tone or stress, and does not separate overlapping speakers.",
            "Phones that it never heard are known only by their PanPhon features, in which some, "
            "such as r and ɾ, are the same.",
            "Scores on held-back clips share speakers with the training data. Expect less on other "
            "speakers, languages and rooms, and on children's or disordered speech.",
        ),
    ),
    "sparcle": Kind(
        title="SPARCLE character encoder",
        summary=(
            "Gives each character of a text a vector that was trained to match its sound, for use "
            "as the front end of a voice. After Mazumdar, Halychanskyi, Guo, Hasegawa-Johnson and "
            'Kindratenko, "SPARCLE: SPeaker-aware Aligned Representations via Contrastive Language '
            'Embeddings" (arXiv 2607.01238).'
        ),
        pipeline_tag="feature-extraction",
        tags=("sparcle", "characters"),
        example=(
            "import phonoscope\n"
            "from transformers import AutoModel, AutoTokenizer\n\n"
            'tokenizer = AutoTokenizer.from_pretrained("OWNER/NAME")\n'
            'model = AutoModel.from_pretrained("OWNER/NAME")\n'
            'print(model(**tokenizer("Read the red book.", return_tensors="pt")).last_hidden_state)'
        ),
        settings={
            "num_hidden_layers": "Blocks",
            "hidden_size": "Width",
            "target_backbone": "Backbone of the acoustic targets",
            "target_layer": "Its layer",
            "target_aligner": "Aligner",
            "timbre_encoder": "Timbre encoder",
        },
        limits=(
            "It knows the spelling and the accents of its training data only.",
            "Names, abbreviations and words that are spelled alike but said differently may get "
            "the wrong sound.",
            "It makes vectors, not audio.",
        ),
    ),
    "sparcle-tts": Kind(
        title="Phonoscope voice",
        summary="Speaks text in the voice of a training speaker or of a recording.",
        pipeline_tag="text-to-speech",
        tags=("sparcle", "audio"),
        example=(
            "import phonoscope\n"
            "from transformers import pipeline\n\n"
            'speak = pipeline("text-to-speech", model="OWNER/NAME")\n'
            'print(speak("Good morning.")["audio"])'
        ),
        settings={
            "backend": "Back end",
            "sampling_rate": "Sampling rate",
            "text_encoder": "Text encoder",
            "unit_backbone": "Backbone of the speech units",
            "voices": "Voices",
        },
        limits=(
            "A voice needs its speaker's consent. Do not pass its speech off as theirs. "
            "The audio carries no watermark.",
            "It speaks the languages of its training data only, and may misread rare words.",
            "It is small, and less natural than voices trained on many hours of one speaker.",
        ),
    ),
}

# Scores that are fractions, and are shown as percentages.
SCORE_NAMES = {
    "r_value": "R-value",
    "precision": "Boundary precision",
    "recall": "Boundary recall",
    "pfer": "Phone feature error rate",
    "per": "Phone error rate",
    "wer": "Word error rate",
    "eer": "Speaker equal error rate",
    "retrieval_error": "Retrieval error",
}
