from plumbum import cli

from tfshim import cache, notes, settings
from tfshim.cli import ProjectCommand
from tfshim.cli.output import print_json, print_table
from tfshim.errors import ShimError
from tfshim.releases import installed
from tfshim.releases.constraints import order


class Versions(ProjectCommand):
    """List the installed releases, whoever installed them. A * marks this directory's."""

    EXAMPLE = "tfshim versions"
    json = cli.Flag("--json", help="print JSON")

    def main(self) -> None:
        found = installed.versions(self.program(), settings.personal(), cache.Inputs())
        rows = {path: (version, "") for version, path in found.items()}
        try:
            decision = self.decision([])
            rows[decision.binary.path] = (decision.binary.version, decision.reason)
        except ShimError as error:
            notes.say(str(error))
        listed = sorted(
            ((v, path, why) for path, (v, why) in rows.items()), key=lambda r: order(r[0])
        )
        if self.json:
            print_json(
                [{"version": v, "path": p, "chosen_by": why or None} for v, p, why in listed]
            )
        else:
            print_table(
                ("", "Version", "Path", "Chosen by"), (("*" * bool(r[2]), *r) for r in listed)
            )
