"""What the fixes find in one state. `repair` mends those that come with an edit."""

from tfshim import catalogue
from tfshim.errors import describe
from tfshim.fixes import Finding
from tfshim.guard import codes
from tfshim.process.call import Call
from tfshim.state import document


def found(call: Call, state: "document.State") -> list[tuple[str, Finding]]:
    """Each with the id of the fix that found it."""
    found = []
    if spent := codes.spent(call, state):
        problem = f"these approvals are spent: {', '.join(spent)}"
        found.append((catalogue.GUARD.id, Finding(problem, "Remove them from `approve`.")))
    for fix in catalogue.everything():
        if (
            fix.examine
            and fix.enabled(call.settings)
            and (fix.outlasts_its_releases or fix.covers(call.binary))
        ):
            try:
                found += [(fix.id, finding) for finding in fix.examine(call, state)]
            except Exception as error:  # one check that fails must not hide the others
                found.append((fix.id, Finding("this check could not run", describe(error))))
    return found
