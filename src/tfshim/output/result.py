"""How a run of Terraform ended. Its errors are read once, here."""

from tfshim import notes
from tfshim.libraries import re
from tfshim.output import diagnostics
from tfshim.records import NamedTuple


class Result(NamedTuple):
    status: int  # negative when a signal killed it
    stdout: bytes = b""  # of a supervised run, only the end
    interrupted: bool = False
    json: bool = False  # whether stdout was asked for as events
    errors: tuple[tuple[str, str], ...] = ()  # Terraform's own: each a summary and a detail
    complaint: str = ""  # all of its own words on what went wrong, as one line
    # What the pipeline has yet to print, by descriptor. A fix that mends the errors drops this.
    pending: tuple[tuple[int, bytes], ...] = ()

    def search(self, pattern: str) -> "re.Match[str] | None":
        """Search a failed run's errors, however they were coloured or wrapped."""
        return re.search(pattern, self.complaint) if self.status else None

    def sole_cause(self, pattern: str) -> "list[re.Match[str]]":
        """What `pattern` finds in each error, if the run failed with no error of another kind.

        Events that were sent cannot be taken back, so under -json nothing can be mended.
        """
        found = [re.search(pattern, f"{summary}: {detail}") for summary, detail in self.errors]
        mendable = self.status == 1 and not (self.interrupted or self.json) and all(found)
        return list(filter(None, found)) if mendable else []

    @property
    def headline(self) -> str:
        """The first error, cut where values or addresses with credentials could begin."""
        line = self.errors[0][0] if self.errors else self.complaint
        safe = re.split(r"""["'=]|\w+://|\. """, line[:200])[0]
        return ":".join(safe.split(":")[:2]).rstrip(" .:")

    def with_output(self, data: bytes) -> "Result":
        return self._replace(pending=(*self.pending, (notes.STDOUT, data)))

    def with_note(self, fix_id: str, text: str) -> "Result":
        """A line that comes after Terraform's errors."""
        line = notes.line(f"[{fix_id}] {text}")
        return self._replace(pending=(*self.pending, (notes.STDERR, line)))


def read(status: int, stdout: bytes, stderr: bytes, json: bool = False) -> Result:
    """Errors count whatever the exit status, which a release or a wrapper may get wrong."""
    result = Result(status, stdout, json=json)
    sent = diagnostics.sent(stdout) if json and b'"error"' in stdout else []
    if not (sent or (stderr and (status or b"Error" in stderr or b"Failed" in stderr))):
        return result
    events = (f" Error: {summary} {detail}" for summary, detail in sent)
    complaint = diagnostics.flat(stderr) + "".join(events)
    return result._replace(errors=(*diagnostics.errors(stderr), *sent), complaint=complaint)
