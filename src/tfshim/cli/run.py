from tfshim.cli import Command


class Run(Command):
    """Run Terraform through the shim, with nothing installed. Every argument is Terraform's."""

    # Only the help is here: `tfshim.launch` runs the command before this module would load.
    EXAMPLE = "alias terraform='tfshim run'"
    USAGE = "    {progname} ARGS...\n"
