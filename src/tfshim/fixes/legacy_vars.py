"""0.11 ignored a `-var` that nothing declares. Later releases stop, which catches typos."""

from tfshim import notes
from tfshim.fixes import EVERY_RELEASE, Fix, Rewrite, rewritten
from tfshim.invocation.parse import Flag
from tfshim.terraform import config
from tfshim.terraform.call import Call


def rewrite(call: Call) -> Rewrite | None:
    root = config.root(call)
    if root.unread or not root.blocks:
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
    summary='With `written_for = "0.11"`: tolerates an undeclared `-var`.',
    report="",
    versions=EVERY_RELEASE | {"terraform": ">=0.12"},
    commands=("plan", "apply", "destroy", "refresh", "import", "console", "validate"),
    marks=("-var",),
    wanted=lambda settings: settings.written_before(0, 12),
    order=36,
    rewrite=rewrite,
)
