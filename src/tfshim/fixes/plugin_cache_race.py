"""Jobs that share a plugin cache overwrite the providers that the others are running."""

from tfshim.fixes import EVERY_RELEASE, Fix, again, in_errors
from tfshim.terraform.call import Call
from tfshim.terraform.streams import Result


def explain(call: Call, result: Result) -> str | None:
    shared = call.getenv("TF_PLUGIN_CACHE_DIR")
    if in_errors(result, "text file busy" + ("|the cached package for" if shared else "")):
        return (
            "another job may be writing to the same plugin cache. Give each job its own "
            f"TF_PLUGIN_CACHE_DIR, or commit .terraform.lock.hcl. Then run `{again(call, 'init')}`."
        )
    return None


FIX = Fix(
    id="plugin-cache-race",
    summary="Explains the errors of jobs that share a plugin cache.",
    report="https://github.com/hashicorp/terraform/issues/31964",
    versions=EVERY_RELEASE | {"terraform": ">=0.13"},
    commands=("init", "plan", "apply", "destroy"),
    tested="source",
    explain=explain,
)
