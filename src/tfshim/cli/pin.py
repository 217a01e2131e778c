import os

from tfshim import files, notes
from tfshim.cli import ProjectCommand
from tfshim.errors import NoBinary
from tfshim.releases import pins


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
        if not reason.endswith(pins.FILES[name]):
            notes.say(f"warning: {reason} comes before this pin. Remove it for the pin to count.")
