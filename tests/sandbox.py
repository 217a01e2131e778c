"""A user's machine in a temporary directory: a home, a project, the shim and a binary."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from unittest import mock

import psutil

from tfshim import installer
from tfshim.releases.search import program_name
from tfshim.settings import Settings

TFSHIM = str(Path(sys.executable).with_name(program_name("tfshim")))
if not os.path.exists(TFSHIM):
    TFSHIM = str(Path(sys.executable).parent / "Scripts" / "tfshim.exe")
OFFLINE = {
    "CHECKPOINT_DISABLE": "1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "POWERSHELL_TELEMETRY_OPTOUT": "1",
    "POWERSHELL_UPDATECHECK": "Off",
    "TFSHIM_AUTO_INSTALL": "false",
}
INHERITED = ("SYSTEMROOT", "WINEPREFIX", "GOMAXPROCS", "TF_DISABLE_PLUGIN_TLS")
# Terraform's question, for the scripts of `Sandbox.compiled`.
ASK = r"printf '\nDo you want to perform these actions?\n\n  Enter a value: '; read -r answer; echo"
ASK += '; [ "$answer" = yes ] || exit 1'


class Sandbox:
    name = "terraform"

    def __init__(self, root):
        self.root = Path(root).resolve()
        self.dir, self.home, self.tmp, self.shims, self.bin = folders = [
            self.root / name for name in ("project", "home", "tmp", "shims", "bin")
        ]
        for folder in folders:
            folder.mkdir(parents=True)
        self.env = OFFLINE | {name: os.environ[name] for name in INHERITED if name in os.environ}
        self.env |= dict.fromkeys(("HOME", "USERPROFILE"), str(self.home))
        self.env |= {"TMPDIR": str(self.tmp), "LANG": "C.UTF-8"}
        self.env["TFSHIM_HOME"] = str(self.home / "tfshim")
        self.env["PATH"] = os.pathsep.join([str(self.shims), str(self.bin), os.defpath])
        paths = installer.shims_in(str(self.shims))
        with mock.patch.dict(os.environ, self.env):
            installer.install(paths, Settings(home=str(self.root / "installer")))

    def run(self, *argv, stdin=None, cwd=None, **env):
        with subprocess.Popen(
            list(map(str, argv)),
            cwd=cwd or self.dir,
            env=self.env | env,
            stdin=subprocess.DEVNULL if stdin is None else subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        ) as process:
            try:
                printed = process.communicate(stdin.encode() if isinstance(stdin, str) else stdin)
            except BaseException as error:  # such as the test's time limit
                error.add_note("Still running:\n" + "\n".join(_ended(process.pid)))
                raise
        texts = (data.decode(errors="replace") for data in printed)
        done = subprocess.CompletedProcess(process.args, process.returncode, *texts)
        assert "Traceback" not in done.stderr and "a bug in tfshim" not in done.stderr, done.stderr
        return done

    @property
    def shim_path(self):
        return str(self.shims / program_name(self.name))

    @property
    def bare_path(self):
        return str(self.bin / program_name(self.name))

    def shim(self, *args, **options):
        return self.run(self.shim_path, *args, **options)

    def bare(self, *args, **options):
        return self.run(self.bare_path, *args, **options)

    def tfshim(self, *args, **options):
        return self.run(TFSHIM, *args, **options)

    def explain(self, *args, **options):
        done = ok(self.tfshim("explain", "--json", "--show-values", "--", *args, **options))
        return json.loads(done.stdout)

    def write(self, files):
        for name, content in ({"main.tf": files} if isinstance(files, str) else files).items():
            path = self.dir / name
            path.parent.mkdir(parents=True, exist_ok=True)
            text = json.dumps(content, indent=2) if isinstance(content, dict) else content
            path.write_bytes(text.encode() if isinstance(text, str) else text)
        return self

    def read(self, name="terraform.tfstate"):
        return (self.dir / name).read_bytes()

    def state(self, name="terraform.tfstate"):
        return json.loads(self.read(name))

    def backups(self):
        return sorted((self.home / "tfshim" / "history").glob("*.tfstate"))

    def standin(self, version, answers=(), real=None, path=None):
        """Make the binary a stand-in. `answers` maps a command's start to what it does."""
        path = Path(path or self.bare_path)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        banner = "OpenTofu v" + version[5:] if "tofu" in version else f"Terraform v{version}"
        answers = {k: v if isinstance(v, list) else [v] for k, v in dict(answers).items()}
        script = path.with_name(path.name + ".json")
        script.write_text(json.dumps({"banner": banner, "answers": answers, "real": real}))
        source = (
            f"import sys\nsys.path.append({str(Path(__file__).parent)!r})\n"
            f"import standin\nsys.exit(standin.main({str(script)!r}))\n"
        )
        if sys.platform == "win32":
            from pip._vendor.distlib.scripts import ScriptMaker

            maker = ScriptMaker(None, str(path.parent))
            maker.clobber = True
            shebang = f'#!"{sys.executable}"\n'.encode()
            maker._write_script([path.stem], shebang, source.encode(), [], "py")
        else:
            executable(path, f"#!{sys.executable} -IS\n{source}")
        return self

    def compiled(self, version, **scripts):
        """Make the binary a stand-in that is no script: a copy of sh, with a script per command."""
        Path(self.bare_path).unlink(missing_ok=True)
        shutil.copy(shutil.which("sh"), self.bare_path)
        return self.write(scripts | {"version": f"echo Terraform v{version}"})

    def calls(self):
        log = self.bin / "calls.jsonl"
        return [json.loads(row) for row in log.read_text().splitlines()] if log.exists() else []


def _ended(pid):
    """Kill a process and those that it started, and give their command lines."""
    first, lines = psutil.Process(pid), []
    for process in (first, *first.children(recursive=True)):
        with suppress(psutil.Error):
            lines.append(shlex.join(process.cmdline()))
            process.kill()
    return lines


def executable(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


def ok(done, status=0):
    assert done.returncode == status, f"{done.args}\n{done.stdout}\n{done.stderr}"
    return done


def notes(done):
    return [line for line in done.stderr.splitlines() if line.startswith("tfshim: ")]
