import json
import shutil
from importlib.util import find_spec

import numpy as np
import pytest
import torch
from transformers import pipeline

from phonoscope import (
    PhonoscopeError,
    SparcleForTextToSpeech,
    SparcleTtsConfig,
    bundled,
    load_voice,
)
from phonoscope.audio import load_audio, write_wav
from phonoscope.sparcle.contrastive import load_with_head
from phonoscope.tts.assembly import Design, assemble
from phonoscope.tts.data.sounds import measure, read_sound
from phonoscope.tts.evaluation import judges
from phonoscope.tts.evaluation.procedure import heard
from phonoscope.tts.training import Effort, train_voice
from phonoscope.tts.vocoder.frames import ENVELOPE

BRIEF = ("--steps", 2, "--vocoder-steps", 1, "--batch-size", 2)


@pytest.fixture(autouse=True, scope="module")
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PHONOSCOPE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def speech(sample_files):
    return sample_files / "speech"


def differ(first, second):
    pairs = zip(first.state_dict().values(), second.state_dict().values(), strict=True)
    return not all(torch.equal(*pair) for pair in pairs)


def warping_distance(first, second):
    measured = [measure(read_sound(each, 24_000), SparcleTtsConfig()) for each in (first, second)]
    costs = torch.cdist(*(each[::2, ENVELOPE] for each in measured))
    row = costs[0].cumsum(0)
    for step in costs[1:]:
        reached = torch.minimum(row, torch.cat([row[:1], row[:-1]])) + step
        row = (reached - step.cumsum(0)).cummin(0).values + step.cumsum(0)
    return float(row[-1]) / sum(costs.shape)


def test_adapting_brings_the_voice_nearer_its_speaker(speech, tmp_path):
    effort = Effort(steps=25, vocoder_steps=25, batch_size=4)
    train_voice(speech, tmp_path, Design(unfreeze=0), effort)
    before, after = (pipeline("text-to-speech", model=str(m)) for m in (bundled("tts"), tmp_path))
    assert after.model.config.voices == ["speech"]
    text, real = (speech / "take1.txt").read_text(), load_audio(speech / "take1.wav")
    imitated = before(text, forward_params={"speaker_embeddings": after.model.embed_voice()})
    adapted = warping_distance(heard(after(text)), real)
    assert adapted < 0.9 * warping_distance(heard(imitated), real)
    assert np.corrcoef(load_voice(tmp_path)(text), after(text)["audio"])[0, 1] > 0.99


@pytest.mark.parametrize(
    "options",
    [
        ("--text-encoder", "characters", "--minutes", 0.1),
        ("--text-encoder", "phonemes"),
        ("--no-timbre", "--unfreeze", "all"),
    ],
)
def test_each_text_encoder_trains_and_speaks(cli, speech, tmp_path, options):
    result = cli("tts", "train", speech, "--output", tmp_path, *options, *BRIEF)
    assert result.status == 0, result.err
    assert ("from 8 utterances" in result.out) == ("--minutes" not in options)
    assert "consent" in (tmp_path / "README.md").read_text("utf-8")
    spoken = pipeline("text-to-speech", model=str(tmp_path))("Quiz 1, Jack?")["audio"]
    assert 0 < np.abs(spoken).max() <= 1


@pytest.mark.parametrize("blocks", [0, 3])
def test_only_the_unfrozen_blocks_learn(speech, tmp_path, blocks):
    effort = Effort(steps=2, vocoder_steps=0, batch_size=2)
    model = train_voice(
        speech, tmp_path, Design(unfreeze=blocks, sparcle=bundled("sparcle")), effort
    ).model
    pretrained = load_with_head(bundled("sparcle")).blocks
    changed = list(map(differ, model.text_encoder.sparcle.blocks, pretrained))
    assert changed == [False] * (len(pretrained) - blocks) + [True] * blocks
    lender = SparcleForTextToSpeech.from_pretrained(bundled("tts"))
    assert not differ(model.backend.unit_decoder, lender.backend.unit_decoder)


