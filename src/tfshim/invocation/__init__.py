"""Terraform's command line and addresses. Nothing here does I/O."""
