import os

from tfshim import files, notes
from tfshim.cli import ProjectCommand
from tfshim.errors import NoBinary
from tfshim.releases import managers, pins, resolve


class Pin(ProjectCommand):
    """Pin this directory, and those below it, to a release.

    It writes .terraform-version, or .opentofu-version. A release that is not installed is
    downloaded on first use.
    """

    EXAMPLE = "tfshim pin 1.5.7"

    def main(self, version: str) -> None:
        pin, name = pins.parse(version, "the argument"), self.program()
        text = pin.value if pin.kind == "exact" else version
        files.publish(os.path.abspath(pins.FILES[name]), f"{text}\n".encode(), mode=0o644)
        print(f"Wrote {text} to {pins.FILES[name]}.")
        try:
            reason = self.decision([]).reason
        except NoBinary:
            print("It is not installed yet. The first use downloads it, or `tfshim get` does now.")
            return
        if reason in managers.NAMES:
            if reason not in managers.READING_PIN_FILES:
                notes.say(f"warning: {reason} chooses the release here. Pin it with {reason} too.")
        elif reason == resolve.REPLACED:
            notes.say(
                f"warning: `{name}` always runs the binary that it replaced. For the pin to "
                "count, run `tfshim install` and put that shim first on PATH."
            )
        elif not reason.endswith(pins.FILES[name]):
            notes.say(f"warning: {reason} comes before this pin. Remove it for the pin to count.")
