"""Serves one review's inspector, on loopback and behind a token. `js/src/served.ts` is its page."""

import asyncio
import html
import json
import secrets
import tempfile
import threading
import webbrowser
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
from tornado import httpserver, netutil, web, websocket

from ..errors import InputError
from ..report import Review
from ..report.markup import Html, asset, document, tag
from ..widget.bridge import Bridge
from ..widget.session import Session

_LOOPBACK = "127.0.0.1"
_HEADERS = {
    # The page can run only its own script, and can reach only this server.
    "Content-Security-Policy": "default-src 'none'; script-src 'nonce-{nonce}'; connect-src "
    "'self'; style-src 'unsafe-inline'; img-src blob: data:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_STYLE = Html(":root{color-scheme:light dark}body{margin:0}")


class _Inspector:
    """One session, which every visit shares, so that a reload costs nothing."""

    def __init__(self, review: Review, title: str) -> None:
        self.title, self.token = title, secrets.token_hex(24)
        self.pages: set[websocket.WebSocketHandler] = set()
        self._loop = asyncio.get_running_loop()
        # One thread answers in order, as a kernel does, and leaves the loop free to send.
        self._worker = ThreadPoolExecutor(1)
        self._bridge = Bridge(Session(review), self._send)

    def receive(self, content: Any, buffers: list[memoryview]) -> None:
        self._worker.submit(self._bridge.receive, content, buffers)

    def close(self) -> None:
        """Lets the verdicts that have arrived be saved."""
        self._worker.shutdown()
        self._bridge.close()

    def _send(self, content: dict[str, Any], buffers: list[memoryview]) -> None:
        head = json.dumps({"content": content, "buffers": len(buffers)})
        frames: list[str | bytes] = [head, *map(bytes, buffers)]
        self._loop.call_soon_threadsafe(self._write, frames)

    def _write(self, frames: list[str | bytes]) -> None:
        for page in list(self.pages):
            with suppress(websocket.WebSocketClosedError):
                for frame in frames:
                    page.write_message(frame, binary=isinstance(frame, bytes))


class _Guarded(web.RequestHandler):
    def initialize(self, inspector: _Inspector) -> None:
        self.inspector = inspector

    def prepare(self) -> None:
        given = self.get_query_argument("token", "")
        if not secrets.compare_digest(given.encode(), self.inspector.token.encode()):
            self.set_status(403)
            self.finish("Use the whole address that outlier-widget printed, with its token.")


class _Page(_Guarded):
    def get(self) -> None:
        nonce = secrets.token_hex(16)
        for name, value in _HEADERS.items():
            self.set_header(name, value.format(nonce=nonce))
        styles = [asset("widget/static/widget.css"), _STYLE]
        script = tag("script", asset("widget/static/served.js"), nonce=nonce)
        self.write(document(self.inspector.title, styles, script))


class _Messages(_Guarded, websocket.WebSocketHandler):
    def open(self, *_: str, **__: str) -> None:
        self.inspector.pages.add(self)

    def on_close(self) -> None:
        self.inspector.pages.discard(self)

    def on_message(self, message: str | bytes) -> None:
        if isinstance(message, str):
            self._head = json.loads(message)
            self._buffers: list[memoryview] = []
        else:
            self._buffers.append(memoryview(message))
        if len(self._buffers) == self._head["buffers"]:
            self.inspector.receive(self._head["content"], self._buffers)


def _open_browser(url: str, page: Path) -> None:
    """Go through a private file, because other users can read a browser's command line."""
    page.write_text(f'<meta http-equiv="refresh" content="0;url={html.escape(url)}">')
    threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()


async def _serve(review: Review, title: str, port: int | None, *, browser: bool) -> None:
    try:
        sockets = netutil.bind_sockets(port or 0, _LOOPBACK)
    except OSError as error:
        raise InputError(f"Cannot serve on port {port}. Choose another with --port.") from error
    inspector = _Inspector(review, title)
    given = {"inspector": inspector}
    routes: list[Any] = [("/", _Page, given), ("/messages", _Messages, given)]
    # Tornado's own log would print the token with each address.
    httpserver.HTTPServer(web.Application(routes, log_function=lambda _: None)).add_sockets(sockets)
    url = f"http://{_LOOPBACK}:{sockets[0].getsockname()[1]}/?token={inspector.token}"
    click.echo(f"The inspector is at {url}\nPress Ctrl+C to stop it.")
    with tempfile.TemporaryDirectory(prefix="outlier-widget-") as folder:
        if browser:
            _open_browser(url, Path(folder, "open.html"))
        try:
            await asyncio.Event().wait()
        finally:
            inspector.close()


def serve(review: Review, title: str, port: int | None, *, browser: bool) -> None:
    """Serve until interrupted."""
    with suppress(KeyboardInterrupt):
        asyncio.run(_serve(review, title, port, browser=browser))
