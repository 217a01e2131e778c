"""Other text that old scripts read has changed too.

An empty plan no longer says "Infrastructure is up-to-date.", and `console` quotes its strings. The
changes that `plan` prints and a pulled state keep today's form, and the shim says that they differ.
"""

import os
import re

from tfshim import notes
from tfshim.capabilities import HCL2, QUOTED_CONSOLE, REWORDED_EMPTY_PLAN
from tfshim.configuration import syntax
from tfshim.fixes import (
    EVERY_RELEASE,
    OLD_SCRIPTS,
    WRITTEN_FOR,
    Call,
    Fix,
    Result,
    Run,
    changed_since_the_script,
    on,
)
from tfshim.output import replacing, streams

ID = "legacy-wording"
_NEW_WORDS = (
    rb"%b (?:Your infrastructure matches the configuration|No objects need to be destroyed)\."
)
_OLD_WORDS = b"No changes. Infrastructure is up-to-date."


def when(call: Call) -> bool:
    """A person at a terminal reads either form."""
    if call.invocation.enabled("-json") or os.isatty(1):
        return False
    if call.invocation.command == "console":
        return changed_since_the_script(call, QUOTED_CONSOLE) and not notes.stdin_is_a_terminal()
    plans = call.invocation.command == "plan"
    return changed_since_the_script(call, HCL2) or (
        plans and changed_since_the_script(call, REWORDED_EMPTY_PLAN)
    )


def wrap(call: Call, run: Run) -> Result:
    if call.invocation.command == "console":
        return _unquoted(call, run)
    if call.invocation.command == "plan":
        return _reworded(call, run)
    result = run(call)
    said = "this state has today's format, with `resources` where 0.11 had `modules`"
    return result if result.status or not result.stdout else result.with_note(ID, said)


def _reworded(call: Call, run: Run) -> Result:
    old = replacing.Replacing(b"No changes.", _NEW_WORDS % streams.COLOUR, _OLD_WORDS)
    result = run(call._replace(show=streams.chained(old, call.show)))
    if re.search(_NEW_WORDS % streams.COLOUR, result.stdout):
        return result.with_note(
            ID, f"said that there are no changes in the words of {call.settings.written_for}"
        )
    if changed_since_the_script(call, HCL2) and b" to destroy" in result.stdout:
        said = (
            "the changes above have today's layout. For 0.11's, save them with -out and `show` that"
        )
        return result.with_note(ID, said)
    return result


def _unquoted(call: Call, run: Run) -> Result:
    result = run(call._replace(show=(printed := replacing.Withheld())))
    text = printed.kept.decode(errors="surrogateescape")
    # The value comes last. Warnings before it would be captured with it, so they go to stderr.
    found = re.search(r'(?ms)^(?:<<(EOT_*)\n(.*)\n\1|("[^\n]*"))\n\Z', text)
    bare = found and (found[2] if found[1] else syntax.plain_text(found[3]))
    if not found or bare is None:
        done = result.with_output(bytes(printed.kept))
        differs = re.search(r"(?m)^to(list|set|map)\(", text)
        return done.with_note(ID, "this list or map has today's layout") if differs else done
    notes.write(notes.STDERR, text[: found.start()].encode(errors="surrogateescape"))
    done = result.with_output(f"{bare}\n".encode(errors="surrogateescape"))
    return done.with_note(ID, f"left out the quotes, as Terraform {call.settings.written_for} did")


FIX = Fix(
    id=ID,
    kind=OLD_SCRIPTS,
    summary="With `written_for` before 0.15.4: restores the words of an empty plan, and more.",
    versions=EVERY_RELEASE | {"terraform": ">=0.12", WRITTEN_FOR: "<0.15.4"},
    commands=on("plan", "console", "state pull"),
    when=when,
    wrap=wrap,
)
