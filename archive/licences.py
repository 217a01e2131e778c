"""The licences of an archive's parts, and a list of those parts."""

import importlib.metadata
import shutil
from pathlib import Path

import rattler

NOTICE = """\
Beside tfshim, this archive holds the parts below. Each has a directory here with its licence.

{parts}

The conda-forge packages are here in part, and mostly without their symbols. The recipe of each,
with the address of its source, is in that package and in its feedstock.

"sysroot" is the GNU C Library, in lib/glibc, where you may replace it. One text in libc.so.6 was
changed: the default order of host look-ups is "files dns".

musl is linked into the launcher. pysequoia holds Sequoia PGP, which is under the LGPL, version 2 or
later: see COPYING.LIB in the directory of "sysroot".
"""


def collect(
    packed: list[str], packages: dict[str, rattler.PrefixRecord], tools: Path, root: Path
) -> None:
    def texts_of(name: str) -> list[Path]:
        unpacked = Path(str(packages[name].extracted_package_dir))
        return [*unpacked.glob("info/licenses/**/*"), *unpacked.glob("**/share/licenses/*/*")]

    texts = {name: texts_of(name) for name in packed}
    texts["libgcc"] += texts_of("readline")  # it brings only its exception to the GPL, version 3
    texts["musl"] = [tools / "lib" / "zig" / "libc" / "musl" / "COPYRIGHT"]
    parts = [f"{n} {packages[n].version} {packages[n].build} (conda-forge)" for n in packed]
    parts.append("musl (as Zig has it)")
    for wheel in importlib.metadata.distributions(path=[str(root / "lib" / "site-packages")]):
        if wheel.name != "tfshim":
            own = (file for file in wheel.files or () if file.parts[0].endswith(".dist-info"))
            texts[wheel.name] = [Path(f.locate()) for f in own if "licen" in str(f).lower()]
            parts.append(f"{wheel.name} {wheel.version} (Python package)")

    for name, paths in texts.items():
        if not (files := [path for path in paths if path.is_file()]):
            raise SystemExit(f"{name} came without a licence, so it cannot be packed.")
        (folder := root / "licenses" / name).mkdir(parents=True)
        for path in files:
            shutil.copy(path, folder)
    listed = "\n".join(f"  {part}" for part in sorted(parts, key=str.lower))
    (root / "licenses" / "README").write_text(NOTICE.format(parts=listed))
