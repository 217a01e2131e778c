"""Reading the files that users save, and writing the shim's own."""

import os
from contextlib import suppress

from tfshim.errors import ShimError
from tfshim.libraries import json

MAX_TEXT_BYTES = 64 * 1024 * 1024


def decode(data: bytes) -> str:
    """Decode UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""
    return data.decode(json.detect_encoding(data))


def read_text(path: str, limit: int = MAX_TEXT_BYTES, descriptor: int | None = None) -> str:
    return read_both(path, limit, descriptor)[1]


def read_both(
    path: str, limit: int = MAX_TEXT_BYTES, descriptor: int | None = None
) -> tuple[bytes, str]:
    """A text file's bytes and its text. With a `descriptor`, the path is only its name."""
    try:
        with open(path if descriptor is None else os.dup(descriptor), "rb") as file:
            data = file.read(limit + 1)
        if len(data) > limit:
            raise ShimError(f"{path} is over the limit of {limit:,} bytes. Is it the right file?")
        return data, decode(data)
    except OSError as error:
        raise ShimError(f"cannot read {path}: {error.strerror}. Check the file.") from None
    except UnicodeDecodeError:
        raise ShimError(f"{path} is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None


def private_directory(path: str) -> str:
    os.makedirs(path, mode=0o700, exist_ok=True)
    os.chmod(path, 0o700)
    return path


def private_opener(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_CREAT, 0o600)


def publish(path: str, data: bytes, mode: int = 0o600, durable: bool = True) -> None:
    """Put `data` at `path` whole or not at all."""
    folder, name = os.path.split(path)
    draft = os.path.join(folder, f".{name}.{os.urandom(4).hex()}.part")
    try:
        with open(draft, "xb", opener=private_opener) as file:
            file.write(data)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        os.chmod(draft, mode)
        os.replace(draft, path)
    finally:
        discard(draft)


def discard(path: str) -> None:
    with suppress(OSError):
        os.unlink(path)


def upwards(directory: str) -> list[str]:
    """A directory and its parents, nearest first."""
    parent = os.path.dirname(directory)
    return [directory] if parent == directory else [directory, *upwards(parent)]
