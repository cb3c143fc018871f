"""The page's controls, and the server's settings."""

from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr

from phonoscope.demo import actions
from phonoscope.demo.actions import MAX_CHARACTERS, MAX_MEGABYTES, MAX_SECONDS, MODES
from phonoscope.errors import PhonoscopeError
from phonoscope.examples import SENTENCE, WORD
from phonoscope.files import read_text
from phonoscope.loading import load_pipeline

_FOLDER = Path(__file__).parent
_UPLOAD_LIFETIME_SECONDS = 3600
_LANGUAGES = {
    "Any": "",
    "Czech": "ces",
    "English": "eng",
    "French": "fra",
    "German": "deu",
    "Hindi": "hin",
    "Japanese": "jpn",
    "Mandarin Chinese": "cmn",
    "Spanish": "spa",
    "Turkish": "tur",
}
_INTRODUCTION = """# Phonoscope
Timed IPA phones from speech in any language, and speech from text.
"""


def launch(
    model: str | None = None,
    voice_model: str | None = None,
    *,
    host: str = "127.0.0.1",
    port: int | None = None,
) -> gr.Blocks:
    """Start serving in a thread. Call `block_thread()` or `close()` on the result."""
    recognizer = load_pipeline("phone-recognition", model)
    speaker = load_pipeline("text-to-speech", voice_model)
    actions.listen(recognizer, WORD, MODES[0], "", "")  # so that the first visitor waits no longer
    with gr.Blocks(
        title="Phonoscope", analytics_enabled=False, delete_cache=(600, _UPLOAD_LIFETIME_SECONDS)
    ) as app:
        gr.Markdown(_INTRODUCTION)
        with gr.Tab("Listen"):
            _listening_tab(recognizer)
        with gr.Tab("Speak"):
            _speaking_tab(speaker)
    try:
        app.queue(max_size=32).launch(
            server_name=host,
            server_port=port,
            share=False,
            max_file_size=f"{MAX_MEGABYTES}mb",
            theme=gr.themes.Default(
                primary_hue="sky", font=["system-ui"], font_mono=["monospace"]
            ).set(body_text_color_subdued="*neutral_600"),
            css_paths=_FOLDER / "page.css",
            footer_links=[],
            run_history=False,
            enable_monitoring=False,
            ssr_mode=False,
            prevent_thread_lock=True,
            quiet=True,
        )
    except OSError as error:
        raise PhonoscopeError(
            f"Cannot listen on {host}, port {port or 'any'}. Choose another --port or --host."
        ) from error
    return app


def _listening_tab(recognizer: Any) -> None:
    with gr.Row():
        with gr.Column():
            audio = gr.Audio(
                label=f"Recording: up to {MAX_SECONDS} s and {MAX_MEGABYTES} MB",
                sources=["upload", "microphone"],
                type="filepath",
                buttons=[],
                elem_id="recording",
            )
        with gr.Column():
            mode = gr.Radio(MODES, value=MODES[0], label="Task")
            language = gr.Dropdown(
                list(_LANGUAGES.items()),
                value="",
                label="Language",
                info="Chooses its phones, or reads its spelling. Or type a name or an ISO code.",
                allow_custom_value=True,
            )
            phones = gr.Textbox(
                label="What is said",
                info="Ordinary spelling (to align), or IPA with spaces between its phones.",
                placeholder="h ə l oʊ",
                visible=False,
            )
            button = gr.Button("Show phones", variant="primary")
    controls = [audio, mode, language, phones]
    transcript = read_text(Path(SENTENCE).with_suffix(".txt")).strip()
    examples = gr.Examples(
        [
            [SENTENCE, "Transcribe", "", ""],
            [WORD, "Transcribe", "", ""],
            [SENTENCE, "Align", "", "She sells fresh fish on the beach."],
            [SENTENCE, "Assess", "", transcript.replace("ʃ i | s", "s i | ʃ")],
        ],
        controls,
        example_labels=["A sentence", "A word", "Align a sentence", "Assess “see shells…”"],
        label="Examples, in a synthetic voice",
        cache_examples=False,
    )
    result = gr.HTML(js_on_load=read_text(_FOLDER / "player.js"), elem_id="result", min_height=40)
    listen = {
        "fn": partial(actions.listen, recognizer),
        "inputs": controls,
        "outputs": result,
        "concurrency_id": "listen",
        "show_progress": "minimal",
    }
    arrivals = [audio.upload, audio.stop_recording]
    gr.on([button.click, phones.submit, *arrivals], api_name="listen", **listen)
    audio.clear(lambda: "", outputs=result, api_visibility="private")
    mode.change(_show_transcript, mode, phones, api_visibility="private", queue=False)
    examples.load_input_event.then(api_visibility="private", **listen)


def _show_transcript(mode: str) -> dict[str, Any]:
    return gr.update(visible=mode != "Transcribe")


def _speaking_tab(speaker: Any) -> None:
    voices = list(speaker.model.config.voices)
    with gr.Row():
        text = gr.Textbox(label=f"Text: up to {MAX_CHARACTERS} characters", scale=3)
        voice = gr.Dropdown(voices, value=voices[0], label="Voice", scale=1)
    button = gr.Button("Say it", variant="primary")
    result = gr.HTML(elem_id="speech", min_height=40)
    gr.on(
        [button.click, text.submit],
        partial(actions.speak, speaker),
        [text, voice],
        result,
        api_name="speak",
        show_progress="minimal",
    )
    gr.Examples(
        ["She sells fresh fish on the beach.", "The train leaves at 9 in the morning."],
        text,
        cache_examples=False,
    )
