import os

from plumbum import cli

from tfshim import installer, settings, shells
from tfshim.cli import Command
from tfshim.errors import ShimError


class Env(Command):
    """Print the line that puts the shims first on PATH, for bash, zsh, fish or pwsh."""

    EXAMPLE = "tfshim env bash >> ~/.bashrc"
    directory = cli.SwitchAttr("--dir", str, argname="DIR", help="where the shims are")

    def main(self, shell: str = "") -> None:
        shell = shell or shells.for_profile()
        if shell not in shells.WITH_PROFILE:
            raise ShimError(
                f"unknown shell {shell!r}. Use one of {', '.join(shells.WITH_PROFILE)}."
            )
        directory = self.directory or installer.default_directory(settings.personal())
        print(shells.path_line(shell, os.path.abspath(directory)))
