"""Old releases ignore a signal sent to their process, or stop and then report success.

Before 1.1 the process that a CI runner signals is only a launcher. Before 0.15 a cancelled
apply prints "Apply complete!" and exits 0, with the work half done.
"""

from tfshim.fixes import REFUSALS, Call, Fix, Result, Run, on

ID = "cancelled-apply"


def wrap(call: Call, run: Run) -> Result:
    result = run(call)  # supervision is what delivers the signal
    # Terraform's own line also tells of a signal that went to it and not to the shim.
    heard = b"Interrupt received.\nPlease wait for Terraform" in result.stdout
    if result.status or not (result.interrupted or heard):
        return result
    reason = "the run was cancelled and may be unfinished, so its exit status is 1, not 0"
    return result._replace(status=1, interrupted=True).with_note(ID, reason)


FIX = Fix(
    id=ID,
    kind=REFUSALS,
    summary="Delivers a cancellation as one interrupt, and fails the apply that it cut short.",
    report="https://github.com/hashicorp/terraform/issues/26738",
    versions={"terraform": "<1.1"},
    commands=on("apply", "destroy", "refresh"),
    wrap=wrap,
)