def test_an_interrupted_run_resumes_to_the_same_weights(speech, tmp_path):
    design, effort = (
        Design(text_encoder="characters"),
        Effort(steps=2, vocoder_steps=3, batch_size=2),
    )
    stages = []

    def interrupt(stage, done, total):
        if "vocoder" in stage:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_voice(speech, tmp_path / "a", design, effort, progress=interrupt)
    resumed = train_voice(
        speech, tmp_path / "a", design, effort, progress=lambda stage, *_: stages.append(stage)
    )
    assert set(stages) == {"Training the vocoder"}
    assert not differ(resumed.model, train_voice(speech, tmp_path / "b", design, effort).model)
    assert not (tmp_path / "a" / "training-state").exists()


def test_a_new_alphabet_and_vocoder_are_learned_and_bad_files_named(speech, tmp_path, caplog):
    corpus, cyrillic = tmp_path / "corpus", str.maketrans("bdlmnst", "бдлмнст")
    for copy in "abc":
        for text in sorted(shutil.copytree(speech, corpus / copy).glob("*.txt")):
            text.write_text(text.read_text().translate(cyrillic), "utf-8")
    write_wav(corpus / "a" / "take2.wav", np.zeros(16_000), overwrite=True)
    (corpus / "a" / "take3.wav").write_text("not audio")
    design = Design(text_encoder="characters", vocoder="new")
    trained = train_voice(corpus, tmp_path / "out", design, Effort(None, 1, 1, 2))
    assert trained.utterances == 22
    assert "take2.wav" in caplog.text
    assert "take3.wav" in caplog.text
    assert len(pipeline("text-to-speech", model=str(tmp_path / "out"))("сuн")["audio"])


def test_sparcle_learns_letters_that_it_never_saw(speech, tmp_path):
    for text in shutil.copytree(speech, tmp_path / "corpus").glob("*.txt"):
        text.write_text(text.read_text().translate(str.maketrans("sm", "ṡմ")), "utf-8")
    effort = Effort(steps=3, vocoder_steps=0, batch_size=4)
    trained = train_voice(tmp_path / "corpus", tmp_path / "out", Design(), effort).model
    tts = pipeline("text-to-speech", model=str(tmp_path / "out"))
    assert tts.tokenizer.normalize("ṡuմ") == "ṠUՄ"
    extra = tts.model.text_encoder.extra
    before = SparcleForTextToSpeech.from_pretrained(bundled("tts"))
    tables = [each.text_encoder.sparcle.embedding.table.weight for each in (before, trained)]
    moved = (tables[0] - tables[1]).norm(dim=1)
    heard, unheard = tts.model.text_encoder.reader.ids["E"], before.text_encoder.reader.ids["Д"]
    assert moved[heard] > 0.01 and moved[unheard] == 0
    assert tts.tokenizer.convert_ids_to_tokens(extra.stand_ins.tolist()) == ["M", "S"]
    assert not differ(extra, trained.text_encoder.extra)
    assert not np.array_equal(tts("ṡun")["audio"], tts("sun")["audio"])
    with pytest.raises(PhonoscopeError, match="CYRILLIC"):  # Its encoder has those, and it has not.
        tts("да")
    with pytest.raises(PhonoscopeError, match="language is not set"):
        tts("3 ṡunṡ")

    again, tokenizer = assemble(Design(str(tmp_path / "out")), ["aẑur"])
    assert tokenizer.letters.endswith("ՄṠẐ")
    assert torch.equal(again.text_encoder.extra.weight[:2], extra.weight)


