import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file, save_file
from torch.nn import functional

from phonoscope import SparcleConfig, SparcleModel
from phonoscope.sparcle.contrastive import (
    AttentionPooling,
    ContrastivePair,
    contrastive_loss,
    retrieval_errors,
)
from phonoscope.training import Schedule, start_accelerator, train


def test_pooling_is_a_softmax_over_each_characters_own_frames():
    torch.manual_seed(0)
    pooling = AttentionPooling(SparcleConfig(hidden_size=16, embedding_size=4), 5).eval()
    embeddings, frames = torch.randn(2, 4) * 9, torch.randn(4, 5)
    pooled = pooling(embeddings, frames, torch.tensor([0, 1, 1, 1]))
    values = pooling.frame_projection(frames)
    weights = (values[1:] @ pooling.query(embeddings[1]) / 4).softmax(0)
    torch.testing.assert_close(pooled, torch.stack([values[0], weights @ values[1:]]))


def test_retrieval_counts_swaps_and_ties_as_errors():
    characters = torch.eye(100)
    assert retrieval_errors(characters, characters[[1, 0, *range(2, 100)]]).sum() == 2
    assert retrieval_errors(characters, torch.ones(100, 100)).all()


def weights_after_training(rows):
    torch.manual_seed(0)
    model, pairs = torch.nn.Linear(4, 6), torch.randn(2, 8, 4)[:, rows]

    def losses(batch):
        return {"loss": contrastive_loss(*functional.normalize(model(batch), dim=-1), 0.1)}

    train(model, lambda _: pairs, losses, Schedule(5, 0.05, 1, max_gradient_norm=1e9))
    return model.state_dict() | {"gradient": model.weight.grad.clone()}


def test_two_processes_with_uneven_batches_learn_as_one_that_holds_both(tmp_path, two_processes):
    subprocess.run([*two_processes, __file__, tmp_path], check=True, timeout=300)
    for rank in "01":
        torch.testing.assert_close(
            load_file(tmp_path / rank), weights_after_training(slice(8)), atol=1e-4, rtol=1e-3
        )


@pytest.mark.parametrize("head", [False, True])
def test_a_saved_pair_comes_back_whole_and_its_encoder_without_the_head(tmp_path, head):
    torch.manual_seed(0)
    encoder = SparcleModel(SparcleConfig(hidden_size=16, num_hidden_layers=3))
    torch.nn.init.normal_(encoder.norm.weight)
    pair, ids = ContrastivePair(encoder, 5).eval(), torch.tensor([[12, 13, 14]])
    pair.save(tmp_path, head=head)
    torch.testing.assert_close(ContrastivePair.load(tmp_path).state_dict(), pair.state_dict())
    whole = encoder(ids, output_hidden_states=True)
    before_head = torch.nn.functional.layer_norm(whole.hidden_states[-2], (16,))
    found = SparcleModel.from_pretrained(tmp_path)(ids).last_hidden_state
    torch.testing.assert_close(found, before_head if head else whole.last_hidden_state)


if __name__ == "__main__":
    accelerator = start_accelerator()
    rank = accelerator.process_index
    save_file(weights_after_training([slice(3), slice(3, 8)][rank]), f"{sys.argv[1]}/{rank}")
    accelerator.end_training()
