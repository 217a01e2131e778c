from plumbum import cli

from tfshim import installer, settings
from tfshim.cli import Command


class Uninstall(Command):
    """Remove the shims. Backups and downloaded binaries stay."""

    EXAMPLE = "tfshim uninstall --replace /usr/local/bin/terraform"
    directory = cli.SwitchAttr("--dir", str, argname="DIR", help="where the shims are")
    replaced = cli.SwitchAttr(
        "--replace", str, argname="PATH", excludes=["--dir"], help="put this real binary back"
    )

    def main(self) -> None:
        chosen = settings.personal()
        if self.replaced:
            paths = [self.replaced]
        else:
            directory = self.directory or installer.default_directory(chosen)
            paths = installer.shims_in(directory)
            paths += [] if self.directory else installer.remembered(chosen)
        done = [said for path in dict.fromkeys(paths) if (said := installer.uninstall(path))]
        print("\n".join(done) or "There was no shim to remove.")
