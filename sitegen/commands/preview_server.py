"""Serving a site to this machine alone, and noticing when its sources change."""

import errno
import html
import io
import re
import socketserver
import sys
import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from typing import Any

from sitegen import routes
from sitegen.errors import SitegenError
from sitegen.results.discover import files_under

HOST = "127.0.0.1"
_LOOK_EVERY = 0.05  # seconds
SCRIPT_PATH, BUILD_PATH = "/.sitegen/reload.js", "/.sitegen/build"

SCRIPT = f"""(async (shown) => {{
  for (let last = shown; last === shown; ) {{
    await new Promise((resolve) => setTimeout(resolve, 200));
    if (!document.hidden) last = await fetch("{BUILD_PATH}").then((answer) => answer.text(), () => shown);
  }}
  location.reload();
}})(document.currentScript.dataset.build);
"""
BLANK_PAGE = '<!doctype html><html lang="en"><meta charset="utf-8"><title>sitegen</title><body></body></html>'

_NOTICE_STYLE = (
    "position:sticky;top:0;z-index:99;max-height:60vh;overflow:auto;margin:0;padding:1rem;"
    "background:#fff3cd;color:#222;font:0.875rem/1.5 monospace;white-space:pre-wrap;overflow-wrap:anywhere"
)

FileStates = dict[Path, tuple[int, int, int]]


def _previewed(page: str, build: str, problem: str) -> str:
    """With the last build's error, and a script that reloads the page after the next."""
    added = f'<script src="{SCRIPT_PATH}" data-build="{build}"></script>'
    if problem:
        added += f'<pre role="alert" lang="en" style="{_NOTICE_STYLE}">{html.escape(problem)}</pre>'
    page = re.sub(
        r"(Content-Security-Policy[^>]*?)script-src",
        r"\1connect-src 'self'; script-src 'self'",
        page,
        count=1,
    )
    return re.sub(r"<body\b[^>]*>", lambda body: body[0] + added, page, count=1, flags=re.IGNORECASE)


class _Handler(SimpleHTTPRequestHandler):
    server: "Server"
    # Fixed here because Windows takes these from its registry, where scripts are often plain text.
    extensions_map = {  # noqa: RUF012
        ".html": "text/html; charset=utf-8",
        ".css": "text/css; charset=utf-8",
        ".js": "text/javascript; charset=utf-8",
        ".md": "text/markdown; charset=utf-8",
        ".txt": "text/plain; charset=utf-8",
        ".svg": "image/svg+xml",
    }

    def send_head(self) -> Any:
        # A page on the web could point its own name at 127.0.0.1 and so read an unpublished report.
        if self.headers.get("Host", HOST).lower().split(":")[0] not in (HOST, "localhost"):
            return self.send_error(HTTPStatus.FORBIDDEN, f"Open the preview at {HOST} or localhost")
        del self.headers["If-Modified-Since"]  # its dates cannot tell two builds within a second apart
        if self.path == BUILD_PATH:
            return self._send(HTTPStatus.OK, ".txt", self.server.last_build[0])
        if self.path == SCRIPT_PATH:
            return self._send(HTTPStatus.OK, ".js", SCRIPT)
        state = self.server.last_build  # before the page, so that a build in between causes a reload
        status, page = self._page()
        return super().send_head() if page is None else self._send(status, ".html", _previewed(page, *state))

    def _page(self) -> tuple[HTTPStatus, str | None]:
        """None for any other file, and for a folder that is asked for without its slash."""
        site, asked = Path(self.directory), self.translate_path(self.path)
        file = Path(asked, "index.html") if asked.endswith("/") else Path(asked)
        if not site.exists():
            return HTTPStatus.SERVICE_UNAVAILABLE, BLANK_PAGE
        if file.exists():
            return HTTPStatus.OK, file.read_text("utf-8", "replace") if file.suffix == ".html" else None
        return HTTPStatus.NOT_FOUND, (site / routes.NOT_FOUND).read_text("utf-8")

    def _send(self, status: HTTPStatus, suffix: str, text: str) -> io.BytesIO:
        content = text.encode(errors="replace")
        self.send_response(status)
        self.send_header("Content-Type", self.extensions_map[suffix])
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return io.BytesIO(content)

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64
    allow_reuse_address = sys.platform != "win32"  # there it would let two servers share a port
    last_build = "", ""  # a name that no other build has, and what went wrong

    @property
    def address(self) -> str:
        return f"http://{HOST}:{self.server_address[1]}/"

    def build_ended(self, problem: str) -> None:
        self.last_build = uuid.uuid4().hex, problem

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a browser may leave in mid-download
            super().handle_error(request, client_address)


@contextmanager
def serving(folder: Path, port: int) -> Iterator[Server]:
    """Serve `folder` in the background. Port 0 takes any free one."""
    try:
        server = Server((HOST, port), partial(_Handler, directory=str(folder)))
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be used: {error.strerror}"
        raise SitegenError(
            f"port {port} {cause}.", fix="Give another with --port; --port 0 takes any free one."
        ) from error
    with server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def snapshot(paths: Sequence[Path]) -> FileStates:
    """The state of every file at or under `paths`, which need not exist."""
    state = {}
    for file in (file for path in paths for file in _files_at(path)):
        with suppress(OSError):
            facts = file.stat()
            state[file] = (facts.st_mtime_ns, facts.st_size, facts.st_ino)
    return state


def wait_for_change(paths: Sequence[Path], before: FileStates) -> None:
    """Return once `paths` differ from `before` and have come to rest.

    This looks instead of subscribing to events, which cannot be had for a path that does not exist yet
    and do not cross into a container or a network drive.
    """
    last = before
    while True:
        started = time.monotonic()
        now = snapshot(paths)
        if now != before and now == last:
            return
        last = now
        time.sleep(max(_LOOK_EVERY, 5 * (time.monotonic() - started)))


def _files_at(path: Path) -> Iterator[Path]:
    with suppress(SitegenError, OSError):  # missing or unreadable: the build will say so
        yield from (file for file in files_under(path) if not file.name.endswith("~"))
