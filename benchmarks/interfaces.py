"""Time and memory of each listening feature through the command line, Python and the demo.

    python benchmarks/interfaces.py DATA [--only start-up,long,commands,python,demo]

DATA holds `timit/train` and `voxangeles/train`. Needs Linux, the dev extra, and for the demo
`chromium` on PATH. Times are wall-clock, so run it on an idle machine.
"""

import argparse
import itertools
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile
import soxr
import torch
from transformers import pipeline

import phonoscope
from phonoscope.audio import SAMPLE_RATE, find_audio, load_audio, open_audio
from phonoscope.examples import SENTENCE, WORD
from phonoscope.metrics import boundary_scores, phone_scores
from phonoscope.recognition.clock import FRAME_SAMPLES

COMMAND = [sys.executable, "-m", "phonoscope_cli"]
# A child starts with its parent's peak memory, so a small process must stand between.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
SHORT_FILES = 1000


def run(*command):
    """Seconds and peak megabytes."""
    done = subprocess.run(
        [sys.executable, "-c", MEASURE, *map(str, command)], capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stderr)
    return tuple(map(float, done.stdout.split()))


def timed(function, repeats=1):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def row(what, seconds, note=""):
    shown = f"{seconds:.2f} s" if seconds >= 0.1 else f"{1000 * seconds:.1f} ms"
    print(f"| {what} | {shown} | {note} |", flush=True)


def pace(audio_seconds, seconds):
    return f"{audio_seconds / seconds:,.0f} times real time"


def phones_of(recording):
    return Path(recording).with_suffix(".txt").read_text("utf-8")


def write_long(path, data, seconds):
    """Join labelled sentences into 44.1 kHz stereo, with their phones in a `.txt`."""
    sentences = [
        (soxr.resample(load_audio(row["audio"]), SAMPLE_RATE, 44_100), row["chunks"])
        for row in phonoscope.load_timit(data / "timit/train")
    ]
    lines = []
    with soundfile.SoundFile(path, "w", 44_100, 2, "PCM_16") as sound:
        for samples, chunks in itertools.cycle(sentences):
            if sound.frames >= seconds * 44_100:
                break
            sound.write(np.stack([samples, samples / 2], axis=1))
            lines.append(" ".join(chunk["text"] for chunk in chunks))
    path.with_suffix(".txt").write_text("\n".join(lines), "utf-8")
    return path


def short_files(data):
    paths = find_audio(data / "voxangeles/train")[:SHORT_FILES]
    return paths, sum(open_audio(path).duration for path in paths)


def start_up(data, scratch):
    commands = {
        "`from transformers import pipeline`": [
            sys.executable,
            "-c",
            "from transformers import pipeline",
        ],
        "`phonoscope --help`": [*COMMAND, "--help"],
        "`transcribe`, one sentence": [*COMMAND, "transcribe", SENTENCE],
    }
    rounds = [[run(*command)[0] for command in commands.values()] for _ in range(3)]
    medians = np.median(rounds, axis=0)
    for name, seconds in zip(commands, medians, strict=True):
        row(name, seconds, f"{seconds / medians[0]:.2f} times the import")


def long(data, scratch):
    output = ["--output", scratch / "long", "--overwrite"]
    short_time, short_peak = run(
        *COMMAND, "transcribe", write_long(scratch / "six.wav", data, 360), *output
    )
    row("`transcribe`, six minutes of 44.1 kHz stereo", short_time, f"peak {short_peak:.0f} MB")
    hour = write_long(scratch / "hour.wav", data, 3600)
    seconds, peak = run(*COMMAND, "transcribe", hour, *output)
    memory = f"peak {peak:.0f} MB, {peak - short_peak:.0f} more"
    row("`transcribe`, one hour of it", seconds, f"{pace(3600, seconds)}; {memory}")
    align_time, align_peak = run(*COMMAND, "align", hour, *output)
    ratios = (
        f"{align_time / seconds:.2f} times that time, {align_peak / peak:.2f} times that memory"
    )
    row("`align`, the same hour", align_time, f"{ratios}")


