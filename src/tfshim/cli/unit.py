"""From a terragrunt unit's directory, go where its Terraform runs, with what it would be given."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import msgspec

from tfshim import handover, spawn
from tfshim.errors import ShimError
from tfshim.invocation.parse import INPUT_FLAGS, LOCK_FLAGS, VARIABLE_FLAGS, Flag, Invocation, parse
from tfshim.libraries import json, shutil, subprocess
from tfshim.records import NamedTuple
from tfshim.releases import search

# The environment holds inputs and credentials, so it comes back through a pipe and not a file.
_REPORT = "import json, os; print(); print(json.dumps([os.getcwd(), dict(os.environ)]))"


class _Extra(msgspec.Struct):
    commands: list[str] | None = None
    arguments: list[str] | None = None
    required_var_files: list[str] | None = None
    optional_var_files: list[str] | None = None
    env_vars: dict[str, str] | None = None


class _Terraform(msgspec.Struct):
    extra_arguments: dict[str, _Extra] | None = None


class _Rendered(msgspec.Struct):
    terraform_binary: str = ""
    terraform: _Terraform | None = None


class Workplace(NamedTuple):
    directory: str
    environ: dict[str, str]
    product: str
    plan_args: list[str]

    def enter(self) -> None:
        os.chdir(self.directory)
        os.environ.update(self.environ)

    @contextmanager
    def visited(self) -> Iterator[None]:
        """With its environment for a while."""
        with environment_kept():
            os.environ.update(self.environ)
            yield


@contextmanager
def environment_kept() -> Iterator[None]:
    start, environ = os.getcwd(), dict(os.environ)
    try:
        yield
    finally:
        os.chdir(start)
        os.environ.clear()
        os.environ.update(environ)


def workplace(unit: str) -> Workplace:
    """terragrunt downloads the source, generates its files and runs `init`, as it always does."""
    try:
        rendered = msgspec.json.decode(_ask(unit, "render", "--json"), type=_Rendered)
        said = _ask(unit, "exec", "--in-download-dir", "--", sys.executable, "-ISc", _REPORT)
        directory, environ = json.loads(said)
    except (msgspec.DecodeError, ValueError):
        raise ShimError(
            "cannot read what terragrunt printed. Upgrade it to 1.0 or later."
        ) from None
    plan_args = []
    for extra in ((rendered.terraform and rendered.terraform.extra_arguments) or {}).values():
        if "plan" in (extra.commands or ()):
            present = (
                p for p in extra.optional_var_files or () if os.path.exists(os.path.join(unit, p))
            )
            # Whatever else a unit adds to `plan`, such as -out, is not for a plan of the shim's.
            plan_args += _inputs(extra.arguments or [])
            plan_args += (
                f"-var-file={path}" for path in (*(extra.required_var_files or ()), *present)
            )
            environ |= extra.env_vars or {}
    chosen = os.environ.get("TG_TF_PATH") or rendered.terraform_binary
    program = chosen or ("tofu" if _runs("tofu") else "terraform")
    product, path = search.name_of(program), shutil.which(os.path.expanduser(program))
    if path and program != product and not search.is_shim(path):  # no search of PATH would find it
        environ[f"TFSHIM_{product.upper()}"] = os.path.abspath(path)
    return Workplace(directory, environ | {"PWD": unit}, product, plan_args)


def as_typed(directory: str) -> str:
    """terragrunt names a cache after the unit's path, links and all."""
    typed = os.path.normpath(os.path.join(os.environ.get("PWD", ""), directory))
    same = os.path.isabs(typed) and os.path.realpath(typed) == os.path.realpath(directory)
    return typed if same else os.path.abspath(directory)


def anchored(args: Sequence[str], unit: str) -> list[str]:
    """The arguments of a plan, with the files that the unit's directory has named in full."""

    def absolute(given: Flag, value: str) -> str:
        path = os.path.abspath(os.path.join(unit, value))
        return path if given.name in INPUT_FLAGS and os.path.exists(path) else value

    return parse(["plan", *args]).with_values(absolute).arguments


def _inputs(arguments: list[str]) -> list[str]:
    kept = parse(["plan", *arguments]).only(*VARIABLE_FLAGS, *LOCK_FLAGS, "-parallelism")
    return Invocation(flags=kept).arguments


def _runs(name: str) -> bool:
    found = shutil.which(name)
    return (
        bool(found)
        and not spawn.output(
            [str(found), "-version"], handover.environment({**handover.QUIET}), 30
        )[0]
    )


def _ask(unit: str, *words: str) -> bytes:
    if not (program := shutil.which("terragrunt")):
        raise ShimError(
            f"{unit} is a terragrunt unit, but terragrunt is not on PATH. Put it there."
        )
    environ = handover.environment(
        {"PWD": unit, "TG_NON_INTERACTIVE": "true", "TG_WORKING_DIR": None}
    )
    process = spawn.piped([program, *words], environ, subprocess.DEVNULL, unit)
    stdout, _ = process.communicate()
    if process.returncode:  # its log can quote inputs
        raise ShimError(
            f"`terragrunt {words[0]}` failed in {unit}. Run `terragrunt init` to see why."
        )
    return stdout.rstrip().rpartition(b"\n")[2]
