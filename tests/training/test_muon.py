import pytest
import torch

from phonoscope.training.muon import Muon


@pytest.mark.parametrize("shape", [(64, 96), (96, 64), (64, 32, 3)])
def test_a_matrix_moves_about_as_far_along_its_weak_directions_as_its_strong_ones(shape):
    torch.manual_seed(0)
    weight = torch.zeros(shape, requires_grad=True)
    left, _, right = torch.linalg.svd(torch.randn(shape).flatten(1), full_matrices=False)
    weight.grad = (left * torch.logspace(0, -1, 64) @ right).reshape(shape)
    Muon([weight], torch.float32, lr=1.0).step()
    moved = -(left.T @ weight.detach().flatten(1) @ right.T).diagonal()
    assert moved.min() > moved.max() / 2 > 0
    assert weight.detach().square().mean().sqrt() == pytest.approx(0.2, rel=0.15)


def test_other_weights_follow_adamw():
    torch.manual_seed(0)
    gradient = torch.randn(8, 100)
    ours, theirs = (torch.ones(8, 100, requires_grad=True) for _ in range(2))
    ours.grad, theirs.grad = gradient, gradient.clone()
    Muon([ours], torch.float32, lr=0.1).step()
    torch.optim.AdamW([theirs], lr=0.1).step()
    assert torch.equal(ours, theirs)
