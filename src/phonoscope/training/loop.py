"""One resumable training loop for every trainer, on one process or several.

All randomness of a step follows from the seed, the step's number and the process's rank. So the
state to save is only the weights that learn, optimizer moments and a step count, and resumption
is exact.
"""

import json
import math
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.utils import send_to_device
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from phonoscope.errors import PhonoscopeError
from phonoscope.files import atomic_file
from phonoscope.training.muon import Muon

Losses = Mapping[str, Tensor]

PRECISIONS = {"no": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
STATE_FORMAT_VERSION = 1
PREFETCHED_BATCHES = 3
MOST_FAILED_STEPS_IN_A_ROW = 50


@dataclass(frozen=True)
class Schedule:
    """AdamW or Muon, with a linear warm-up and a cosine decay to a twentieth of the peak rate."""

    steps: int
    learning_rate: float = 1e-3
    warmup_steps: int = 100
    weight_decay: float = 0.01
    betas: tuple[float, float] = (0.9, 0.98)
    max_gradient_norm: float = 1.0
    muon: bool = False
    save_every: int = 500
    validate_every: int = 500
    seed: int = 0
    precision: str = "auto"

    def __post_init__(self) -> None:
        for name in ("steps", "learning_rate", "save_every", "validate_every"):
            if not (value := getattr(self, name)) > 0:
                raise PhonoscopeError(f"{name} must be above zero, not {value}.")
        if self.seed < 0:
            raise PhonoscopeError(f"The seed cannot be negative, but is {self.seed}.")
        if self.precision != "auto" and self.precision not in PRECISIONS:
            raise PhonoscopeError(
                f"Unknown precision {self.precision!r}. Choose from auto, {', '.join(PRECISIONS)}."
            )

    def rate_factor(self, step: int) -> float:
        decay = 0.525 + 0.475 * math.cos(math.pi * step / self.steps)
        return decay * min(1.0, (step + 1) / max(1, self.warmup_steps))


@dataclass(frozen=True)
class Status:
    """The step just finished. `validation` is None unless it was measured at this step."""

    step: int
    steps: int
    losses: dict[str, float]
    validation: dict[str, float] | None


@dataclass(frozen=True)
class Report:
    """`seconds` covers this run's steps, waiting included, but not validation or saving."""

    steps: int
    resumed_from: int
    seconds: float
    waiting_seconds: float
    validation: dict[str, float]


def start_accelerator() -> Accelerator:
    """Join the other processes, if `accelerate launch` or `torchrun` started any."""
    return Accelerator(cpu=not torch.accelerator.is_available())


def fastest_dtype(device: torch.device) -> torch.dtype:
    """The type in which `device` runs a frozen model quickest."""
    if device.type != "cpu":
        return torch.float16
    abilities = torch.cpu.get_capabilities()
    has_bfloat16 = abilities.get("avx512_bf16") or abilities.get("amx_bf16")
    return torch.bfloat16 if has_bfloat16 else torch.float32


def quickest_precision() -> str:
    """For a `Schedule`: bfloat16 on a CPU that has it."""
    return "bf16" if fastest_dtype(start_accelerator().device) == torch.bfloat16 else "auto"


def train[Batch](
    model: nn.Module,
    make_batch: Callable[[np.random.Generator], Batch],
    losses: Callable[[Batch], Losses | Iterator[Losses]],
    schedule: Schedule,
    *,
    state_file: Path | None = None,
    parts: Sequence[Iterable[Any]] | None = None,
    identity: str = "",
    overwrite: bool = False,
    validate: Callable[[], dict[str, float]] | None = None,
    progress: Callable[[Status], None] | None = None,
) -> Report:
    """Train `model` in place, carrying on from `state_file` if that exists.

    Args:
        make_batch: Draws a batch using only the generator given. It runs ahead, in a thread.
        losses: Named scalars, which are summed. With several `parts` it is a generator that
            yields once for each, and each part is updated before the generator goes on.
        parts: Parameters, or parameter groups, for each optimizer. By default one takes them all.
        identity: Describes the data and options. A state saved under another is refused.
        overwrite: Start afresh instead of refusing such a state.
        validate: Runs on every process, in eval mode and without gradients.
        progress: Called after each step, on the main process.
    """
    accelerator = start_accelerator()
    model.to(accelerator.device)
    if accelerator.num_processes > 1:
        for tensor in model.state_dict().values():
            torch.distributed.broadcast(tensor, src=0)
    updater = _Updater(accelerator, parts or [model.parameters()], schedule)
    settings = asdict(schedule) | {"identity": identity, "processes": accelerator.num_processes}
    del settings["save_every"], settings["validate_every"]
    first = 0
    if state_file and state_file.exists():
        try:
            first = _load_state(state_file, model, updater, settings)
        except PhonoscopeError:
            if not overwrite:
                raise

    def seeds(step: int) -> list[int]:
        return [schedule.seed, step, accelerator.process_index]

    def draw(step: int) -> Batch:
        return make_batch(np.random.default_rng(seeds(step)))

    def measure() -> dict[str, float]:
        model.eval()
        with torch.no_grad():
            return validate() if validate else {}

    is_cuda = accelerator.device.type == "cuda"  # Apple's GPUs may read a copy before it ends
    step, seconds, waiting = first, 0.0, 0.0
    done = step >= schedule.steps
    model.train()
    with closing(_prefetched(draw, range(step, schedule.steps))) as batches:
        while not done:
            started = time.perf_counter()
            batch = next(batches)
            waiting += time.perf_counter() - started
            batch = send_to_device(batch, accelerator.device, non_blocking=is_cuda)
            torch.manual_seed(int(np.random.SeedSequence(seeds(step)).generate_state(1)[0]))
            values = updater.step(losses, batch, schedule.rate_factor(step))
            step += 1
            seconds += time.perf_counter() - started
            done = step >= schedule.steps

            due = done or step % schedule.save_every == 0
            if state_file and due and accelerator.is_main_process:
                _save_state(state_file, model, updater, settings, step)
            validation = None
            if validate and not done and step % schedule.validate_every == 0:
                validation = measure()
                model.train()
            if progress and accelerator.is_main_process:
                progress(Status(step, schedule.steps, values, validation))
    accelerator.wait_for_everyone()
    return Report(step, first, seconds, waiting, measure())


def _prefetched[Batch](draw: Callable[[int], Batch], steps: range) -> Generator[Batch, None, None]:
    with ThreadPoolExecutor(1) as prefetcher:
        coming = deque(prefetcher.submit(draw, step) for step in steps[:PREFETCHED_BATCHES])
        for step in steps:
            coming.append(prefetcher.submit(draw, step + PREFETCHED_BATCHES))
            yield coming.popleft().result()


class _Updater:
    """The optimizers, and one step of them all.

    Gradients are averaged by hand: DistributedDataParallel allows one backward pass for each
    forward pass, which adversarial training does not keep to.
    """

    def __init__(
        self, accelerator: Accelerator, parts: Sequence[Iterable[Any]], schedule: Schedule
    ) -> None:
        self.accelerator, self.schedule = accelerator, schedule
        precision = schedule.precision
        if precision == "auto":
            precision = accelerator.mixed_precision
            if precision == "no" and accelerator.device.type == "cuda":
                precision = "bf16" if torch.cuda.is_bf16_supported(False) else "fp16"
        self.dtype = PRECISIONS[precision]
        self.scaler = torch.amp.GradScaler(accelerator.device.type, enabled=precision == "fp16")
        build: Any = partial(Muon, dtype=self.dtype) if schedule.muon else torch.optim.AdamW
        self.optimizers = [
            build(
                part,
                lr=schedule.learning_rate,
                betas=schedule.betas,
                weight_decay=schedule.weight_decay,
                fused=True,
            )
            for part in parts
        ]
        self.peak_rates = [group["lr"] for group in self.groups]
        self.failed_steps = 0

    @property
    def groups(self) -> list[dict[str, Any]]:
        return [group for optimizer in self.optimizers for group in optimizer.param_groups]

    def step[Batch](
        self, losses: Callable[[Batch], Losses | Iterator[Losses]], batch: Batch, factor: float
    ) -> dict[str, float]:
        def stages() -> Iterator[Losses]:
            result = losses(batch)
            yield from [result] if isinstance(result, Mapping) else result

        for group, peak in zip(self.groups, self.peak_rates, strict=True):
            group["lr"] = peak * factor
        values: dict[str, Tensor] = {}
        remaining, finite = stages(), True
        for optimizer in self.optimizers:
            mixed = self.dtype != torch.float32
            with torch.autocast(self.accelerator.device.type, self.dtype, enabled=mixed):
                named = next(remaining)
            finite &= self._update(optimizer, torch.stack([*named.values()]).sum())
            values |= {name: loss.detach().float() for name, loss in named.items()}
        self.scaler.update()
        self.failed_steps = 0 if finite else self.failed_steps + 1
        if self.failed_steps >= MOST_FAILED_STEPS_IN_A_ROW:
            raise PhonoscopeError("Training diverged: try a lower learning rate.")
        return dict(zip(values, torch.stack([*values.values()]).tolist(), strict=True))

    def _update(self, optimizer: torch.optim.Optimizer, loss: Tensor) -> bool:
        """Returns False, and changes no weight, if the gradient is not finite."""
        weights = [p for group in optimizer.param_groups for p in group["params"]]
        weights = [weight for weight in weights if weight.requires_grad]
        optimizer.zero_grad()
        self.scaler.scale(loss).backward(inputs=weights)
        if self.accelerator.num_processes > 1:
            own = [torch.zeros_like(p) if p.grad is None else p.grad for p in weights]
            mean = self.accelerator.reduce(torch.cat([each.flatten() for each in own]), "mean")
            for weight, flat in zip(weights, mean.split([p.numel() for p in weights]), strict=True):
                weight.grad = flat.view_as(weight)
        self.scaler.unscale_(optimizer)
        norm = nn.utils.clip_grad_norm_(weights, self.schedule.max_gradient_norm)
        if finite := bool(norm.isfinite()):
            self.scaler.step(optimizer)
        return finite


def _unfrozen(model: nn.Module) -> dict[str, Tensor]:
    """The weights and buffers that training may change."""
    frozen = {name for name, weight in model.named_parameters() if not weight.requires_grad}
    return {name: tensor for name, tensor in model.state_dict().items() if name not in frozen}


def _save_state(
    path: Path,
    model: nn.Module,
    updater: _Updater,
    settings: dict[str, Any],
    reached: int,
) -> None:
    tensors = {f"model/{name}": tensor for name, tensor in _unfrozen(model).items()}
    for number, optimizer in enumerate(updater.optimizers):
        for index, moments in optimizer.state_dict()["state"].items():
            tensors |= {f"{number}/{index}/{name}": value for name, value in moments.items()}
    record = {
        "format_version": STATE_FORMAT_VERSION,
        "settings": settings,
        "reached": reached,
        "scaler": updater.scaler.state_dict(),
    }
    # Copied, because safetensors refuses tied weights.
    copies = {name: tensor.to("cpu", copy=True).contiguous() for name, tensor in tensors.items()}
    with atomic_file(path, overwrite=True) as temporary:
        save_file(copies, temporary, {"training": json.dumps(record)})


def _load_state(path: Path, model: nn.Module, updater: _Updater, settings: dict[str, Any]) -> int:
    """Returns the steps already trained."""
    try:
        with safe_open(path, "pt") as file:
            record = json.loads((file.metadata() or {})["training"])
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, KeyError, ValueError) as error:
        raise PhonoscopeError(f"{path} is not a readable training state: {error}") from error
    if record["format_version"] != STATE_FORMAT_VERSION:
        raise PhonoscopeError(f"{path} was saved by another version of Phonoscope.")
    wanted = json.loads(json.dumps(settings))
    saved = asdict(Schedule(1)) | record["settings"]
    if changed := [name for name in wanted if wanted[name] != saved.get(name)]:
        what = ", ".join(changed).replace("identity", "data or options")
        raise PhonoscopeError(
            f"{path} belongs to a run with other settings ({what}). "
            "Repeat that run's command to resume it, or start afresh with --overwrite."
        )
    weights = {name[6:]: tensors.pop(name) for name in list(tensors) if name.startswith("model/")}
    if missing := sorted(_unfrozen(model).keys() - weights.keys()):
        raise PhonoscopeError(
            f"{path} lacks {missing[0]}, which this run trains. Start afresh with --overwrite."
        )
    model.load_state_dict(model.state_dict() | weights)
    states = [optimizer.state_dict() for optimizer in updater.optimizers]
    for key, tensor in tensors.items():
        number, index, name = key.split("/")
        states[int(number)]["state"].setdefault(int(index), {})[name] = tensor
    for optimizer, state in zip(updater.optimizers, states, strict=True):
        optimizer.load_state_dict(state)
    updater.scaler.load_state_dict(record["scaler"])
    return record["reached"]
