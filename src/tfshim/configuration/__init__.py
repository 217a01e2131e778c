"""What a directory declares, and what `init` recorded there."""

from tfshim import load_on_first_use

load_on_first_use(__name__)
