from plumbum import cli

from tfshim import notes, pipeline, shells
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
        decision, call, fixes, acts = pipeline.prepare(self.program(), list(args))
        for fix in fixes:
            try:
                if fix.refuse:
                    fix.refuse(call)
            except Refusal as refusal:
                acts[fix.id] = "refuses: " + str(refusal).partition("] ")[2].partition("\n")[0]
        runner = pipeline.taker(fixes)
        for fix in [runner] if runner else [fix for fix in fixes if fix.repair]:
            acts.setdefault(fix.id, fix.summary)
        watching = [f.id for f in fixes if (f.recover or f.explain) and f.id not in acts]
        argv = call.command_line()[0]
        argv = argv if self.show_values else parse(argv).masked().argv
        for problem in decision.problems:
            notes.say(f"warning: {problem}")
        binary = call.binary
        if self.json:
            about = {"binary": binary.path, "product": binary.product, "version": binary.version}
            print_json(about | {"argv": argv, "fixes": list(acts), "watching": watching})
            return
        print(f"binary:   {binary.path} ({binary}, chosen by {decision.reason})")
        print(f"command:  {shells.pasteable(binary.path, *argv)}")
        for fix_id, act in acts.items():
            print(f"fix:      [{fix_id}] {act}")
        print(f"watching: {', '.join(watching) or 'nothing'}")
