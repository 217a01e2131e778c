"""Writes docs/catalogue.md from the fixes' declarations: `make docs`."""

from tfshim import catalogue, fixes

HEAD = """\
# The catalogue

Generated from the declarations in `src/tfshim/` by `make docs`. `tfshim fixes` marks the
ones that apply to your binary, and the `disable` setting switches any of them off.
"""


def render():
    everything, page = catalogue.everything(), HEAD
    for kind in fixes.KINDS:
        own = [fix for fix in everything if fix.kind == kind]
        rows = "".join(f"| [{fix.id}](#{fix.id}) | {fix.summary} |\n" for fix in own)
        page += f"\n| {kind.capitalize()} | What it does |\n|---|---|\n{rows}"
    return page + "".join(map(_section, everything))


def _section(fix):
    fault = fix.fault.strip()
    commands = ", ".join(f"`{c}`" for c in fix.commands).replace("`*`", "any") or "none"
    commands += "; `tfshim doctor` looks for it" if fix.examine else ""
    report = f"- Upstream: <{fix.report}>\n" if fix.report else ""
    return (
        f"\n## {fix.id}\n\n{fault}\n\n- Releases: {fix.releases}\n- Commands: {commands}\n"
        f"- Evidence: {fixes.TESTED[fix.tested]}\n{report}"
    )


if __name__ == "__main__":
    print(render(), end="")