def commands(data, scratch):
    paths, duration = short_files(data)
    folder = [*paths, "--output", scratch / "short"]
    seconds, _ = run(*COMMAND, "transcribe", *folder)
    row(f"`transcribe`, {len(paths):,} words to TextGrids", seconds, pace(duration, seconds))
    corpus = data / "timit/train"
    for name, arguments in {
        "The same again, with nothing left to do": ["transcribe", *folder],
        "`transcribe`, one word": ["transcribe", WORD],
        "`transcribe --plot`, one sentence": ["transcribe", SENTENCE, "--plot", "-o", scratch],
        "`align`, one sentence": ["align", SENTENCE],
        "`assess`, one sentence": ["assess", SENTENCE, "--phones", phones_of(SENTENCE)],
        "`evaluate`, 80 sentences": ["evaluate", corpus],
        "`fit --from default --steps 10`, 80 sentences": [
            *("fit", corpus, "--from", "default", "--steps", 10, "--output", scratch / "model")
        ],
    }.items():
        seconds, peak = run(*COMMAND, *arguments)
        row(name, seconds, f"peak {peak:.0f} MB")


def python(data, scratch):
    pipe = pipeline("phone-recognition")
    phones = phones_of(SENTENCE)
    for name, call in {
        "one word": lambda: pipe(WORD),
        "one sentence": lambda: pipe(SENTENCE),
        "aligning it": lambda: pipe(SENTENCE, phones=phones),
        "assessing it": lambda: pipe.assess(SENTENCE, phones),
    }.items():
        row(f"Pipeline, {name}", timed(call, repeats=15))
    paths, duration = short_files(data)
    results = []
    seconds = timed(lambda: results.extend(pipe(paths)))
    row(f"Pipeline, {len(paths):,} words", seconds, pace(duration, seconds))

    hour = scratch / "hour.wav"
    hour = hour if hour.exists() else write_long(hour, data, 3600)
    whole = timed(lambda: pipe(hour))
    row("Pipeline, one hour of 44.1 kHz stereo", whole, pace(3600, whole))
    seconds = timed(lambda: sum(1 for _ in open_audio(hour).blocks()))
    row("Reading and resampling that hour alone", seconds, pace(3600, seconds))
    window = pipe.recognizer.inference.frames * FRAME_SAMPLES
    batch = torch.from_numpy(np.resize(next(open_audio(hour).blocks()), (4, window)))
    with torch.inference_mode():
        seconds = timed(lambda: pipe.model.backbone(batch, torch.full((4,), window)), repeats=9)
    alone = seconds * 3600 * SAMPLE_RATE / batch.numel()
    note = f"{pace(3600, alone)}; the whole pipeline takes {whole / alone:.2f} times as long"
    row("The backbone alone in float32, scaled to an hour", alone, note)

    for loader, name in [("load_textgrids", "voxangeles/train"), ("load_timit", "timit/train")]:
        load = getattr(phonoscope, loader)
        count = len(load(data / name))
        row(f"`{loader}`, {count:,} recordings", timed(lambda: load(data / name)))  # noqa: B023
    chunks = [result["chunks"] for result in results] * 10
    others = chunks[1:] + chunks[:1]
    seconds = timed(lambda: (boundary_scores(chunks, others), phone_scores(chunks, others)))
    row(f"R-value and PFER, {len(chunks):,} words", seconds)


def demo(data, scratch):
    from playwright.sync_api import sync_playwright

    from phonoscope.demo import launch

    speech = np.concatenate([load_audio(path) for path in find_audio(data / "timit/train")[:30]])
    clips = np.resize(speech, (6, 10 * SAMPLE_RATE))
    app = launch()
    times = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS
        )
        page = browser.new_page()
        page.route(lambda url: not url.startswith(app.local_url), lambda route: route.abort())
        page.goto(app.local_url)
        for number, clip in enumerate(clips):
            path = scratch / f"visit{number}.wav"
            soundfile.write(path, soxr.resample(clip, SAMPLE_RATE, 44_100), 44_100)
            page.wait_for_timeout(500)
            start = time.perf_counter()
            page.locator("#recording input[type=file]").set_input_files(path)
            page.wait_for_selector("#result .spectrogram")
            times.append(time.perf_counter() - start)
            page.get_by_label("From").fill("0")  # any change withdraws the result
            page.wait_for_selector("#result .spectrogram", state="detached")
    app.close()
    note = f"median of {len(times) - 1}, slowest {max(times[1:]):.2f} s"
    row("Demo, from choosing ten seconds to their picture", statistics.median(times[1:]), note)


PARTS = {"start-up": start_up, "long": long, "commands": commands, "python": python, "demo": demo}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", default=",".join(PARTS))
    arguments = parser.parse_args()
    parts = [PARTS[name] for name in arguments.only.split(",")]
    run(*COMMAND, "align", WORD)  # fills the caches
    print("| What | Time | |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for part in parts:
            part(arguments.data, Path(scratch))


if __name__ == "__main__":
    main()
