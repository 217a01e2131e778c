"""Writes docs/catalogue.md from the fixes' declarations: `make docs`."""

import sys

from tfshim import fixes

HEAD = """\
# The catalogue

Generated from the declarations in `src/tfshim/fixes/` by `make docs`. `tfshim fixes` marks the
ones that apply to your binary, and the `disable` setting switches any of them off.
"""


def render():
    catalogue = sorted(fixes.catalogue(), key=lambda fix: fix.id)
    rows = "".join(f"| [{fix.id}](#{fix.id}) | {fix.summary} |\n" for fix in catalogue)
    return f"{HEAD}\n| Fix | What it does |\n|---|---|\n{rows}" + "".join(map(_section, catalogue))


def _section(fix):
    fault = sys.modules[fixes.module_name(fix.id)].__doc__.strip()
    commands = ", ".join(f"`{c}`" for c in fix.commands).replace("`*`", "any") or "none"
    commands += "; `tfshim doctor` looks for it" if fix.examine else ""
    report = f"- Upstream: <{fix.report}>\n" if fix.report else ""
    return (
        f"\n## {fix.id}\n\n{fault}\n\n- Releases: {fix.releases}\n- Commands: {commands}\n"
        f"- Evidence: {fixes.TESTED[fix.tested]}\n{report}"
    )


if __name__ == "__main__":
    print(render(), end="")
