"""A GitHub Actions step's outputs, for a run that cannot go through the wrapper that sets them."""

import os
from collections.abc import Callable
from contextlib import suppress

from tfshim.errors import ShimError
from tfshim.terraform.call import Call
from tfshim.terraform.streams import Result, chained


def in_place_of_the_wrapper(call: Call, run: Callable[[Call], Result]) -> Result:
    """Run the real binary, and set `stdout`, `stderr` and `exitcode` to what the user saw."""
    import shutil
    import tempfile

    with tempfile.TemporaryFile() as shown:

        def copy(data: bytes) -> bytes:
            with suppress(OSError):
                shown.write(data)
            return data

        def publish(stderr: bytes, status: int) -> None:
            mark = os.urandom(16).hex().encode()
            with suppress(OSError), open(os.environ.get("GITHUB_OUTPUT", ""), "ab") as outputs:
                outputs.write(b"stdout<<%b\n" % mark)
                shown.seek(0)
                shutil.copyfileobj(shown, outputs)
                outputs.write(b"\n%b\nstderr<<%b\n%b\n%b\n" % (mark, mark, stderr, mark))
                outputs.write(b"exitcode<<%b\n%d\n%b\n" % (mark, status, mark))

        try:
            result = run(call._replace(binary=call.binary.direct(), show=chained(copy, call.show)))
        except ShimError as error:
            publish(f"tfshim: {error}\n".encode(errors="backslashreplace"), error.status)
            raise
        publish(result.stderr, result.status)
        return result
