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
    return code(call, fix_id, facts) in call.settings.approvals()


def demand(call: Call, fix_id: str, reason: str, facts: list[str], advice: str = "") -> None:
    """Refuse, unless an approval has the code for exactly these facts."""
    if (wanted := code(call, fix_id, facts)) not in call.settings.approvals():
        lines = (reason, f"Nothing was changed. {how_to_approve(wanted)}", advice)
        raise Refusal(fix_id, "\n".join(filter(None, lines)))
    notes.note(fix_id, f"going on, as the code {wanted} approves it")


def how_to_approve(wanted: str, lead: str = "To go on all the same, run it again with") -> str:
    # Codes that are already set stay in the line, since they may answer other refusals.
    others = (code for code in settings.approvals_from_the_environment() if code.isalnum())
    return f"{lead}:\n  TFSHIM_APPROVE={','.join([*others, wanted])}"
