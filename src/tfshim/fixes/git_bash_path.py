"""Git Bash takes an id such as /subscriptions/… for a path, and puts its own root in front."""

import os

from tfshim.fixes import ARGUMENTS, EVERY_RELEASE, Call, Fix, Rewrite, on, rewritten


def rewrite(call: Call) -> Rewrite | None:
    operands = call.invocation.operands
    if len(operands) != 2 or not call.getenv("MSYSTEM") or call.getenv("MSYS_NO_PATHCONV"):
        return None
    installed = call.getenv("EXEPATH") or "C:/Program Files/Git"
    root = installed.replace("\\", "/").rstrip("/").removesuffix("/bin")
    if not operands[1].startswith(root + "/") or os.path.exists(operands[1]):
        return None
    typed = call.invocation.with_operands(operands[0], operands[1].removeprefix(root))
    return rewritten(call, typed, "removed the directory that Git Bash put in front of the id")


FIX = Fix(
    id="git-bash-path",
    kind=ARGUMENTS,
    summary="Takes Git Bash's own directory off the front of an import id.",
    report="https://github.com/hashicorp/terraform/issues/20565",
    versions=EVERY_RELEASE,
    commands=on("import"),
    tested="source",
    rewrite=rewrite,
)
