"""Start-up from the archive, against a normal install. It needs `make dist`"""

import subprocess
import sys

from integration.bench.timing import Idle, against, command, heading, medians, row
from integration.dist.roots import LOADERS, archive
from tests.sandbox import TFSHIM, ok


def main(root):
    if not archive().exists():
        sys.exit("Run `make dist` first.")
    box, shims = Idle(root / "box", "1.15.5"), []
    for name in ("glibc", "musl"):
        (root / name).mkdir()
        subprocess.run(["tar", "-xzf", archive(), "-C", root / name], check=True)
        folder = root / name / "tfshim" / "bin"
        ok(box.run(folder / "tfshim", "install", "--dir", folder))
        shims.append(folder)
    # Launchers that look for the system's loader in vain, as they would on musl.
    loader = LOADERS["x86_64"].encode()
    for path in shims[1].iterdir():
        path.write_bytes(path.read_bytes().replace(loader, loader.upper()))

    heading("Command", "Normal install", "Archive", "Archive, with its own glibc")
    for program, normal, word in (
        ("terraform", box.shim_path, "fmt"),
        ("terraform", box.shim_path, "plan"),
        ("tfshim", TFSHIM, "versions"),
    ):
        paths = [normal, *(folder / program for folder in shims)]
        times = medians([command(box, path, word) for path in paths], 200 if word == "fmt" else 40)
        row(f"`{program} {word}`", *(against(seconds, times[0]) for seconds in times))
