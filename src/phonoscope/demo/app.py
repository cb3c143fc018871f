"""The server: Gradio's, under a page of the browser's own controls.

Gradio's page reloads when the connection drops, and its widgets refuse formats that we read.
"""

import asyncio
import mimetypes
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import gradio as gr
from fastapi import HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import UploadFile
from starlette.requests import ClientDisconnect

from phonoscope.demo import limits, views
from phonoscope.demo.home import PAGE, home_page
from phonoscope.demo.listening import Choices, listen
from phonoscope.demo.live import LiveSessions
from phonoscope.demo.messages import for_visitors
from phonoscope.demo.speaking import describe_voices, speak
from phonoscope.errors import PhonoscopeError
from phonoscope.examples import WORD
from phonoscope.loading import load_pipeline, load_recognizer

_OWN_CONTENT_ONLY = {
    "Content-Security-Policy": "default-src 'self' data: blob:; script-src 'self' blob:; "
    "style-src 'self' 'unsafe-inline'"
}
_FORM_BYTES = 10**5  # beside the recording


def launch(
    model: str | None = None,
    voice_model: str | None = None,
    *,
    host: str = "127.0.0.1",
    port: int | None = None,
) -> gr.Blocks:
    """Start serving in a thread. Call `block_thread()` or `close()` on the result."""
    recognizer = load_recognizer(model)
    speaker = load_pipeline("text-to-speech", voice_model)
    _warm_up(recognizer)
    server = _server(recognizer, speaker, describe_voices(speaker, every=voice_model is not None))
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"  # a Server has no argument for it
    try:
        server.launch(
            server_name=host,
            server_port=port,
            share=False,
            max_file_size=1,  # Gradio's own route for uploads would store them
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
    return server.get_blocks()


def _warm_up(recognizer: Any) -> None:
    """The searches are compiled on first use, which no visitor should wait for."""
    for task in ("transcribe", "align", "assess"):
        with suppress(PhonoscopeError):  # not every model does every task
            listen(recognizer, Path(WORD).read_bytes(), "word.wav", Choices(task, "", "h ə l oʊ"))


def _server(recognizer: Any, speaker: Any, voices: dict[str, str]) -> gr.Server:
    server = gr.Server(openapi_url=None, docs_url=None, redoc_url=None)
    server.add_exception_handler(ClientDisconnect, lambda *_: Response(status_code=204))
    mimetypes.add_type("text/javascript", ".js")  # Windows may call it plain text
    server.mount("/page", StaticFiles(directory=PAGE))
    server.mount("/examples", StaticFiles(directory=Path(WORD).parent))
    page, sessions, turn = home_page(voices), LiveSessions(recognizer), asyncio.Lock()

    async def answer(request: Request, work: Callable[[], dict[str, Any]]) -> Response:
        async with turn:
            if await request.is_disconnected():  # the visitor has since asked for something else
                return Response(status_code=204)
            try:
                return JSONResponse(await run_in_threadpool(work))
            except PhonoscopeError as error:
                return JSONResponse({"problem": for_visitors(error)})

    @server.get("/")
    def home() -> Response:
        return HTMLResponse(page, headers=_OWN_CONTENT_ONLY)

    @server.post("/listen")
    async def listen_to_upload(request: Request) -> Response:
        async with _within_limit(request).form(max_files=1) as form:
            if not isinstance(upload := form.get("recording"), UploadFile):
                raise HTTPException(422, "A recording is needed.")
            data, name = await upload.read(), upload.filename or "recording"
        return await answer(
            request, lambda: {"html": listen(recognizer, data, name, Choices.from_form(form))}
        )

    @server.post("/speak")
    async def speak_text(request: Request) -> Response:
        form = await _within_limit(request).form(max_files=0)
        text, voice = str(form.get("text", "")), str(form.get("voice", ""))
        return await answer(request, lambda: {"html": views.player(speak(speaker, text, voice))})

    @server.post("/live/{key}")
    async def hear(request: Request, key: str, rate: int, offset: int, language: str) -> Response:
        data = await _within_limit(request).body()
        return await answer(request, lambda: sessions.feed(key, data, offset, rate, language))

    @server.delete("/live/{key}")
    async def forget(key: str) -> None:
        async with turn:
            sessions.forget(key)

    return server


def _within_limit(request: Request) -> Request:
    if "content-length" not in request.headers:
        raise HTTPException(411)
    if int(request.headers["content-length"]) > limits.MEGABYTES * 10**6 + _FORM_BYTES:
        raise HTTPException(413)
    return request
