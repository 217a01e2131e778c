"""Terraform's command line and addresses. Nothing here does I/O."""

from tfshim import load_on_first_use

load_on_first_use(__name__)
