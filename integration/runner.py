"""As much of a GitHub Actions runner as the Action needs."""

import re
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[1]


def check_out(project):
    """A checkout of tfshim beside the project."""
    target = project.root / "checkout"
    for name in ("src", "shims", ".github"):
        shutil.copytree(ROOT / name, target / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, target)
    return target


def action(project, checkout, **env):
    """Run the Action's step. The project's later runs get what it has set."""
    files = {f"GITHUB_{name}": project.tmp / name for name in ("ENV", "PATH", "OUTPUT")}
    for path in files.values():
        path.write_text("")
    given = files | {"RUNNER_TEMP": project.tmp, "GITHUB_ACTION_PATH": checkout / "shims/action"}
    script = (checkout / "shims/action/action.yml").read_text().partition("run: |\n")[2]
    project.env["PATH"] = project.env["PATH"].removeprefix(f"{project.shims}:")
    done = project.run("sh", "-ec", script, **{n: str(v) for n, v in given.items()} | env)
    settings = re.findall(r"(?s)(\w+)<<(\w+)\n(.*?)\n\2\n", files["GITHUB_ENV"].read_text())
    project.env |= {name: value for name, _, value in settings}
    for folder in files["GITHUB_PATH"].read_text().splitlines():
        add_path(project, folder)
    return done


def add_path(project, folder):
    project.env["PATH"] = f"{folder}:{project.env['PATH']}"
