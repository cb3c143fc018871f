"""Which frames each character of a transcript owns, by forced alignment with a CTC model."""

from collections.abc import Sequence

import numpy as np
import torch
from anyascii import anyascii
from numpy.typing import NDArray
from transformers import AutoConfig, AutoModelForCTC, AutoTokenizer

from phonoscope.backbone.padding import CENTRING_SAMPLES
from phonoscope.errors import PhonoscopeError
from phonoscope.recognition.clock import FRAME_SAMPLES
from phonoscope.recognition.search.paths import align
from phonoscope.text.alphabet import MARKS
from phonoscope.training import fastest_dtype

FINAL_FRAMES = 5  # CTC marks where the last letter starts; its sound goes on for about this long.
HEARD_LOG_PROBABILITY = -3.0
LEAST_SHARE_HEARD = 0.4


class CharacterAligner:
    """Letters that the CTC model lacks are romanized, so an English one can align other scripts."""

    def __init__(self, name: str, device: torch.device | str = "cpu") -> None:
        self.device = torch.device(device)
        dtype = fastest_dtype(self.device)
        try:
            config = AutoConfig.from_pretrained(name)
            config.mask_time_prob = config.mask_feature_prob = 0.0  # Else a weight is missed.
            self.model = AutoModelForCTC.from_pretrained(name, config=config, dtype=dtype)
            tokenizer = AutoTokenizer.from_pretrained(name)
        except (OSError, ValueError) as error:
            raise PhonoscopeError(f"Cannot load {name} as a CTC aligner: {error}") from error
        if getattr(self.model.config, "inputs_to_logits_ratio", None) != FRAME_SAMPLES:
            raise PhonoscopeError(f"The aligner {name} does not read waveforms in 20 ms frames.")
        self.model.to(device).eval()
        self.blank = tokenizer.pad_token_id
        self.ids = {token.upper(): index for token, index in tokenizer.get_vocab().items()}
        self.ids[" "] = self.ids.get(getattr(tokenizer, "word_delimiter_token", " "), self.blank)

    def align(self, waveform: NDArray[np.float32], text: str) -> NDArray[np.int32]:
        """`edges` of one 16 kHz recording and its normalized text."""
        return self.edges(self.log_probabilities([waveform])[0], text)

    @torch.inference_mode()
    def log_probabilities(
        self, waveforms: Sequence[NDArray[np.float32]]
    ) -> list[NDArray[np.float32]]:
        """One `[frames, tokens]` array for each waveform."""
        longest = max(FRAME_SAMPLES, *map(len, waveforms)) + 2 * CENTRING_SAMPLES
        batch = np.empty((len(waveforms), longest), np.float32)
        for row, waveform in zip(batch, waveforms, strict=True):
            # Group normalization ignores the mask. Repeating the sound keeps its statistics.
            scaled = (waveform - waveform.mean()) / (waveform.std() + 1e-7)
            row[:] = np.resize(np.pad(scaled, CENTRING_SAMPLES), longest)
        lengths = torch.tensor([max(FRAME_SAMPLES, len(each)) for each in waveforms])
        mask = torch.arange(longest) < lengths[:, None] + 2 * CENTRING_SAMPLES
        inputs = torch.from_numpy(batch).to(self.device, self.model.dtype)
        output = self.model(inputs, attention_mask=mask.to(self.device))
        padded = output.logits.float().log_softmax(-1).cpu().numpy()
        return [s[: len(w) // FRAME_SAMPLES] for s, w in zip(padded, waveforms, strict=True)]

    def edges(self, scores: NDArray[np.float32], text: str) -> NDArray[np.int32]:
        """Character i owns frames `edges[i]` to `edges[i + 1]`, of 20 ms each.

        A character lasts until the next one starts, so a space owns the pause between its words.
        Marks own nothing. Silence before and after the speech lies outside the edges.
        """
        tokens, owners = self._spell(text)
        labels = np.full(2 * len(tokens) + 1, self.blank)
        labels[1::2] = tokens
        optional = np.arange(len(labels)) % 2 == 0
        optional[2:-1:2] = tokens[1:] != tokens[:-1]  # CTC parts a double letter with a blank.
        # The model ends an utterance with a word delimiter, which is as good as silence there.
        labels = np.append(labels, [self.ids[" "], self.blank])
        optional = np.append(optional, [True, True])
        if len(scores) < (~optional).sum():
            raise PhonoscopeError(f"The audio is too short for its {len(text)} characters.")
        path = align(scores, labels, optional=optional)
        spoken = (path.units % 2 == 1) & (path.units < 2 * len(tokens))
        self._check_match(scores, tokens, path.starts[spoken])
        edges = np.full(len(text) + 1, min(len(scores), path.ends[spoken][-1] + FINAL_FRAMES))
        np.minimum.at(edges, owners, path.starts[spoken])
        return np.minimum.accumulate(edges[::-1])[::-1].astype(np.int32)

    def _spell(self, text: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The CTC tokens of `text`, and the index of the character that each one came from."""
        tokens: list[int] = []
        owners: list[int] = []
        for index, character in enumerate(text):
            joins_words = character in MARKS and text[index + 1 : index + 2].isalpha()
            if character == " " or joins_words:
                letters = " " if tokens and tokens[-1] != self.ids[" "] else ""
            elif character in MARKS:
                letters = ""
            else:
                letters = character if character in self.ids else anyascii(character).upper()
            known = [self.ids[letter] for letter in letters if letter in self.ids]
            tokens += known
            owners += [index] * len(known)
        if tokens and tokens[-1] == self.ids[" "]:
            del tokens[-1], owners[-1]
        if not tokens:
            raise PhonoscopeError(f"The aligner knows no letter of {text[:40]!r}.")
        return np.array(tokens), np.array(owners)

    def _check_match(
        self, scores: NDArray[np.float32], tokens: NDArray[np.int64], starts: NDArray[np.int64]
    ) -> None:
        """Forced alignment places any text on any sound, so see whether the letters were heard."""
        heard = (scores[starts, tokens] > HEARD_LOG_PROBABILITY)[tokens != self.ids[" "]].mean()
        if heard < LEAST_SHARE_HEARD:
            raise PhonoscopeError(
                f"The transcript does not match the audio: {heard:.0%} of its letters are heard."
            )
