"""Carrying a configuration and its states to a newer release. `walk` has the steps."""

from tfshim import load_on_first_use
from tfshim.binary import TOFU, Binary

load_on_first_use(__name__)


def upgrade_command(target: Binary) -> str:
    """A version has no character that a shell would read."""
    return f"tfshim upgrade{' --tofu' * (target.product == TOFU)} {target.version}"
