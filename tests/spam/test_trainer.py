from functools import partial

import numpy as np
import pytest
import soxr
import torch
from transformers import AutoModel, AutoProcessor, Trainer, TrainingArguments, pipeline

from phonoscope import PhonoscopeError, SpamProcessor, bundled, load_textgrids
from phonoscope.examples import SENTENCE, WORD
from phonoscope.recognition.evaluation import evaluate
from phonoscope.spam.objective.labels import decode_labels


@pytest.fixture(scope="module")
def processor():
    return AutoProcessor.from_pretrained(bundled("spam"))


def test_a_batch_gives_what_its_items_give_alone(pipe, processor, sentence):
    assert isinstance(processor, SpamProcessor)
    audio = [SENTENCE, WORD, sentence[3000:12_345]]
    with torch.no_grad():
        together = processor.decode(pipe.model, pipe.model(**processor(audio)))
        alone = [processor.decode(pipe.model, pipe.model(**processor(x)))[0] for x in audio]
    assert all(together)
    for mine, theirs in zip(together, alone, strict=True):
        assert [c["text"] for c in mine] == [c["text"] for c in theirs]
        times = [[c["timestamp"] for c in each] for each in (mine, theirs)]
        np.testing.assert_allclose(*times, atol=0.001)


def test_bare_arrays_are_resampled(processor, sentence):
    batch = processor([soxr.resample(sentence, 16_000, 44_100)], sampling_rate=44_100)
    assert batch["attention_mask"].sum() == pytest.approx(len(sentence), abs=2)


def test_any_phone_is_a_label(processor):
    chunks = [{"text": "ǃʰ", "timestamp": (0.1, 0.25)}, {"text": "t͡ɬʼː", "timestamp": (0.25, 0.4)}]
    batch = processor([WORD, WORD], chunks=[chunks, chunks[:1]])
    assert decode_labels(batch["labels"]) == [chunks, chunks[:1]]


@pytest.mark.parametrize("kind", ["chunks", "phones"])
def test_the_right_labels_lose_least(pipe, processor, kind):
    right = pipe(SENTENCE)["chunks"]
    wrong = [c | {"text": other["text"]} for c, other in zip(right, right[::-1], strict=True)]
    given = [c if kind == "chunks" else [x["text"] for x in c] for c in (right, wrong)]
    with torch.no_grad():
        losses = [pipe.model(**processor([SENTENCE], **{kind: [each]})).loss for each in given]
    assert 2 * losses[0] < losses[1]


@pytest.mark.parametrize("kind", ["chunks", "phones"])
def test_fifty_steps_on_twenty_words_lower_the_error(shared_data, pipe, processor, tmp_path, kind):
    rows = list(load_textgrids(shared_data / "voxangeles" / "test" / "ajp"))
    words = [r | {"phones": [chunk["text"] for chunk in r["chunks"]]} for r in rows]
    words = [{"audio": word["audio"], kind: word[kind]} for word in words]
    model = AutoModel.from_pretrained(bundled("spam"))
    settings = {"remove_unused_columns": False, "save_strategy": "no", "report_to": "none"}
    trainer = Trainer(
        model,
        TrainingArguments(tmp_path, max_steps=50, learning_rate=5e-4, use_cpu=True, **settings),
        data_collator=processor.collate,
        train_dataset=words[::2][:20],
        eval_dataset=words[1::2],
        processing_class=processor,
        compute_metrics=partial(processor.compute_metrics, model),
    )
    trainer.train()
    trainer.save_model()
    after = evaluate(pipeline("phone-recognition", model=tmp_path), rows[1::2])["per"]
    assert after < 0.85 * evaluate(pipe, rows[1::2])["per"]
    assert trainer.evaluate()["eval_per"] == pytest.approx(after, abs=0.05)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"audio": [WORD, WORD], "phones": ["a"]}, "each of 2"),
        ({"audio": [np.ones(31 * 16_000)]}, "30 s"),
        ({"audio": []}, "at least one"),
    ],
)
def test_bad_batches_are_refused(processor, arguments, cause):
    with pytest.raises(PhonoscopeError, match=cause):
        processor(**arguments)


@pytest.mark.parametrize("name", ["chunk_length_s", "stride_length_s", "top_k", "generate_kwargs"])
def test_the_stock_pipelines_options_are_refused_by_name(pipe, sentence, name):
    with pytest.raises(PhonoscopeError, match=name):
        pipe(sentence, **{name: 1})


def test_a_stride_and_word_timestamps_are_refused(pipe, sentence):
    with pytest.raises(PhonoscopeError, match="stride"):
        pipe({"raw": sentence, "sampling_rate": 16_000, "stride": (1600, 0)})
    with pytest.raises(PhonoscopeError, match="return_timestamps"):
        pipe(sentence, return_timestamps="word")