def test_an_english_corpus_adds_no_letter_for_a_rare_accent():
    model, tokenizer = assemble(Design(), ["This is the way to the station."] * 20 + ["A café."])
    assert (tokenizer.normalize("2 cafés"), model.config.is_english) == ("TWO CAFES", True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--minutes", 10), "larger than the corpus"),
        (("--unfreeze", 99), "Cannot unfreeze 99"),
        (("--unfreeze", "some"), "number of blocks"),
        (("--text-encoder", "characters", "--unfreeze", 1), "--unfreeze does not go with"),
        (("--from", "default", "--backend", "vits"), "adapting cannot change"),
        (("--sparcle", bundled("tts")), "as a SPARCLE encoder"),
        (("--vocoder", "new", "--vocoder-steps", 0), "cannot speak"),
    ],
)
def test_bad_options_are_explained_and_leave_nothing(cli, speech, tmp_path, options, cause):
    result = cli("tts", "train", speech, "--output", tmp_path / "out", *options)
    assert result.status != 0
    assert cause in result.err
    assert not (tmp_path / "out").exists()


def test_vits_trains_and_speaks_from_the_command_line(cli, speech, tmp_path):
    options = ("--backend", "vits", "--steps", 1, "--batch-size", 2)
    assert cli("tts", "train", speech, "--output", tmp_path / "vits", *options).status == 0
    assert cli("speak", "Hi.", "--model", tmp_path / "vits", "-o", tmp_path / "hi.wav").status == 0
    assert load_audio(tmp_path / "hi.wav").any()


def test_a_model_is_not_replaced_unasked(cli, speech, tmp_path):
    (tmp_path / "config.json").write_text("mine")
    assert "is no Phonoscope model" in cli("tts", "train", speech, "--output", tmp_path).err
    assert (tmp_path / "config.json").read_text() == "mine"


@pytest.mark.skipif(not find_spec("resemblyzer"), reason="run scripts/setup dev")
def test_evaluation_scores_the_model_beside_real_speech_and_the_ceiling(cli, speech, tmp_path):
    shutil.copytree(speech, tmp_path / "high")
    for path in shutil.copytree(speech, tmp_path / "low").glob("*.wav"):
        write_wav(path, load_audio(path), 12_000, overwrite=True)
    (tmp_path / "test-utterances.txt").write_text("high/take1\nhigh/take2\nhigh/take4\n")
    result = cli("tts", "evaluate", tmp_path, "--recognizer", "openai/whisper-tiny", "--json")
    scores = json.loads(result.out)
    assert scores["utterances"] == 3
    assert scores["real"]["wer"] < 0.2
    assert scores["real"]["eer"] < 0.1
    assert max(scores["wer"], scores["ceiling"]["wer"]) < 0.5
    assert scores["real"]["similarity"] > scores["similarity"] > 0.5


def test_words_are_scored_even_where_no_verifier_can_be_had(
    cli, speech, tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr(judges, "find_spec", lambda name: None)
    options = ("--recognizer", "openai/whisper-tiny", "--utterances", 1)
    header, model, ceiling, real = cli("tts", "evaluate", speech, *options).out.splitlines()
    assert header.split() == ["1", "utterances", "WER", "EER", "similarity"]
    assert all(
        row.split()[-3].endswith("%") and row.endswith("-") for row in (model, ceiling, real)
    )
    assert "No EER" in caplog.text
    assert "Cannot load" in cli("tts", "evaluate", speech, "--verifier", tmp_path).err


def test_an_audiofolder_is_one_voice_and_its_test_part_is_not_learned(cli, speech, tmp_path):
    for number, take in enumerate(sorted(speech.glob("*.wav"))):
        split = tmp_path / "ada" / ("train" if number < 5 else "test")
        split.mkdir(parents=True, exist_ok=True)
        for path in (take, take.with_suffix(".txt")):
            shutil.copy(path, split)
    result = cli("tts", "train", tmp_path / "ada", "--output", tmp_path / "voice", *BRIEF)
    assert "with the voice ada, from 5 utterances" in result.out


@pytest.mark.parametrize(("stated", "kept"), [("cc-by-nc-4.0",) * 2, ("cc-by-4.0", None)])
def test_a_licence_that_binds_is_kept_and_a_free_one_is_not_claimed(tmp_path, stated, kept):
    config = shutil.copytree(bundled("tts"), tmp_path / "voice") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_bytes()) | {"license": stated}))
    for design in (Design(start_from=str(config.parent)), Design(vocoder=str(config.parent))):
        assert assemble(design, [])[0].config.license == kept
