"""An import to a key that is not configured says "Import successful!", and stores nothing."""

from tfshim.fixes import REFUSALS, WRONG_RESULT, Call, Fix, Result, Run, on
from tfshim.invocation import address
from tfshim.state import stores

ID = "unstored-import"


def wrap(call: Call, run: Run) -> Result:
    result = run(call)
    if result.status or not (target := address.parse("".join(call.invocation.operands[:1]))):
        return result
    stored = {place for place, _ in stores.destination(call).read().state.objects()}
    if target in stored or target.twin in stored:
        return result
    return result._replace(status=1).with_note(
        ID,
        f"nothing was stored, whatever it says above: the configuration has no instance {target}. "
        "Check its key against `count` or `for_each`, and import again.",
    )


FIX = Fix(
    id=ID,
    kind=REFUSALS,
    summary="Fails an `import` that reports success and stores nothing.",
    report="https://github.com/hashicorp/terraform/issues/33292",
    versions={"terraform": ">=1.3,<1.7", "tofu": "<1.11"},
    commands=on("import"),
    wrap=wrap,
    harm=WRONG_RESULT,
    needs=("argument:for_each|argument:count",),
)
