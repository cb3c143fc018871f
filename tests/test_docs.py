"""Runs every `python` and `bash` block of the manual, page by page, in the `workspace` folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main

from phonoscope_cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)

pytestmark = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def test_the_examples_run(page, workspace):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    namespace = {"__name__": "__main__"}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        elif language == "bash":
            done = subprocess.run(
                ["bash", "-euo", "pipefail", "-c", code],
                env=os.environ | {"PATH": path},
                capture_output=True,
                encoding="utf-8",
            )
            assert done.returncode == 0, f"{code}\n{done.stderr}"
            assert "nanobind" not in done.stderr, code
        else:
            assert language in ("text", "console", "json"), f"this block is never run:\n{code}"


def test_commands_that_cannot_run_here_name_real_options(page):
    text = "\n".join(code for _, code in BLOCK.findall(page.read_text("utf-8")))
    for line in re.findall(r"^(?:\$ )?phonoscope (.*)", text.replace("\\\n", " "), re.MULTILINE):
        command, words = typer.main.get_command(app), line.partition(" #")[0].split()
        while hasattr(command, "commands") and not words[0].startswith("-"):
            command = command.commands[words.pop(0)]
        known = {name for option in command.params for name in option.opts + option.secondary_opts}
        assert {word for word in words if word.startswith("--")} <= known | {"--help"}, line


def test_the_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
