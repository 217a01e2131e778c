import os

from plumbum import cli

from tfshim import installer, settings, shells
from tfshim.cli import Command
from tfshim.releases import search

GUARD_NOTICE = """\
The destroy guard is on: an unattended apply that would destroy what a second apply cannot
bring back stops with exit status 77. Approve it with the TFSHIM_APPROVE code that it prints,
or set TFSHIM_GUARD=warn to only report, or TFSHIM_GUARD=off."""


class Install(Command):
    """Put the shim in front of terraform and tofu."""

    EXAMPLE = "tfshim install --dir ~/bin"
    directory = cli.SwitchAttr("--dir", str, argname="DIR", help="where to write the shims")
    replaced = cli.SwitchAttr(
        "--replace",
        str,
        argname="PATH",
        excludes=["--dir"],
        help="move this real binary aside and take its place",
    )

    def main(self) -> None:
        chosen = settings.personal()
        if self.replaced:
            installer.replace(path := os.path.abspath(self.replaced), chosen)
            print(f"{path} is now the shim, and the real binary is {search.set_aside(path)}.")
        else:
            directory = os.path.abspath(self.directory or installer.default_directory(chosen))
            paths = installer.shims_in(directory)
            installer.install(paths, chosen)
            print(f"Installed the terraform and tofu shims in {directory}.")
            line = shells.path_line(shells.for_profile(), directory)
            print(f"Put them first on PATH with this line in your shell's profile:\n\n  {line}")
        print(f"\n{GUARD_NOTICE}")
