"""These releases cannot read the results of variable checks that 1.6 and later store."""

from tfshim.fixes import Fix, in_errors
from tfshim.invocation import glance
from tfshim.terraform.binary import release
from tfshim.terraform.call import Call
from tfshim.terraform.streams import Result

_FIXED = {3: "1.3.10", 4: "1.4.7", 5: "1.5.7"}


def explain(call: Call, result: Result) -> str | None:
    if in_errors(result, "unsupported checkable object kind"):
        return (
            f"a newer release wrote this state, and {call.binary} cannot read it; no lock is at "
            f"fault. Run `tfshim pin {_FIXED[release(call.binary.version)[1]]}`."
        )
    return None


FIX = Fix(
    id="checkable-kind",
    summary='Explains "unsupported checkable object kind".',
    report="https://github.com/hashicorp/terraform/issues/34114",
    versions={"terraform": ">=1.3.0,<1.3.10 or >=1.4.0,<1.4.7 or >=1.5.0,<1.5.7"},
    commands=("init", "plan", *glance.WRITING),
    explain=explain,
)
