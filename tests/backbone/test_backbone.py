import numpy as np
import pytest
import torch
import transformers

from phonoscope.backbone import build_backbone, load_backbone
from phonoscope.backbone.spectrogram import Spectrogram
from phonoscope.errors import PhonoscopeError
from phonoscope.recognition.clock import FRAME_SAMPLES
from phonoscope.recognition.inference.windows import windows

TINY = {
    "hidden_size": 32,
    "num_hidden_layers": 3,
    "num_attention_heads": 2,
    "intermediate_size": 32,
    "conv_dim": [16] * 7,
    "num_conv_pos_embedding_groups": 2,
}


@pytest.fixture(params=["wav2vec2", "hubert", "wavlm", "wavlm-stable"])
def saved(request, tmp_path):
    torch.manual_seed(0)
    kind, _, stable = request.param.partition("-")
    config = transformers.AutoConfig.for_model(kind, do_stable_layer_norm=bool(stable), **TINY)
    whole = transformers.AutoModel.from_config(config).eval()
    whole.save_pretrained(tmp_path)
    transformers.Wav2Vec2FeatureExtractor(do_normalize=False).save_pretrained(tmp_path)
    return tmp_path, whole


def test_a_cut_encoder_gives_the_whole_encoders_hidden_state(saved):
    folder, whole = saved
    audio = torch.randn(1, 3200)
    output = whole(torch.nn.functional.pad(audio, (40, 40)), output_hidden_states=True)
    torch.testing.assert_close(load_backbone(folder, 2)(audio), output.hidden_states[2])
    torch.testing.assert_close(load_backbone(folder, 3)(audio), output.last_hidden_state)


def assert_padding_changes_nothing(backbone):
    audio = torch.randn(2, 6400)
    audio[1, 2000:] = 0
    together = backbone(audio, torch.tensor([6400, 2000]))
    assert together.shape == (2, 20, backbone.hidden_size)
    torch.testing.assert_close(together[1:, :7], backbone(audio[1:, :2000]), atol=1e-4, rtol=1e-4)


def test_padding_changes_nothing(saved):
    assert_padding_changes_nothing(load_backbone(saved[0], 2))


def test_whisper_matches_transformers_and_ignores_padding():
    backbone = load_backbone("openai/whisper-base", 1)
    whole = transformers.WhisperModel.from_pretrained("openai/whisper-base").encoder
    whole.layers, whole.layer_norm = whole.layers[:1], torch.nn.Identity()
    features = torch.randn(1, 3000, 80)
    expected = whole(features.transpose(1, 2)).last_hidden_state
    torch.testing.assert_close(backbone.encode(features, None)[-1], expected, atol=1e-3, rtol=1e-3)
    assert len(backbone.revision) == 40
    assert_padding_changes_nothing(backbone)
    build_backbone(backbone.encoder.config.to_dict()).load_state_dict(backbone.state_dict())


def test_the_spectrogram_is_whispers_at_any_level():
    audio = np.random.default_rng(0).normal(size=6400).astype(np.float32)
    theirs = transformers.WhisperFeatureExtractor()(audio, sampling_rate=16000).input_features[0].T
    ours = Spectrogram()(torch.from_numpy(audio)[None] * 1e-3)[0].numpy()
    assert np.ptp(ours[2:35] - theirs[3:36]) < 1e-3


def test_a_layer_past_the_last_is_refused(saved):
    with pytest.raises(PhonoscopeError, match="layers 1 to 3, not 4"):
        load_backbone(saved[0], 4)


@pytest.mark.parametrize("seed", range(20))
def test_kept_frames_tile_the_recording_however_it_arrives(seed):
    random = np.random.default_rng(seed)
    audio = np.arange(1, random.integers(FRAME_SAMPLES, 30_000), dtype=np.float32)
    blocks = np.split(audio, np.sort(random.integers(0, len(audio), 5)))
    kept = [
        window.samples.reshape(-1, FRAME_SAMPLES)[window.kept].ravel()
        for window in windows(blocks, frames=10, margin=2)
    ]
    assert np.array_equal(np.trim_zeros(np.concatenate(kept)), audio)
