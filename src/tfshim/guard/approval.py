"""Approval codes. One code stands for one refusal, in one place, about one set of facts."""

import hashlib

from tfshim import notes, settings
from tfshim.errors import Refusal
from tfshim.process.call import Call


def code(call: Call, fix_id: str, facts: list[str]) -> str:
    # Not the directory: the job that is run again may be checked out somewhere else.
    subject = ascii((fix_id, call.workspace, sorted(facts)))
    return hashlib.sha256(subject.encode()).hexdigest()[:12]


def given(call: Call, fix_id: str, facts: list[str]) -> bool:
    return code(call, fix_id, facts) in settings.approvals()


def demand(call: Call, fix_id: str, reason: str, facts: list[str], advice: str = "") -> None:
    """Refuse, unless TFSHIM_APPROVE has the code for exactly these facts."""
    wanted, present = code(call, fix_id, facts), settings.approvals()
    if wanted in present:
        notes.note(fix_id, f"going on, as TFSHIM_APPROVE has the code {wanted}")
        return
    # Codes that are already set stay in the line, since they may answer other refusals.
    codes = ",".join([*(c for c in present if c.isalnum()), wanted])
    raise Refusal(
        fix_id,
        f"{reason}\nNothing was changed. To go on all the same, run it again with:\n"
        f"  TFSHIM_APPROVE={codes}" + (f"\n{advice}" if advice else ""),
    )
