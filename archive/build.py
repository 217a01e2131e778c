"""One archive. It unpacks to:

tfshim/bin/tfshim               the launcher, of which each installed shim is a copy
tfshim/libexec/                 Python, and the launcher as a `python` for any C library
tfshim/lib/                     the libraries that Python needs, and its standard library
tfshim/lib/site-packages/       tfshim and its dependencies
tfshim/lib/glibc/               used only where the system has no glibc
tfshim/licenses/
"""

import gzip
import shutil
import subprocess
import tarfile
from pathlib import Path

import tfshim
from archive import conda, licences
from tfshim import installer

PROJECT = Path(__file__).parents[1]
MAX_BYTES = 30_000_000
TIMESTAMP = 1_700_000_000  # of every file, so that the same parts give the same archive

# Each package whose shared libraries are packed, with their names.
LIBRARIES = {
    "bzip2": ["libbz2.so.1.0"],
    "libexpat": ["libexpat.so.1"],
    "libffi": ["libffi.so.8"],
    "libgcc": ["libgcc_s.so.1"],
    "liblzma": ["liblzma.so.5"],
    "libzlib": ["libz.so.1"],
    "openssl": ["libcrypto.so.3", "libssl.so.3"],
}
GLIBC = """libc.so.6 libdl.so.2 libm.so.6 libnss_dns.so.2 libnss_files.so.2 libpthread.so.0
libresolv.so.2 librt.so.1 libutil.so.1"""
# The parts of the standard library that tfshim has no use for.
LEFT_OUT = """__pycache__ config-* site-packages test ensurepip venv idlelib lib2to3 pydoc_data
turtle* tkinter _tkinter.* curses _curses* sqlite3 _sqlite3.* readline.* nis.* _crypt.* _uuid.*
ossaudiodev.* _test* _ctypes_test.* xx* _xx*"""

CONSOLE = f"""\
sys.executable = {installer.ARCHIVE_ROOT} + "/libexec/{installer.ARCHIVE_PYTHON}"
from tfshim.launch import console
console()"""


def archive(machine: str, tools: Path, work: Path, dist: Path) -> Path:
    prefix, root = work / "conda", work / "tfshim"
    packages = conda.runtime(machine, prefix)
    _python(prefix, root)
    _wheels(machine, tools, root / "lib" / "site-packages")
    for path in [root / "libexec" / "python", *root.rglob("*.so"), *root.glob("lib/*.so.*")]:
        _run(tools / "bin" / "eu-strip", path)
    # It needs libgcc. Python's own search path leads there only where /proc is mounted.
    (sequoia,) = root.glob("lib/site-packages/pysequoia/*.so")
    _run(tools / "bin" / "patchelf", "--force-rpath", "--set-rpath", "$ORIGIN/../..", sequoia)
    _glibc(prefix / f"{machine}-conda-linux-gnu" / "sysroot" / "lib64", root / "lib" / "glibc")
    _launchers(machine, tools, root)
    # The archive may be read-only, and unpacking it need not keep the files' times.
    options = ["-q", "-f", "--invalidation-mode=unchecked-hash", "-s", work]
    _run(tools / "bin" / "python", "-I", "-m", "compileall", *options, root / "lib")
    packed = ["python", *LIBRARIES, f"sysroot_{conda.PLATFORMS[machine]}"]
    licences.collect(packed, packages, tools, root)
    shutil.copy(PROJECT / "README.md", root)

    path = work / f"tfshim-{tfshim.__version__}-linux-{machine}.tar.gz"
    _pack(root, path)
    if path.stat().st_size > MAX_BYTES:
        raise SystemExit(f"{path.name} is over {MAX_BYTES:,} bytes. Leave more out.")
    return Path(shutil.move(path, dist))


def _run(*argv: object) -> None:
    subprocess.run(list(map(str, argv)), check=True)


def _python(prefix: Path, root: Path) -> None:
    name = f"python{conda.PYTHON}"
    ignored = shutil.ignore_patterns(*LEFT_OUT.split())
    shutil.copytree(prefix / "lib" / name, root / "lib" / name, ignore=ignored)
    (root / "libexec").mkdir()
    shutil.copy(prefix / "bin" / name, root / "libexec" / "python")
    # Without this list, Python would also look for its library in the directories above.
    folders = (name, f"{name}/lib-dynload", "site-packages")
    (root / "libexec" / "python._pth").write_text("".join(f"../lib/{f}\n" for f in folders))
    for libraries in LIBRARIES.values():
        for library in libraries:
            shutil.copy(prefix / "lib" / library, root / "lib")


def _wheels(machine: str, tools: Path, target: Path) -> None:
    options = ["--quiet", "--root-user-action=ignore", "--no-compile", "--only-binary=:all:"]
    options += [f"--target={target}", f"--platform=manylinux2014_{machine}"]
    _run(tools / "bin" / "python", "-I", "-m", "pip", "install", *options, PROJECT)
    shutil.rmtree(target / "bin")
    for note in target.glob("*.dist-info/direct_url.json"):  # it names the builder's directory
        note.unlink()


def _glibc(source: Path, target: Path) -> None:
    target.mkdir()
    shutil.copy(source / f"ld-{conda.OWN_GLIBC}.so", target / "loader")
    for name in GLIBC.split():
        shutil.copy(source / name, target)
    # Without an nsswitch.conf, as on older Alpine, this glibc would ask DNS and skip /etc/hosts.
    usual, libc = b"dns [!UNAVAIL=return] files", target / "libc.so.6"
    before, after = libc.read_bytes().split(usual)
    libc.write_bytes(before + b"files dns".ljust(len(usual)) + after)


def _launchers(machine: str, tools: Path, root: Path) -> None:
    blank = root / "libexec" / installer.ARCHIVE_PYTHON
    options = ["-target", f"{machine}-linux-musl", "-Os", "-s", "-Wall", "-Wextra", "-Werror"]
    _run(tools / "bin" / "zig", "cc", *options, "-o", blank, PROJECT / "shims" / "launcher.c")
    (root / "bin").mkdir()
    (root / "bin" / "tfshim").write_bytes(installer.filled_in(blank.read_bytes(), "", CONSOLE))


def _pack(root: Path, path: Path) -> None:
    def for_any_user(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        runs = entry.isdir() or entry.name.endswith(("/tfshim", "python", "/loader"))
        entry.mode = 0o755 if runs else 0o644
        entry.uid, entry.gid, entry.uname, entry.gname, entry.mtime = 0, 0, "", "", TIMESTAMP
        return entry

    with (
        gzip.GzipFile(path, "wb", mtime=TIMESTAMP) as packed,
        tarfile.open(fileobj=packed, mode="w", format=tarfile.GNU_FORMAT) as tar,
    ):
        tar.add(root, root.name, filter=for_any_user)
