"""0.11 merged a map's default with the values that it was given. Now the last one wins.

Nothing fails: the other keys are missing from what is applied. 0.11 also took a list or a map from
`-var` and `TF_VAR_` for a variable with no `type`, which now gets that as one string.
"""

import os
from collections.abc import Iterator

from tfshim import cache, files, notes, scratch
from tfshim.capabilities import CHECKS_AUTOMATIC_VARIABLES
from tfshim.configuration import config
from tfshim.configuration.syntax import Block
from tfshim.errors import Refusal, ShimError
from tfshim.fixes import EVERY_RELEASE, OLD_SCRIPTS, WRITTEN_FOR, Call, Fix, Rewrite, on, rewritten
from tfshim.invocation.parse import VARIABLE_FLAGS, flag
from tfshim.legacy import borrowing, variables
from tfshim.process import pipes

ID = "legacy-maps"
_COLLECTIONS = ("map", "object", "list", "set", "tuple")


def _declared(block: Block) -> "variables.Value | None":
    """The default of a list or a map, with empty text for none. None for any other variable."""
    kind, default = block.attributes.get("type"), block.attributes.get("default")
    text = default.source if default else ""
    typed = kind and (kind.text or kind.source).startswith(_COLLECTIONS)
    if not (typed or text.startswith(("{", "["))):
        return None
    if not text.startswith("{"):
        return ""
    return (
        variables.from_json(text) if block.source.startswith("{") else variables.one_from_hcl(text)
    )


class _Rejected(Exception):
    """Terraform is about to stop at this input, so nothing has to be merged."""


def _unread(call: Call, what: str, text: str) -> Exception:
    if borrowing.is_rejected(call, "", text):
        return _Rejected()
    reason = f"cannot read {what}, so maps would not merge as they did. Write it in a plainer way."
    return Refusal(ID, reason)


def _file(call: Call, name: str) -> "variables.Values":
    try:
        text = files.read_text(call.path(name))
        return variables.from_json(text) if name.endswith(".json") else variables.from_hcl(text)
    except (ShimError, variables.Invalid):
        raise _Rejected from None
    except (ValueError, RecursionError):
        raise _unread(call, name, text) from None


def _automatic(call: Call) -> "Iterator[variables.Values]":
    names = cache.listing(call.directory, (".auto.tfvars", ".auto.tfvars.json"))
    for name in ("terraform.tfvars", "terraform.tfvars.json", *names):
        if os.path.isfile(call.path(name)):
            yield _file(call, name)


def _typed(call: Call, name: str, text: str) -> "variables.Value":
    try:
        return variables.one_from_hcl(text)
    except (ValueError, RecursionError):
        raise _unread(call, f"the value of {name}", f"x = {text}") from None


def _wanted(call: Call) -> "variables.Values":
    """Each variable that Terraform would give another value than 0.11 did, with 0.11's."""
    root = config.root(call, "variable")
    if unread := [path for path in root.unread if not path.endswith(".json")]:
        raise _unread(call, unread[0], files.read_text(unread[0]))
    blocks = {block.labels[0]: block for block in root.all("variable") if block.labels}
    defaults = {name: found for name, b in blocks.items() if (found := _declared(b)) is not None}
    if not defaults:
        return {}
    texts = ((name, call.getenv(f"TF_VAR_{name}")) for name in defaults)
    environment = {name: _typed(call, name, text) for name, text in texts if text}
    # Each source, with whether it is a file. Terraform parses the others only by a declared type.
    automatic, flagged = [(found, True) for found in _automatic(call)], []
    for given in pipes.keep(call.invocation, call.directory).only(*VARIABLE_FLAGS):
        name, _, text = (given.value or "").partition("=")
        if given.name == "-var-file":
            flagged.append((_file(call, given.value or ""), True))
        elif name in defaults:
            flagged.append(({name: _typed(call, name, text)}, False))
    wanted = {}
    for name, default in defaults.items():
        sources = [s for s in ((environment, False), *automatic, *flagged) if name in s[0]]
        if not sources:
            continue
        # A flag puts the automatic files out of the running. Only the files and flags merge deeply.
        overriding = [s for s, _ in flagged if name in s] or [s for s, _ in automatic if name in s]
        value: variables.Value | None = None
        for found in overriding:
            value = variables.merged(value, found[name], deep=True)
        old = default
        for layer in (environment.get(name), value):
            old = old if layer is None else variables.merged(old, layer, deep=False)
        last, in_a_file = sources[-1]
        if old != last[name] or not (in_a_file or "type" in blocks[name].attributes):
            wanted[name] = old
    return wanted


def rewrite(call: Call) -> Rewrite | None:
    # A saved plan has its values, but some releases want to be given the same ones again.
    if call.saved_plan and not call.binary.has(CHECKS_AUTOMATIC_VARIABLES):
        return None
    try:
        wanted = _wanted(call)
    except _Rejected:
        return None
    if not wanted:
        return None
    text = "".join(f"{name} = {variables.as_hcl(value)}\n" for name, value in wanted.items())
    last = flag("-var-file", scratch.save("merged.tfvars", text.encode()))
    reason = f"put together the values of {notes.listed(wanted)} as Terraform 0.11 did"
    return rewritten(call, call.invocation.adding(last), reason)


FIX = Fix(
    id=ID,
    kind=OLD_SCRIPTS,
    summary='With `written_for = "0.11"`: merges the values that are given for one map.',
    report="https://github.com/hashicorp/terraform/blob/v0.11.14/terraform/variables.go",
    versions=EVERY_RELEASE | {"terraform": ">=0.12", WRITTEN_FOR: "<0.12"},
    commands=on("plan", "apply", "destroy", "refresh", "import", "console"),
    rewrite=rewrite,
)
