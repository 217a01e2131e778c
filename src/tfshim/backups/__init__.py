"""Backups around the user's own commands. Such a command runs even when none can be kept."""

ID = "state-backup"
