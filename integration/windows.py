"""`make test-windows`: the unit tests and terraform.exe, on Windows Python under Wine."""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from integration import binaries

ROOT = Path(__file__).parents[1]
# pip picks dependencies by this machine's markers, so those for Windows alone are named here.
EXTRAS = ("pytest", "pytest-timeout", "hypothesis", "colorama", "pywin32", "pip")


async def _install_python(prefix):
    import rattler

    records = await rattler.solve(
        ["conda-forge"], ["python 3.11.*"], platforms=["win-64", "noarch"]
    )
    windows = [record for record in records if record.subdir == "win-64"]
    await rattler.install(windows, prefix, platform=rattler.Platform("win-64"), show_progress=False)


def main():
    if not shutil.which("wine"):
        sys.exit("This needs Wine: apt-get install wine wine64")
    prefix = binaries.CACHE / "windows" / "python"
    if not (prefix / "python.exe").exists():
        asyncio.run(_install_python(prefix))
    environ = os.environ | {"WINEPREFIX": str(prefix.with_name("wine")), "WINEDEBUG": "-all"}
    environ |= {"WINEDLLOVERRIDES": "mscoree,mshtml=", "LANG": "C.UTF-8"}
    for library in (prefix / "Library" / "bin").glob("*.dll"):  # as activating the environment does
        if not (prefix / library.name).exists():
            shutil.copy(library, prefix)

    def python(*args):
        # Wine cannot hand a Unix pipe or file to Python as its stdin, but can pass on its own.
        done = subprocess.run(
            ["wine", prefix / "python.exe", *args],
            env=environ,
            cwd=ROOT,
            input=b"",
            capture_output=True,
        )
        print((done.stdout + done.stderr).decode(errors="replace"), end="")
        if done.returncode:
            sys.exit(done.returncode)

    with tempfile.TemporaryDirectory() as wheels:
        pip = (sys.executable, "-m", "pip", "--quiet")
        subprocess.check_call([*pip, "wheel", "--no-deps", "-w", wheels, ROOT])
        (ours,) = Path(wheels).glob("tfshim-*.whl")
        target = ("--platform=win_amd64", "--python-version=3.11", "--only-binary=:all:")
        subprocess.check_call([*pip, "download", *target, "-d", wheels, ours, *EXTRAS])
        (installer,) = Path(wheels).glob("pip-*.whl")
        shutil.unpack_archive(installer, prefix / "Lib" / "site-packages", "zip")
        install = ("-m", "pip", "--isolated", "install", "-q", "--no-warn-script-location")
        offline = ("--no-index", f"--find-links=Z:{wheels}")
        python(*install, *offline, f"Z:{ours}", *EXTRAS)
        python(*install, *offline, "--force-reinstall", "--no-deps", f"Z:{ours}")
    python("-m", "pytest", "-q", "-p", "no:cacheprovider", "--tb=short", "tests", *sys.argv[1:])


if __name__ == "__main__":
    main()
