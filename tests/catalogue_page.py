"""Writes the catalogue's pages from the fixes' declarations: `make docs`."""

from pathlib import Path

from tfshim import catalogue, fixes
from tfshim.faults import table

HEAD = """\
# The catalogue

Generated from the declarations in `src/tfshim/` by `make docs`. `tfshim fixes` marks the
ones that apply to your binary, and the `disable` setting switches any of them off. Smaller faults
of single releases have [a page of their own](known-faults.md).
"""
FAULTS = """\
# Known faults of single releases

Generated from `src/tfshim/faults/` by `make docs`. These come from the changelogs of Terraform,
from 1.0 on, and of OpenTofu. `tfshim doctor` says which of them your configuration can trigger.

The shim *handles* a fault where it can do so exactly, *refuses* where it sees the trigger, and
*explains* where it knows the error. A refusal prints a code that approves it, and `disable` takes
each id. The rest it can only *list*.

† marks what was read in the source and never seen on a release. The first release of a range may
be too early, where the faulty code could not be traced. The last is from the changelog.
"""
DOCS = Path(__file__).parents[1] / "docs"


def render():
    everything, page = catalogue.everything(), HEAD
    own = [fix for fix in everything if fix.kind != fixes.KNOWN_FAULTS]
    for kind in dict.fromkeys(fix.kind for fix in own):
        rows = "".join(f"| [{f.id}](#{f.id}) | {f.summary} |\n" for f in own if f.kind == kind)
        page += f"\n| {kind.capitalize()} | What it does |\n|---|---|\n{rows}"
    return page + "".join(map(_section, own))


def render_faults():
    page = FAULTS
    for harm, rows in table.ROWS.items():
        page += f"\n## {harm.capitalize()}\n\n| Fault | Releases | The shim | What happens |\n"
        page += "|---|---|---|---|\n" + "".join(_row(table.FIXES[row.id]) for row in rows)
    return page


def _row(fix):
    mark = "" if fix.tested == "live" else " †"
    text = f"{fix.summary} {fix.fault}".strip().replace("|", "\\|")
    return f"| [{fix.id}]({fix.report}){mark} | {fix.releases} | {fix.part} | {text} |\n"


def _section(fix):
    fault = fix.fault.strip()
    commands = ", ".join(f"`{c}`" for c in fix.commands).replace("`*`", "any") or "none"
    commands += "; `tfshim doctor` looks for it" if fix.examine else ""
    report = f"- Upstream: <{fix.report}>\n" if fix.report else ""
    return (
        f"\n## {fix.id}\n\n{fault}\n\n- Releases: {fix.releases}\n- Commands: {commands}\n"
        f"- Evidence: {fixes.TESTED[fix.tested]}\n{report}"
    )


PAGES = {"catalogue.md": render, "known-faults.md": render_faults}

if __name__ == "__main__":
    for name, write in PAGES.items():
        (DOCS / name).write_text(write(), "utf-8")
