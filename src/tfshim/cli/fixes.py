from plumbum import cli

from tfshim import catalogue, fixes
from tfshim.cli import ProjectCommand
from tfshim.cli.output import print_json, print_table
from tfshim.errors import NoBinary, ShimError
from tfshim.settings import nearest


class Fixes(ProjectCommand):
    """List the known faults and what is done about them. A * marks those of this binary."""

    EXAMPLE = "tfshim fixes leftover-module"
    json = cli.Flag("--json", help="print JSON")

    def main(self, fix_id: str = "") -> None:
        if fix_id and fix_id not in catalogue.ids():
            raise ShimError(
                f"no fix {fix_id!r}. Did you mean {nearest(fix_id, catalogue.ids())!r}?"
            )
        shown = [catalogue.load(fix_id)] if fix_id else catalogue.everything()
        try:
            decision = self.decision([])
            applying = {
                fix.id
                for fix in shown
                if fix.enabled(decision.settings) and fix.covers(decision.binary)
            }
        except NoBinary:
            applying = set()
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
            print(f"{fix.id}: {fix.summary}\n\n{fix.fault}\n")
            print(f"releases: {fix.releases}\ncommands: {', '.join(fix.commands)}")
            print(f"report:   {fix.report}\nevidence: {fixes.TESTED[fix.tested]}")
            print(f"applies:  {'yes' if applying else 'no'}")
        else:
            print_table(
                ("", "Fix", "Kind", "Releases", "What it does"),
                (("*" * (f.id in applying), f.id, f.kind, f.releases, f.summary) for f in shown),
            )
