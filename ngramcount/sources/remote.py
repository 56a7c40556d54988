"""Streams http(s) URLs: ahead of the parser, with time-outs, retries and resumption."""

import base64
import contextlib
import hashlib
import http.client
import queue
import re
import threading
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from ngramcount.sources.streams import CHUNK_BYTES, ChunkStream, Unreadable

_CHUNKS_AHEAD = 32
_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 120.0
_HEARTBEAT_SECONDS = 0.2
_RETRIES_OF_A_LOOK_UP = 2

_HOST_AND_PORT = re.compile(r"(\[[^\]]*\]|[^:]*)(:[0-9]+)?")


class Patience(NamedTuple):
    timeout: float = 30.0  # seconds of silence
    retries: int = 5  # in a row, without a new byte


class _Passing(Exception):
    """A failure that may not happen again."""

    def __init__(self, reason: str, pause: float = 0.0) -> None:
        super().__init__(reason)
        self.pause = pause


_PASSING = (_Passing, OSError, http.client.HTTPException)


def is_url(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def without_credentials(url: str) -> str:
    """The URL without its user and password, and with a digest for a query, which may be a key."""
    scheme, separator, rest = url.partition("://")
    authority = re.split(r"[/?#]", rest, maxsplit=1)[0]
    # Where that is no host, it ended at a character that the password should have escaped.
    is_whole = _HOST_AND_PORT.fullmatch(authority.rpartition("@")[2])
    rest = rest[(authority if is_whole else rest).rfind("@") + 1 :]
    address, _, query = rest.partition("#")[0].partition("?")
    digest = query and f"?{hashlib.sha256(query.encode(errors='replace')).hexdigest()[:8]}"
    return f"{scheme}{separator}{address}{digest}"


class Download(ChunkStream):
    """The body of a URL, or only its first `length` bytes.

    While the server is silent, `on_read` is called with 0, so that it can raise to give up.
    """

    def __init__(
        self,
        url: str,
        patience: Patience,
        on_read: Callable[[int], None] = lambda _: None,
        length: int | None = None,
    ) -> None:
        super().__init__(self._receive())
        self.stamp = ""  # changes when the file does, if the server can tell
        self.size = 0  # of the whole file, if the server says
        self._url = url
        self._on_read = on_read
        self._patience = patience
        self._length = length
        self._position = 0
        self._abandoned = threading.Event()
        self._arrivals: queue.Queue[bytes | Exception | None] = queue.Queue(_CHUNKS_AHEAD)
        threading.Thread(target=self._fetch, daemon=True).start()
        try:
            self._next_arrival()  # the first is empty, and says that the headers are in
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._abandoned.set()
        with contextlib.suppress(queue.Empty):
            while True:
                self._arrivals.get_nowait()
        super().close()

    def _receive(self) -> Iterator[bytes]:
        while (arrival := self._next_arrival()) is not None:
            self._on_read(len(arrival))
            yield arrival

    def _next_arrival(self) -> bytes | None:
        while not self._abandoned.is_set():
            try:
                arrival = self._arrivals.get(timeout=_HEARTBEAT_SECONDS)
            except queue.Empty:
                self._on_read(0)
                continue
            if isinstance(arrival, Exception):
                raise arrival
            if not self._abandoned.is_set():
                return arrival
        raise Unreadable("the download was abandoned")

    def _fetch(self) -> None:
        failures = 0
        while not self._abandoned.is_set():
            started_at = self._position
            try:
                self._attempt()
                return self._arrivals.put(None)
            except _PASSING as problem:
                failures = 1 if self._position > started_at else failures + 1
                if failures > self._patience.retries:
                    tries = f"{failures} {'try' if failures == 1 else 'tries'}"
                    return self._arrivals.put(Unreadable(f"{_describe(problem)}, in {tries}"))
                pause = max(_FIRST_PAUSE * 2 ** (failures - 1), getattr(problem, "pause", 0.0))
                self._abandoned.wait(min(pause, _LONGEST_PAUSE))
            except Exception as problem:
                return self._arrivals.put(problem)
        return None

    def _attempt(self) -> None:
        span = f"{self._position}-{self._length - 1 if self._length else ''}"
        with _request(self._url, self._patience, span=None if span == "0-" else span) as response:
            stamp, size = _identify(response)
            resumed = re.match(r"bytes (\d+)-", response.headers["Content-Range"] or "")
            at = int(resumed[1]) if resumed and response.status == 206 else 0
            if not self._position:
                self.stamp, self.size = stamp, size
                self._arrivals.put(b"")
            elif stamp != self.stamp or (size and self.size and size != self.size):
                raise Unreadable("the file changed on the server during the download")
            if at > self._position:
                raise Unreadable("the server resumed the download at the wrong place")
            wanted = self._length or float("inf")
            while self._position < wanted and not self._abandoned.is_set():
                chunk = response.read1(CHUNK_BYTES)
                if not chunk:
                    if self._position < self.size:
                        raise _Passing("the download broke off")
                    return
                # A server that ignores Range sends again what has already arrived.
                fresh = chunk[self._position - at :]
                at += len(chunk)
                if fresh:
                    self._position = at
                    self._arrivals.put(fresh)


def look_up(url: str, patience: Patience) -> tuple[str, int]:
    """The file's stamp and size, as far as the server tells them without sending it."""
    with contextlib.suppress(Unreadable, *_PASSING), _request(url, patience, "HEAD") as response:
        return _identify(response)
    # The server may be busy, or refuse HEAD as signed URLs do. Giving up costs a whole download.
    brief = patience._replace(retries=min(patience.retries, _RETRIES_OF_A_LOOK_UP))
    with contextlib.suppress(Unreadable), Download(url, brief, length=1) as download:
        return download.stamp, download.size
    return "", 0


def _identify(response: http.client.HTTPResponse) -> tuple[str, int]:
    headers = response.headers
    size = (headers["Content-Range"] or headers["Content-Length"] or "").rpartition("/")[2]
    return headers["ETag"] or headers["Last-Modified"] or "", int(size) if size.isdecimal() else 0


def _request(
    url: str, patience: Patience, method: str = "GET", span: str | None = None
) -> http.client.HTTPResponse:
    try:
        parts = urlsplit(url)
        address = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
        request = urllib.request.Request(address, method=method)
        if parts.username is not None:
            pair = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
            basic = base64.b64encode(pair.encode()).decode()
            # A redirect must not carry the password to another host.
            request.add_unredirected_header("Authorization", f"Basic {basic}")
        if span:
            request.add_header("Range", f"bytes={span}")
        response: http.client.HTTPResponse = urllib.request.urlopen(
            request, timeout=patience.timeout
        )
        return response
    except urllib.error.HTTPError as refusal:
        refusal.close()
        meaning = http.client.responses.get(refusal.code, "")
        answer = f"the server answered {refusal.code} {meaning}".rstrip()
        if refusal.code not in (408, 429) and refusal.code < 500:
            raise Unreadable(answer) from None
        pause = refusal.headers["Retry-After"] or ""
        raise _Passing(answer, int(pause) if pause.isdecimal() else 0) from None
    except ValueError, http.client.InvalidURL:
        raise Unreadable("this is not a valid URL; percent-encode unusual characters") from None


def _describe(problem: Exception) -> str:
    """Never the text of an HTTP library's error, which may quote the URL."""
    cause = problem.reason if isinstance(problem, urllib.error.URLError) else problem
    if isinstance(cause, _Passing):
        return str(cause)
    if isinstance(cause, TimeoutError):
        return "the server timed out"
    return f"the connection failed ({getattr(cause, 'strerror', None) or type(cause).__name__})"
