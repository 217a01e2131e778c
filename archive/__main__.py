import hashlib
import sys
import tempfile
from pathlib import Path

from archive import build, conda

machines = sys.argv[1:] or list(conda.PLATFORMS)
if unknown := set(machines) - set(conda.PLATFORMS):
    sys.exit(f"no archive for {', '.join(unknown)}. Choose from {', '.join(conda.PLATFORMS)}.")
if sys.platform != "linux":
    sys.exit("the archives are built on Linux.")

dist = build.PROJECT / "dist"
dist.mkdir(exist_ok=True)
for earlier in dist.glob("tfshim-*-linux-*.tar.gz"):  # the Dockerfile must find only one
    earlier.unlink()
tools, checksums = conda.tools(), ""
for machine in machines:
    with tempfile.TemporaryDirectory() as work:
        path = build.archive(machine, tools, Path(work), dist)
    checksums += f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n"
    print(f"dist/{path.name}: {path.stat().st_size / 1e6:.1f} MB")
(dist / "SHA256SUMS").write_text(checksums)
