"""Sharing recordings among the processes that `accelerate launch` or `torchrun` started."""

import os
from collections.abc import Sequence
from datetime import timedelta

from phonoscope.archive.jobs import Job
from phonoscope.archive.report import Report

# One process may get far more to do than another, which then waits.
_PATIENCE = timedelta(days=14)
_SIZE_VARIABLES = ("WORLD_SIZE", "PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE")


class Workers:
    def __init__(self) -> None:
        self._state = None
        if any(os.environ.get(name, "1") != "1" for name in _SIZE_VARIABLES):
            import torch
            from accelerate import PartialState

            self._state = PartialState(cpu=not torch.accelerator.is_available(), timeout=_PATIENCE)

    @property
    def is_main(self) -> bool:
        return self._state is None or self._state.is_main_process

    @property
    def device(self) -> str | None:
        """This process's own device, or None when it is alone and free to choose."""
        return str(self._state.device) if self._state else None

    def share(self, jobs: Sequence[Job]) -> list[Job]:
        """This process's part, dealt by size. Deal all jobs, not those that seem to be missing."""
        if self._state is None:
            return list(jobs)
        by_size = sorted(jobs, key=_size, reverse=True)
        mine = set(by_size[self._state.process_index :: self._state.num_processes])
        return [job for job in jobs if job in mine]

    def finish(self, report: Report) -> Report:
        """Wait for the others and add up. The launcher stops all once one exits with an error."""
        if self._state is None:
            return report
        from accelerate.utils import gather_object

        total = Report(report.doubts_kept)
        for part in gather_object([report]):
            total.merge(part)
        self._state.destroy_process_group()
        return total


def _size(job: Job) -> int:
    try:
        return job.audio.stat().st_size
    except OSError:  # reported when it is opened
        return 0
