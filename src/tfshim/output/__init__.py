"""What Terraform prints: its streams, errors, prompts and plans. Nothing here runs it."""

from tfshim import load_on_first_use

load_on_first_use(__name__)
