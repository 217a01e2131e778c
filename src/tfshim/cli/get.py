from tfshim import cache, settings
from tfshim.cli import ProjectCommand
from tfshim.errors import ShimError
from tfshim.releases import pins
from tfshim.releases.resolve import Resolver


class Get(ProjectCommand):
    """Download a release, check its signature and checksum, and print its path.

    The version can be any form of a pin. Without one, this directory's pin counts.
    """

    EXAMPLE = "tfshim get 1.5.7"

    def main(self, version: str = "") -> None:
        resolver = Resolver(self.program(), "", settings.personal(), cache.Inputs(), True)
        given = pins.parse(version, "the argument") if version else None
        pin = given or pins.find(resolver.name, resolver.directory, resolver.inputs)
        if not pin or pin.kind == "system":
            raise ShimError("this directory has no pin. Name a version: tfshim get 1.5.7")
        print(resolver.download(pin))
