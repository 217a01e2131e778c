"""The libraries that are slow to import, or not on every system. Each loads on first use."""

from tfshim import LazyModule, load_on_first_use

TYPE_CHECKING = False  # `typing` is itself slow to import, and the launcher comes here
if TYPE_CHECKING:
    import ast, base64, contextlib, difflib, fcntl, filecmp, hashlib, json, msvcrt, pkgutil, select
    import re, shlex, shutil, signal, subprocess
    import tempfile, termios, tomllib, traceback, tty, typing, uuid, zipfile, zlib
    import nt
    import msgspec, platformdirs, psutil, tenacity, tree_sitter, tree_sitter_hcl
    from rich import console as rich_console, progress as rich_progress, table as rich_table
else:
    import _signal as signal  # the same with plain numbers, which spares `enum`

    rich_console, rich_progress, rich_table = (
        LazyModule(f"rich.{name}") for name in ("console", "progress", "table")
    )

load_on_first_use(__name__, prefix="")
