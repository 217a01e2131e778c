"""HTTP downloads, with retries, a size limit and progress. urllib honours the proxy variables."""

import base64
import http.client
import io
import ssl
import sys
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable
from contextlib import ExitStack

import tenacity

from tfshim import __version__
from tfshim.errors import ShimError
from tfshim.libraries import rich_console, rich_progress
from tfshim.releases import certificates

ATTEMPTS = 3
TIMEOUT_SECONDS = 30
MAX_BYTES = 512 * 1024 * 1024


class NotFound(ShimError):
    pass


def fetch(url: str, progress: str = "") -> bytes:
    parts = urllib.parse.urlsplit(url)
    credentials, _, host = parts.netloc.rpartition("@")
    public = parts._replace(netloc=host, query="", fragment="").geturl()
    url = parts._replace(netloc=host).geturl()
    try:
        request = urllib.request.Request(url, headers={"User-Agent": f"tfshim/{__version__}"})
        if credentials:
            token = base64.b64encode(urllib.parse.unquote_to_bytes(credentials)).decode()
            request.add_unredirected_header("Authorization", f"Basic {token}")
        return _read(request, progress)
    except (OSError, ValueError, http.client.HTTPException) as error:
        if isinstance(error, urllib.error.HTTPError) and error.code in (403, 404):
            raise NotFound(
                f"{public} does not exist (HTTP {error.code}). Check the version."
            ) from None
        if untrusted := _untrusted(error):
            raise ShimError(
                f"cannot download {public}: its certificate is not trusted ({untrusted}). "
                + certificates.advice()
            ) from None
        cut = isinstance(error, http.client.IncompleteRead)
        reason = "the connection was cut" if cut else getattr(error, "reason", type(error).__name__)
        raise ShimError(
            f"cannot download {public}: {reason}. Check the network and the mirror setting."
        ) from None


def _untrusted(error: BaseException) -> str:
    """Why a certificate was rejected, if that is the error."""
    reason = getattr(error, "reason", None)
    return reason.verify_message if isinstance(reason, ssl.SSLCertVerificationError) else ""


def _transient(error: BaseException) -> bool:
    if isinstance(error, urllib.error.HTTPError):
        return error.code == 429 or error.code >= 500
    return isinstance(error, OSError | http.client.IncompleteRead) and not _untrusted(error)


@tenacity.retry(
    retry=tenacity.retry_if_exception(_transient),
    stop=tenacity.stop_after_attempt(ATTEMPTS),
    wait=tenacity.wait_exponential(multiplier=0.5),
    reraise=True,
)
def _read(request: urllib.request.Request, progress: str) -> bytes:
    with ExitStack() as stack:
        source = stack.enter_context(
            urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS, context=certificates.trusted())
        )
        size = int(source.headers.get("Content-Length") or 0)
        advance = _bar(stack, progress, size) if progress and sys.stderr.isatty() else None
        data = io.BytesIO()
        while max(size, data.tell()) <= MAX_BYTES and (piece := source.read(1 << 18)):
            data.write(piece)
            if advance:
                advance(len(piece))
    if max(size, data.tell()) > MAX_BYTES:
        raise ShimError("a download is over the limit of 512 MiB. Check the mirror setting.")
    if data.tell() < size:
        raise http.client.IncompleteRead(b"")
    return data.getvalue()


def _bar(stack: ExitStack, label: str, size: int) -> Callable[[int], None]:
    bar = stack.enter_context(
        rich_progress.Progress(console=rich_console.Console(stderr=True), transient=True)
    )
    task = bar.add_task(label, total=size or None)
    return lambda count: bar.advance(task, count)
