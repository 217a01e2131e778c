"""Download a release, verify it, and publish it whole or not at all."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from filelock import FileLock
from pysequoia import Cert

from tfshim import binary, files, notes
from tfshim.binary import PRODUCT_NAMES
from tfshim.errors import NoBinary, ShimError
from tfshim.releases import installed, pins, search, verify
from tfshim.releases.fetch import NotFound, fetch
from tfshim.releases.sources import SOURCES, archive_name, platform_of, shipped_key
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
    source, url = SOURCES[name], _checksums_url(name, version)
    checksums = fetch(url)
    signed = (
        verify.is_signed(checksums, signature, trusted)
        for trusted in _trusted_keys(name, settings)
        for signature in _those_that_exist([url + ending for ending in source.signatures])
    )
    if not any(signed):
        signer = settings.signing_key or f"the key {source.fingerprint.upper()}"
        raise ShimError(
            f"the checksums of {version} have no valid signature by {signer}, so nothing was "
            "installed. Check the mirror and signing_key settings. If the publisher has renewed "
            "or changed its key, upgrade tfshim, or set signing_key to the new key's file."
        )
    if not _is_built(name, version, checksums):
        raise _no_build(name, version, checksums)
    archive = archive_name(name, version)
    content = fetch(f"{url.rpartition('/')[0]}/{archive}", archive)
    return verify.binary_in(content, archive, checksums, program)


def _checksums_url(name: str, version: str) -> str:
    source = SOURCES[name]
    folder = source.folder.format(version=version)
    return f"{_mirror() or source.site}/{folder}/{name}_{version}_SHA256SUMS"


def _is_built(name: str, version: str, checksums: bytes) -> bool:
    return archive_name(name, version).encode() in checksums.split()


def _no_build(name: str, version: str, checksums: bytes) -> NoBinary:
    system = platform_of(version)
    builds = re.findall(rf"_({system.partition('_')[0]}_\w+)\.zip", checksums.decode("latin-1"))
    ways = [f"Run it on {' or '.join(builds) or 'another system'}"]
    if name == binary.TERRAFORM and (last := binary.last_patch(version)) != version:
        with suppress(ShimError):
            if _is_built(name, last, fetch(_checksums_url(name, last))):
                ways.append(f"pin {last}, which has one")
    return NoBinary(
        f"{PRODUCT_NAMES[name]} {version} has no build for {system}. {', '.join(ways)}, or set "
        f"TFSHIM_{name.upper()} to a binary of your own."
    )


def _trusted_keys(name: str, settings: Settings) -> Iterator[list[Cert]]:
    """The keys to try in turn. One is fetched only if the user has named it by its fingerprint."""
    if os.path.isfile(settings.signing_key):
        with open(settings.signing_key, "rb") as file:
            data = file.read()
        with suppress(UnicodeDecodeError):  # a key in ASCII armour, however it was saved
            data = files.decode(data).encode()
        yield verify.keys(data)
        return
    source, mirror = SOURCES[name], _mirror()
    fingerprint = settings.signing_key.replace(" ", "").lower() or source.fingerprint
    if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", fingerprint):
        raise ShimError("signing_key is neither a key file nor a fingerprint. Correct it.")
    if shipped := verify.keys(shipped_key(name), fingerprint):
        yield shipped
    if settings.signing_key:
        mirrored = [f"{mirror}/{source.key.rpartition('/')[2]}"] if mirror else []
        yield verify.keys(next(_those_that_exist(mirrored), None) or fetch(source.key), fingerprint)
