import importlib
import sys
import tempfile
from pathlib import Path

SUITES = ("startup", "fixes", "commands", "guard", "moves", "upgrade", "large_state", "doctor")

for name in sys.argv[1:] or SUITES:
    suite = importlib.import_module(f"{__package__}.{name}")
    print(f"\n## {suite.__doc__.splitlines()[0]}\n")
    with tempfile.TemporaryDirectory() as folder:
        suite.main(Path(folder))
