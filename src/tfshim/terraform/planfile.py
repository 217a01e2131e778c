"""What a saved plan of 0.12 or later holds besides its changes."""

import zipfile

from tfshim.errors import ShimError


def prior_state(path: str) -> bytes:
    """The state that the plan was made from, as the providers upgraded and refreshed it."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.read("tfstate")
    except (zipfile.BadZipFile, KeyError):
        raise ShimError(f"{path} is not a plan that tfshim can read. Plan again.") from None
