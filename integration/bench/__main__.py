import importlib
import sys
import tempfile
from pathlib import Path

for name in sys.argv[1:] or (
    "startup",
    "fixes",
    "commands",
    "guard",
    "moves",
    "large_state",
    "doctor",
):
    suite = importlib.import_module(f"{__package__}.{name}")
    print(f"\n## {suite.__doc__.splitlines()[0]}\n")
    with tempfile.TemporaryDirectory() as folder:
        suite.main(Path(folder))
