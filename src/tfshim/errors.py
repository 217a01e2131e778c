"""The failures that users see. Each message names the cause and the next step."""

from tfshim.libraries import traceback


class ShimError(Exception):
    status = 1


class NoBinary(ShimError):
    status = 127


class Refusal(ShimError):
    """The shim stopped a command before it changed anything."""

    status = 77

    def __init__(self, fix_id: str, message: str) -> None:
        super().__init__(f"[{fix_id}] {message}")
        self.fix_id, self.reason = fix_id, message


class Interrupted(BaseException):
    """A signal arrived between steps. Not an Exception, so that no fallback swallows it."""

    def __init__(self, signal: int) -> None:
        self.status = 128 + signal


def describe(error: Exception) -> str:
    """Say what went wrong. A bug is named by its place only: its text could quote a secret."""
    if isinstance(error, ShimError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename or 'a system call failed'}: {error.strerror}"
    frames = traceback.extract_tb(error.__traceback__)
    place = f" in {frames[-1].name}, line {frames[-1].lineno}" if frames else ""
    return f"a bug in tfshim ({type(error).__name__}{place}); please report it"
