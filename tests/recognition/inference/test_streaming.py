import numpy as np

from phonoscope.annotation import to_chunks
from phonoscope.audio import open_audio
from phonoscope.metrics import boundary_scores
from phonoscope.spam.inference import recognizer_for


def test_the_gpus_batched_half_precision_path_agrees_when_run_on_the_cpu(pipe, sentence):
    clips = [sentence[:9000], np.tile(sentence, 4), sentence, sentence[:100], sentence[5000:]]
    recordings = [open_audio(clip) for clip in clips]
    inference = recognizer_for(pipe.model, tuned=False).inference
    expected = list(inference(recordings))
    inference.network.batches = True
    inference.network.model.half()
    found = list(inference(recordings, batch_size=3))

    assert [each.embeddings.shape for each in found] == [e.embeddings.shape for e in expected]
    decoder = pipe.recognizer.decoder
    both = (
        [to_chunks(decoder.recognize(e).segments(None)) for e in side if len(e.embeddings)]
        for side in (found, expected)
    )
    assert boundary_scores(*both)["r_value"] > 0.97
