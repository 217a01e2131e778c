"""What is wrong with a set-up, a release, a configuration and its states. It only reads."""

from tfshim import load_on_first_use

load_on_first_use(__name__)
