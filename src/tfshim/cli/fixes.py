import textwrap

from plumbum import cli

from tfshim import catalogue, fixes, notes, prescan
from tfshim.binary import Binary
from tfshim.cli import ProjectCommand, examples
from tfshim.cli.output import print_json, print_table
from tfshim.errors import NoBinary, ShimError
from tfshim.faults import table
from tfshim.fixes import Fix
from tfshim.settings import nearest

_PARTS = {
    "handles": "handles it",
    "refuses": "refuses a command that it would strike, and prints a code that approves it",
    "explains": "explains its error",
    "lists": "only lists it",
}


class Fixes(ProjectCommand):
    """List the fixes and this binary's known faults, or show one with an example.

    A * marks those that apply to this binary, with your settings.
    """

    EXAMPLE = "tfshim fixes leftover-module"
    all = cli.Flag("--all", help="also list the known faults of other releases")
    json = cli.Flag("--json", help="print JSON, with the known faults of every release")

    def main(self, fix_id: str = "") -> None:
        if fix_id and fix_id not in catalogue.ids():
            raise ShimError(
                f"no fix {fix_id!r}. Did you mean {nearest(fix_id, catalogue.ids())!r}?"
            )
        shown = [catalogue.load(fix_id)] if fix_id else catalogue.everything()
        try:
            decision = self.decision([])
            binary = decision.binary
            applying = {f.id for f in shown if f.enabled(decision.settings) and f.covers(binary)}
        except NoBinary:
            binary, applying = None, set()
        if self.json:
            declared = ("id", "summary", "report", "kind", "tested")
            rows = [
                {name: getattr(fix, name) for name in declared}
                | {
                    "versions": fix.products,
                    "commands": list(fix.commands),
                    "applies": fix.id in applying,
                }
                for fix in shown
            ]
            print_json(rows[0] if fix_id else rows)
        elif fix_id:
            (fix,) = shown
            parts = (f"{fix.id}: {fix.summary}", _fault(fix), *_example(fix))
            print(*filter(None, parts), _facts(fix, bool(applying)), sep="\n\n")
        else:
            self._list(shown, binary, applying)

    def _list(self, everything: list[Fix], binary: Binary | None, applying: set[str]) -> None:
        listed = [
            fix
            for fix in everything
            if self.all or fix.kind != fixes.KNOWN_FAULTS or (binary and fix.covers(binary))
        ]
        print_table(
            ("", "Fix", "Kind", "Releases", "What it does"),
            (("*" * (f.id in applying), f.id, f.kind, f.releases, f.summary) for f in listed),
        )
        if hidden := len(everything) - len(listed):
            whose = f"of other releases than {binary}" if binary else "of single releases"
            faults = notes.counted(hidden, "known fault")
            print(f"\nNot shown: {faults} {whose}. `tfshim fixes --all` shows them.")


def _fault(fix: Fix) -> str:
    rows = (
        "\n".join([*errors, textwrap.indent(advice, "    ")])
        for errors, advice in examples.advice_by_error(fix)
    )
    return "\n\n".join(rows) or fix.fault.strip()


def _example(fix: Fix) -> list[str]:
    if not (example := examples.examples().get(fix.id)):
        return []
    sides = {f"Before, on {example.on}": example.before, "After": example.after}
    return [f"{title}:\n{textwrap.indent(text.rstrip(), '  ')}" for title, text in sides.items()]


def _facts(fix: Fix, applies: bool) -> str:
    row = next((row for rows in table.ROWS.values() for row in rows if row.id == fix.id), None)
    waking = ["any" if name == prescan.ANY_COMMAND else name for name in fix.commands]
    facts = {
        "error": row and " ".join(examples.errors().get(fix.id, ())),
        "releases": fix.releases,
        # A row wakes the shim for fewer commands than it strikes, or for none.
        "commands": row.commands if row else ", ".join(waking) or "none",
        "the shim": row and _PARTS[fix.part],
        "doctor": fix.examine and "looks for it",
        "report": fix.report,
        "evidence": fixes.TESTED[fix.tested],
        "applies": "yes" if applies else "no",
    }
    return "\n".join(f"{name + ':':<10}{text}" for name, text in facts.items() if text)
