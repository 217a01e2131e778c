import os

from plumbum import cli

from tfshim import installer, settings
from tfshim.cli import Command
from tfshim.errors import ShimError


class Env(Command):
    """Print the line that puts the shims first on PATH, for bash, zsh, fish or pwsh."""

    EXAMPLE = "tfshim env bash >> ~/.bashrc"
    directory = cli.SwitchAttr("--dir", str, argname="DIR", help="where the shims are")

    def main(self, shell: str = "") -> None:
        shell = shell or installer.users_shell()
        if shell not in installer.SHELLS:
            raise ShimError(f"unknown shell {shell!r}. Use one of {', '.join(installer.SHELLS)}.")
        directory = self.directory or installer.default_directory(settings.personal())
        print(installer.path_line(shell, os.path.abspath(directory)))
