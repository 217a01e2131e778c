"""Writes the catalogue's pages from the fixes' declarations: `make docs`."""

from pathlib import Path

from tfshim import catalogue, fixes
from tfshim.cli import examples
from tfshim.faults import table

HEAD = """\
# The catalogue

Generated from the declarations in `src/tfshim/` by `make docs`. `tfshim fixes` marks the
ones that apply to your binary, and the `disable` setting switches any of them off. Smaller faults
of single releases have [a page of their own](known-faults.md).

Search this page for your error. Each entry shows one command before and after the shim is put in
front of it, and `tfshim fixes ID` prints the same. In these excerpts `…` stands for what is cut,
and a line that starts with `#` is a remark.
"""
FAULTS = """\
# Known faults of single releases

Generated from `src/tfshim/faults/` by `make docs`. Nearly all come from the changelogs of
Terraform, from 1.0 on, and of OpenTofu. `tfshim doctor` says which of them your configuration can
trigger.

The shim *handles* a fault where it can do so exactly, *refuses* where it sees the trigger, and
*explains* where it knows the error. A refusal prints a code that approves it, and `disable` takes
each id. The rest it can only *list*.

Search this page for your error. Many crashes share their first line, so what follows a `…` is often
a name from the stack trace.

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
    happens = f"{fix.summary} {fix.fault}".strip()
    text = _cell(happens, *_quoted(examples.errors().get(fix.id, ())))
    return f"| [{fix.id}]({fix.report}){mark} | {fix.releases} | {fix.part} | {text} |\n"


def _cell(*lines):
    return "<br>".join(lines).replace("|", "\\|")


def _quoted(errors):
    return [f"`{error}`" for error in errors]


def _fault(fix):
    rows = "".join(
        f"\n| {_cell(*_quoted(errors))} | {_cell(advice)} |"
        for errors, advice in examples.advice_by_error(fix)
    )
    return f"| The error | The shim says |\n|---|---|{rows}" if rows else fix.fault.strip()


def _example(fix):
    example = examples.examples().get(fix.id)
    assert example, f"{fix.id} needs an example in src/tfshim/examples.toml"
    on, before, after = example
    return f"Before, on {on}:\n\n```console\n{before}```\n\nAfter:\n\n```console\n{after}```"


def _section(fix):
    commands = ", ".join(f"`{c}`" for c in fix.commands).replace("`*`", "any") or "none"
    commands += "; `tfshim doctor` looks for it" if fix.examine else ""
    report = f"- Upstream: <{fix.report}>\n" if fix.report else ""
    return (
        f"\n## {fix.id}\n\n{_fault(fix)}\n\n{_example(fix)}\n\n"
        f"- Releases: {fix.releases}\n- Commands: {commands}\n"
        f"- Evidence: {fixes.TESTED[fix.tested]}\n{report}"
    )


PAGES = {"catalogue.md": render, "known-faults.md": render_faults}

if __name__ == "__main__":
    for name, write in PAGES.items():
        (DOCS / name).write_text(write(), "utf-8")
