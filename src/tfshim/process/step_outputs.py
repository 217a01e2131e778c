"""A GitHub Actions step's outputs, for a run that cannot go through the wrapper that sets them."""

import io
import os
from contextlib import suppress
from typing import IO

from tfshim import notes
from tfshim.errors import ShimError
from tfshim.libraries import shutil, tempfile
from tfshim.output.result import Result
from tfshim.output.streams import chained
from tfshim.process.call import Call, Run


def in_place_of_the_wrapper(call: Call, run: Run) -> Result:
    """Run the real binary, and set `stdout`, `stderr` and `exitcode` to what the user saw."""
    with tempfile.TemporaryFile() as shown:

        def copy(data: bytes) -> bytes:
            with suppress(OSError):
                shown.write(data)
            return data

        direct = call._replace(binary=call.binary.direct(), show=chained(copy, call.show))
        try:
            result = run(direct._replace(holds_errors=True))
        except ShimError as error:
            _publish(shown, notes.line(str(error)), error.status)
            raise
        _publish(shown, b"".join(data for _, data in result.pending), result.status)
        return result


def answered_by_the_shim(call: Call, result: Result) -> Result:
    """Set the outputs for a command that the wrapper never gets to see."""
    if call.binary.publishes and call.binary.real:
        stdout, stderr = (
            b"".join(data for at, data in result.pending if at == wanted)
            for wanted in (notes.STDOUT, notes.STDERR)
        )
        _publish(io.BytesIO(stdout), stderr, result.status)
    return result


def _publish(stdout: IO[bytes], stderr: bytes, status: int) -> None:
    mark = os.urandom(16).hex().encode()
    with suppress(OSError), open(os.environ.get("GITHUB_OUTPUT", ""), "ab") as outputs:
        outputs.write(b"stdout<<%b\n" % mark)
        stdout.seek(0)
        shutil.copyfileobj(stdout, outputs)
        outputs.write(b"\n%b\nstderr<<%b\n%b\n%b\n" % (mark, mark, stderr, mark))
        outputs.write(b"exitcode<<%b\n%d\n%b\n" % (mark, status, mark))
