"""A release is trusted when a trusted key signed its checksums, and it matches them."""

import hashlib
import io
import zipfile
import zlib
from contextlib import suppress
from pathlib import PureWindowsPath

from pysequoia import Cert, Sig, verify

from tfshim.errors import ShimError

MAX_BINARY_BYTES = 1024**3


def keys(data: bytes, fingerprint: str = "") -> list[Cert]:
    """Every block in a key file, or those with this fingerprint. A renewed key has several."""
    try:
        found = Cert.split_bytes(data)
    except RuntimeError:
        return []
    return [cert for cert in found if fingerprint in ("", cert.fingerprint.lower())]


def is_signed(checksums: bytes, signature: bytes, trusted: list[Cert]) -> bool:
    # One at a time: an old signature holds only under the block that was current then.
    for cert in trusted:
        with suppress(RuntimeError):
            checked = verify(
                checksums, lambda _, cert=cert: [cert], signature=Sig.from_bytes(signature)
            )
            if checked.valid_sigs:
                return True
    return False


def binary_in(archive: bytes, archive_name: str, checksums: bytes, program: str) -> bytes:
    line = [hashlib.sha256(archive).hexdigest().encode(), archive_name.encode()]
    if line not in (row.split() for row in checksums.splitlines()):
        raise _untrusted(f"{archive_name} does not match its signed checksum")
    try:
        with zipfile.ZipFile(io.BytesIO(archive)) as opened:
            for path in map(PureWindowsPath, opened.namelist()):  # either kind of slash
                if path.anchor or ".." in path.parts:
                    raise _untrusted(f"{archive_name} has paths that leave its directory")
            if opened.getinfo(program).file_size > MAX_BINARY_BYTES:
                raise _untrusted(f"{archive_name} unpacks to more than 1 GiB")
            return opened.read(program)
    except (zipfile.BadZipFile, zlib.error, KeyError):
        raise _untrusted(f"{archive_name} holds no readable {program}") from None


def _untrusted(reason: str) -> ShimError:
    return ShimError(f"{reason}, so nothing was installed. Check the mirror setting.")
