"""0.11 ignored a `-var` that nothing declares. Later releases stop, which catches typos.

0.11 also read `-var 'name = "text"'` as a line of a variable file, where the quotes now become
part of the value, and it expanded the `~` in `-var-file=~/name`.
"""

import os
import re

from tfshim import notes
from tfshim.configuration import config, syntax
from tfshim.fixes import EVERY_RELEASE, OLD_SCRIPTS, WRITTEN_FOR, Call, Fix, Rewrite, on, rewritten
from tfshim.invocation.parse import VARIABLE_FLAGS


def _as_0_11_read_it(text: str) -> str | None:
    """The value of a quoted string. What stood in `${…}` stayed as it was, and `%{` was text."""
    if not (quoted := re.fullmatch(r'(?s)"(.*)"', text)):
        return None
    pieces = re.split(r"(\$\{(?:[^{}]|\{[^{}]*+\})*+\})", quoted[1])
    plain = (syntax.plain_text('"' + piece.replace("%{", "%%{") + '"') for piece in pieces[::2])
    pieces[::2] = plain
    return None if None in pieces else "".join(pieces)


def rewrite(call: Call) -> Rewrite | None:
    root = config.root(call)
    if root.unread or not (root.parsed or root.postponed):
        return None
    flags, undeclared, respelt = [], [], []
    for given in call.invocation.flags:
        value = new = given.value or ""
        name, equals, text = value.partition("=")
        if given.name == "-var" and equals:
            if not (block := root.find("variable", name := name.strip())):
                undeclared.append(name)
                continue
            # With any other type Terraform itself reads the value as HCL.
            kind = block.attributes.get("type")
            literal = not kind or (kind.text or kind.source) in ("string", "number", "bool")
            bare = _as_0_11_read_it(text.strip()) if literal else None
            new = f"{name}={text if bare is None else bare}"
        elif given.name == "-var-file" and value.startswith("~/"):
            name, new = given.name, os.path.expanduser(value)
        respelt += [name] * (new != value)
        flags.append(given if new == value else given.with_value(new))
    said = []
    if undeclared:
        said.append(
            f"dropped -var {notes.listed(undeclared)}, which the configuration does not declare"
        )
    if respelt:
        said.append(f"read {notes.listed(respelt)} as Terraform 0.11 did")
    return rewritten(call, call.invocation._replace(flags=tuple(flags)), "; ".join(said))


FIX = Fix(
    id="legacy-vars",
    kind=OLD_SCRIPTS,
    summary='With `written_for = "0.11"`: reads `-var` as it did, and drops an undeclared one.',
    versions=EVERY_RELEASE | {"terraform": ">=0.12", WRITTEN_FOR: "<0.12"},
    commands=on(
        *("plan", "apply", "destroy", "refresh", "import", "console", "validate"),
        only_with=VARIABLE_FLAGS,
    ),
    rewrite=rewrite,
)
