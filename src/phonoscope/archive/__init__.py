"""Whole folders of recordings: resumable, shared among processes, and unharmed by bad files."""

from phonoscope.archive.destination import Destination
from phonoscope.archive.jobs import Job, are_in_spelling, find_jobs
from phonoscope.archive.report import Report
from phonoscope.archive.run import Task, prepare, process
from phonoscope.archive.workers import Workers

__all__ = [
    "Destination",
    "Job",
    "Report",
    "Task",
    "Workers",
    "are_in_spelling",
    "find_jobs",
    "prepare",
    "process",
]
