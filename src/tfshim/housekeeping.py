"""What any command does first, when the history is due for it."""

from tfshim import notes
from tfshim.backups import ID
from tfshim.errors import ShimError
from tfshim.process.call import Call
from tfshim.state import expiry, history, undo


def run(call: Call) -> None:
    """Remove the copies whose time is up, and say how to finish what a kill cut short."""
    try:
        cut = {record.id for record in expiry.sweep(call.settings)}
        for record in history.of_state(call) if cut and call.binary.version else ():
            if record.id in cut and (twice := undo.left_twice(call, record)) is not None:
                _report(call, record, twice)
    except (ShimError, OSError):
        pass  # the command itself meets the same trouble, or none


def _report(call: Call, record: history.Record, twice: list[str]) -> None:
    if not twice:
        expiry.close(call.settings, record.id)
        return
    if record.undoes:
        advice = f"To finish it, run `tfshim undo {record.undoes}`."
    else:
        advice = f"Run `tfshim undo {record.id}`, and then that command again."
    where = " and ".join(map(str, record.writes))
    notes.note(
        ID, f"`{record.action}` was cut short, and {notes.listed(twice)} is in {where}. {advice}"
    )
