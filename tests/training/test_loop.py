import dataclasses

import pytest
import torch
from torch import nn

from phonoscope.errors import PhonoscopeError
from phonoscope.training.loop import Schedule, train

SCHEDULE = Schedule(steps=20, learning_rate=0.01, warmup_steps=2, save_every=4)


def draw(generator):
    return torch.tensor(generator.normal(size=(32, 3)), dtype=torch.float32)


def fit(schedule=SCHEDULE, dropout=0.2, frozen=False, **options):
    torch.manual_seed(0)
    model = nn.Sequential(
        nn.Linear(3, 64), nn.Dropout(dropout), nn.Linear(64, 64), nn.Linear(64, 1)
    )
    model[2].requires_grad_(not frozen)

    def losses(batch):
        return {"error": (model(batch)[:, 0] - batch.sum(1)).square().mean()}

    return model, train(model, draw, losses, schedule, **options)


def stop_at(step):
    def progress(status):
        if status.step == step:
            raise KeyboardInterrupt

    return progress


@pytest.mark.parametrize("muon", [False, True])
@pytest.mark.parametrize("precision", ["no", "bf16", "fp16"])
def test_learns_a_planted_sum(precision, muon):
    schedule = dataclasses.replace(SCHEDULE, steps=120, precision=precision, muon=muon)
    model, _ = fit(schedule, dropout=0.0)
    assert model(torch.tensor([1.0, 2.0, -0.5])).item() == pytest.approx(2.5, abs=0.05)


@pytest.mark.parametrize("muon", [False, True])
def test_resuming_is_exact_and_loses_only_unsaved_steps(tmp_path, muon):
    schedule = dataclasses.replace(SCHEDULE, muon=muon)
    whole, _ = fit(schedule)
    with pytest.raises(KeyboardInterrupt):
        fit(schedule, state_file=tmp_path / "state", progress=stop_at(10))
    resumed, report = fit(schedule, state_file=tmp_path / "state")
    assert (report.resumed_from, report.steps) == (8, 20)
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict(), rtol=0, atol=0)


def test_frozen_weights_take_no_room_in_a_state(tmp_path):
    whole, _ = fit(frozen=True)
    with pytest.raises(KeyboardInterrupt):
        fit(frozen=True, state_file=tmp_path / "state", progress=stop_at(10))
    assert (tmp_path / "state").stat().st_size < whole[2].weight.nbytes
    resumed, _ = fit(frozen=True, state_file=tmp_path / "state")
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict(), rtol=0, atol=0)


def test_a_state_that_lacks_a_trained_weight_is_refused(tmp_path):
    fit(frozen=True, state_file=tmp_path / "state")
    with pytest.raises(PhonoscopeError, match=r"lacks 2\.bias"):
        fit(state_file=tmp_path / "state")


def test_a_state_from_other_settings_is_refused(tmp_path):
    fit(state_file=tmp_path / "state", identity="one corpus")
    with pytest.raises(PhonoscopeError, match="data or options"):
        fit(state_file=tmp_path / "state", identity="another")


def test_a_broken_state_is_named(tmp_path):
    (tmp_path / "state").write_text("not weights")
    with pytest.raises(PhonoscopeError, match="not a readable training state"):
        fit(state_file=tmp_path / "state")


def test_each_part_follows_only_its_own_loss():
    model = nn.ParameterList([torch.zeros(()), torch.zeros(())])

    def losses(_):
        yield {"first": (model[0] - 1).square() + model[1]}
        yield {"second": (model[1] + 1).square() + model[0]}

    train(model, draw, losses, Schedule(150, 0.1, 1, 0.0), parts=[[model[0]], [model[1]]])
    assert [weight.item() for weight in model] == pytest.approx([1, -1], abs=0.02)


def test_steps_that_are_not_finite_change_nothing_and_end_the_run_if_they_last():
    model = nn.Linear(3, 1)
    before = model.weight.clone()
    with pytest.raises(PhonoscopeError, match="diverged"):
        train(model, draw, lambda x: {"loss": model(x).sum() * torch.nan}, Schedule(100))
    assert torch.equal(model.weight, before)
