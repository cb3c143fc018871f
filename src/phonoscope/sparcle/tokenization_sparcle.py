"""One token for each character of the normalized text."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, ClassVar, Self

from transformers import PreTrainedTokenizer

from phonoscope.errors import PhonoscopeError
from phonoscope.text.alphabet import ENGLISH_LETTERS, PAD, symbol_ids
from phonoscope.text.english import looks_english
from phonoscope.text.normalization import is_letter, normalize
from phonoscope.text.numbers import is_english
from phonoscope.text.reading.corrections import LexiconInput
from phonoscope.text.reading.writing import Writing


class SparcleTokenizer(PreTrainedTokenizer):
    """Ids are padding (0), the space, the marks, then `letters`. There is no unknown token.

    The arguments are those of `Writing`. A call also takes a `lexicon`.
    """

    model_input_names: ClassVar[list[str]] = ["input_ids", "attention_mask"]  # type: ignore[misc]

    def __init__(
        self,
        letters: str = ENGLISH_LETTERS,
        language: str | None = "en",
        dotless_i: bool = False,
        taught: str | None = None,
        **kwargs: Any,
    ) -> None:
        self.letters, self.language, self.dotless_i = letters, language, dotless_i
        self.taught, self.writing = taught, Writing(letters, language, dotless_i, taught)
        self._ids = symbol_ids(letters)
        self._tokens = list(self._ids)
        fixed = {"pad_token": PAD, "split_special_tokens": True, "special_tokens_pattern": "none"}
        super().__init__(
            letters=letters, language=language, dotless_i=dotless_i, taught=taught, **kwargs | fixed
        )

    @classmethod
    def english(cls) -> Self:
        return cls()

    @classmethod
    def from_texts(cls, texts: Iterable[str], language: str | None = "auto") -> Self:
        """The alphabet of a corpus. "auto" tells English from other languages, which get None."""
        texts = list(texts)
        if language == "auto":
            language = "en" if looks_english(texts) else None
        dotless_i = not is_english(language) and any("ı" in text for text in texts)
        characters = {"'"}
        for text in texts:
            with suppress(PhonoscopeError):  # Reported later, with its file, when it is used.
                characters.update(normalize(text, language, dotless_i=dotless_i))
        return cls("".join(sorted(filter(is_letter, characters))), language, dotless_i)

    def normalize(self, text: str, lexicon: LexiconInput | None = None) -> str:
        """The text as the model reads it: character i of this is token i."""
        return self.writing.normalize(text, lexicon)

    @property
    def vocab_size(self) -> int:
        return len(self._tokens)

    def get_vocab(self) -> dict[str, int]:
        return dict(self._ids)

    def convert_tokens_to_string(self, tokens: list[str]) -> str:
        return "".join(tokens)

    def tokenize(self, text: str, lexicon: LexiconInput | None = None, **kwargs: Any) -> list[str]:  # type: ignore[override]
        return list(self.normalize(text, lexicon))

    def _convert_token_to_id(self, token: str) -> int:
        if token not in self._ids:
            raise PhonoscopeError(f"This model's alphabet has no {token!r}.")
        return self._ids[token]

    def _convert_id_to_token(self, index: int) -> str:
        return self._tokens[index]
