"""Download a release, verify it, and publish it whole or not at all."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from filelock import FileLock
from pysequoia import Cert

from tfshim import files, notes
from tfshim.binary import PRODUCT_NAMES
from tfshim.errors import ShimError
from tfshim.releases import installed, pins, search, verify
from tfshim.releases.fetch import NotFound, fetch
from tfshim.releases.sources import SOURCES, Source, archive_name
from tfshim.settings import Settings, personal


def _mirror() -> str:
    return personal().mirror.rstrip("/")  # read afresh: it may hold a password, so is not cached


def _those_that_exist(urls: list[str]) -> Iterator[bytes]:
    for url in urls:
        with suppress(NotFound):
            yield fetch(url)


def published(name: str) -> list[str]:
    source, mirror = SOURCES[name], _mirror()
    urls = [f"{mirror}/{path}" for path in source.listings] if mirror else [source.official_listing]
    for listing in _those_that_exist(urls):
        return list(
            set(
                re.findall(
                    rf"""(?<=["/])({pins.EXACT})(?=["/])""", listing.decode(errors="replace")
                )
            )
        )
    raise ShimError("the mirror has no list of releases. Name an exact version.")


def install(name: str, version: str, settings: Settings) -> str:
    assert re.fullmatch(pins.EXACT, version)
    folder = installed.own_folder(name, settings)
    path = os.path.join(folder, version, program := search.program_name(name))
    try:
        os.makedirs(folder, exist_ok=True)
        with FileLock(os.path.join(folder, f".{version}.lock")):
            if not search.is_program(path):  # else another process has just done it
                notes.say(f"downloading {PRODUCT_NAMES[name]} {version}")
                content = _verified(name, version, program, settings)
                os.makedirs(os.path.dirname(path), exist_ok=True)
                files.publish(path, content, mode=0o755)
    except OSError as error:
        raise ShimError(
            f"cannot install into {folder}: {error.strerror}. Set TFSHIM_HOME to a writable place."
        ) from None
    return path


def _verified(name: str, version: str, program: str, settings: Settings) -> bytes:
    source, mirror = SOURCES[name], _mirror()
    base = f"{mirror or source.site}/{source.folder.format(version=version)}"
    checksums = fetch(url := f"{base}/{name}_{version}_SHA256SUMS")
    trusted = _trusted_keys(source, mirror, settings)
    signatures = _those_that_exist([url + ending for ending in source.signatures])
    if not any(verify.is_signed(checksums, signature, trusted) for signature in signatures):
        signer = settings.signing_key or f"the key {source.fingerprint.upper()}"
        raise ShimError(
            f"the checksums of {version} have no valid signature by {signer}, so nothing was "
            "installed. Check the mirror and signing_key settings."
        )
    archive = archive_name(name, version)
    return verify.binary_in(fetch(f"{base}/{archive}", archive), archive, checksums, program)


def _trusted_keys(source: Source, mirror: str, settings: Settings) -> list[Cert]:
    """The user's own key file, or the publisher's key. That counts only by its fingerprint."""
    if os.path.isfile(settings.signing_key):
        with open(settings.signing_key, "rb") as file:
            data = file.read()
        with suppress(UnicodeDecodeError):  # a key in ASCII armour, however it was saved
            data = files.decode(data).encode()
        return verify.keys(data)
    fingerprint = settings.signing_key.replace(" ", "").lower() or source.fingerprint
    if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", fingerprint):
        raise ShimError("signing_key is neither a key file nor a fingerprint. Correct it.")
    mirrored = [f"{mirror}/{source.key.rpartition('/')[2]}"] if mirror else []
    return verify.keys(next(_those_that_exist(mirrored), None) or fetch(source.key), fingerprint)
