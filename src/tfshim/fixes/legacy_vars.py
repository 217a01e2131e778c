"""0.11 ignored a `-var` that nothing declares. Later releases stop, which catches typos."""

from tfshim import notes
from tfshim.configuration import config
from tfshim.fixes import EVERY_RELEASE, OLD_SCRIPTS, WRITTEN_FOR, Call, Fix, Rewrite, on, rewritten
from tfshim.invocation.parse import Flag


def rewrite(call: Call) -> Rewrite | None:
    root = config.root(call)
    if root.unread or not (root.parsed or root.postponed):
        return None

    def undeclared(given: Flag) -> str:
        name, equals, _ = (given.value or "").partition("=")
        return name if given.name == "-var" and equals and not root.find("variable", name) else ""

    flags = call.invocation.flags
    new = call.invocation._replace(flags=tuple(given for given in flags if not undeclared(given)))
    names = notes.listed(filter(None, map(undeclared, flags)))
    return rewritten(call, new, f"dropped -var {names}, which the configuration does not declare")


FIX = Fix(
    id="legacy-vars",
    kind=OLD_SCRIPTS,
    summary='With `written_for = "0.11"`: tolerates an undeclared `-var`.',
    versions=EVERY_RELEASE | {"terraform": ">=0.12", WRITTEN_FOR: "<0.12"},
    commands=on(
        "plan", "apply", "destroy", "refresh", "import", "console", "validate", only_with=("-var",)
    ),
    rewrite=rewrite,
)
