from plumbum import cli

from tfshim import catalogue, notes, route, shells
from tfshim.cli import ProjectCommand
from tfshim.cli.output import print_json
from tfshim.errors import Refusal
from tfshim.invocation.parse import parse


class Explain(ProjectCommand):
    """Show what the shim would do with a command, without doing it."""

    EXAMPLE = "tfshim explain -- state show 'aws_instance.web[blue]'"
    json = cli.Flag("--json", help="print JSON")
    show_values = cli.Flag("--show-values", help="do not mask variable and backend values")

    def main(self, *args: str) -> None:
        found = route.find(self.program(), list(args))
        acts, binary = dict(found.rewrites), found.call.binary
        try:
            found.refuse()
        except Refusal as refusal:
            acts[refusal.fix_id] = "refuses: " + refusal.reason.partition("\n")[0]
        if found.guarded:
            acts[catalogue.GUARD.id] = catalogue.GUARD.summary
        later = [*[catalogue.BACKUP] * found.backed_up, *found.wrappers]
        later += found.explainers(failed=True)
        watching = list(dict.fromkeys(fix.id for fix in later if fix.id not in acts))
        argv = found.call.command_line()[0]
        argv = argv if self.show_values else parse(argv).masked().argv
        for problem in found.decision.problems:
            notes.say(f"warning: {problem}")
        if self.json:
            about = {"binary": binary.path, "product": binary.product, "version": binary.version}
            print_json(about | {"argv": argv, "fixes": list(acts), "watching": watching})
            return
        print(f"binary:   {binary.path} ({binary}, chosen by {found.decision.reason})")
        print(f"command:  {shells.pasteable(binary.path, *argv)}")
        for fix_id, act in acts.items():
            print(f"fix:      [{fix_id}] {act}")
        print(f"watching: {', '.join(watching) or 'nothing'}")
