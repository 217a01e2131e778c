"""Backups around the user's own commands. Such a command runs even when none can be kept."""

from tfshim import load_on_first_use

load_on_first_use(__name__)

ID = "state-backup"
