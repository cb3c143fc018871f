"""Whole processes, on machines with no network and nothing writable."""

import os
import subprocess
import sys

import pytest

import phonoscope
from phonoscope.examples import WORD

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's namespaces")

TRANSCRIBE = f"""
from phonoscope_cli.main import run
try:
    run(["transcribe", {str(WORD)!r}])
except SystemExit as stopped:
    assert not stopped.code
"""
PIPELINE = f"""
import phonoscope
from transformers import pipeline
print(pipeline("phone-recognition")({str(WORD)!r})["text"])
"""
# Telemetry is sent some seconds after the first result. With no route, each try is counted.
COUNT_TRIES = """
import time
time.sleep(12)
names, counts = [line.split() for line in open("/proc/net/snmp")][:2]
print(counts[names.index("OutNoRoutes")])
"""


def run(code, home, *wrapper):
    if wrapper and subprocess.run([*wrapper, "true"], capture_output=True).returncode:
        pytest.skip("this user may not make such a namespace")
    plain = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    command = [*wrapper, sys.executable, "-c", code]
    done = subprocess.run(command, env=plain | {"HOME": str(home)}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def test_nothing_is_sent_stored_or_logged(tmp_path):
    done = run(PIPELINE + TRANSCRIBE + COUNT_TRIES, tmp_path, "unshare", "-rn")
    assert done.stdout.split()[-1] == "0"
    assert done.stderr == ""
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


def test_transcribing_imports_neither_torch_nor_transformers(tmp_path):
    heavy = "import sys; print({'torch', 'transformers'} & set(sys.modules))"
    assert run(TRANSCRIBE + heavy, tmp_path).stdout.splitlines()[-1] == "set()"


def test_a_read_only_installation_and_home_work(tmp_path):
    freeze = (
        f"for d in {phonoscope.__path__[0]} {tmp_path}; do mount -o bind,ro $d $d || exit; done"
    )
    wrapper = "unshare", "-rm", "sh", "-c", f'{freeze}; exec "$@"', "sh"
    assert "score" in run(TRANSCRIBE, tmp_path, *wrapper).stdout
