import json
import os
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from integration import binaries
from integration.mirror import Mirror, new_key, zipped
from tests.sandbox import notes, ok

ROOT = Path(__file__).parents[1]
PIN = ".terraform-version"
SMALL = zipped({"terraform": "#!/bin/sh\necho Terraform v1.2.3\n", "LICENSE.txt": ""})


@pytest.fixture
def mirror(tmp_path):
    server = Mirror(tmp_path)
    yield server
    server.shutdown()
    server.server_close()


def real(version):
    return zipped({"terraform": binaries.terraform(version).read_bytes()})


def installed(project):
    return list(project.home.glob("tfshim/versions/*/*/*"))


def test_eight_first_runs_share_one_download(on, mirror):
    project = on("1.15.5").write({PIN: "0.12.31"})
    archive, _ = mirror.publish("0.12.31", real("0.12.31"))
    with ThreadPoolExecutor(8) as pool:
        runs = list(pool.map(lambda _: project.shim("version", **mirror.env), range(8)))
    assert {ok(done).stdout for done in runs} == {"Terraform v0.12.31\n"}
    assert mirror.requests.count(archive) == 1
    mirror.requests.clear()
    ok(project.write({PIN: "latest:^0"}).shim("version", **mirror.env))
    assert mirror.requests == []


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("changed zip", "does not match its signed checksum"),
        ("changed checksums", "no valid signature"),
        ("wrong key", "no valid signature"),
        ("no signature", "no valid signature"),
        ("the mirror's own key", "C874011F0AB405110D02105534365D9472D7468F"),
        ("cut connection", "connection was cut"),
        ("escaping paths", "leave its directory"),
        ("no such release", "does not exist"),
    ],
)
def test_a_bad_download_installs_nothing(on, mirror, fault, said):
    project, env = on("1.15.5"), dict(mirror.env)
    content = zipped({"terraform": "x", "../../evil": "x"}) if fault == "escaping paths" else SMALL
    archive, sums = mirror.publish(
        "1.2.3", content, key=new_key() if fault == "wrong key" else None
    )
    if fault.startswith("changed"):
        mirror.files[archive if "zip" in fault else sums] += b"\n"
    elif fault in ("no signature", "no such release"):
        del mirror.files[sums + ".sig" * (fault == "no signature")]
    elif fault == "the mirror's own key":
        del env["TFSHIM_SIGNING_KEY"]
    mirror.cuts = 9 * (fault == "cut connection")
    assert said in ok(project.tfshim("get", "1.2.3", **env), 1).stderr
    assert installed(project) == [] and not list(project.root.rglob("evil"))


def test_a_resigned_release_a_pinned_fingerprint_a_proxy_and_one_cut(on, mirror):
    project = on("1.15.5")
    _, sums = mirror.publish("1.2.3", SMALL)
    good = mirror.files[sums + ".sig"]
    mirror.publish("1.2.3", SMALL, key=new_key())
    mirror.files[sums + ".72D7468F.sig"], mirror.cuts = good, 1
    url = mirror.env["TFSHIM_MIRROR"]
    env = {"TFSHIM_MIRROR": url.replace("//", "//me:hunter2@"), "http_proxy": url}
    env["TFSHIM_SIGNING_KEY"] = mirror.key.extract_certificate().fingerprint.upper()
    done = ok(project.tfshim("get", "latest", **env))
    assert done.stdout == f"{installed(project)[0]}\n" and "hunter2" not in done.stderr
    assert all(path.startswith(url) for path in mirror.requests)  # as a proxy is asked
    assert all(headers["Authorization"] == "Basic bWU6aHVudGVyMg==" for headers in mirror.headers)


def test_opentofu_and_the_setting_that_forbids_downloads(on, mirror):
    project = on("1.15.5")
    mirror.publish("1.2.3", zipped({"tofu": "#!/bin/sh\necho OpenTofu v1.2.3\n"}), "tofu")
    ok(project.tfshim("pin", "--tofu", "v1.2.3", **mirror.env))
    tofu = project.shims / "tofu"
    ok(project.run(tofu, "version", **mirror.env | {"TFSHIM_AUTO_INSTALL": "false"}), 127)
    assert mirror.requests == []
    assert ok(project.run(tofu, "version", **mirror.env)).stdout == "OpenTofu v1.2.3\n"


def test_each_directory_gets_its_binary_and_an_edit_counts_at_once(on):
    project = on("1.3.9").write(
        {f"old/{PIN}": "0.12.31", f"new/{PIN}": "1.15.5", "new/a/b/c/x": ""}
    )
    for version in ("0.12.31", "1.15.5"):
        (project.home / ".tfenv" / "versions").mkdir(parents=True, exist_ok=True)
        (project.home / ".tfenv" / "versions" / version).symlink_to(
            binaries.terraform(version).parent
        )

    def version(folder, *options):
        return ok(project.shim(*options, "version", cwd=project.dir / folder)).stdout.split()[1]

    for _ in ("worked out", "cached"):
        assert [version(f) for f in ("old", "new/a/b/c", ".")] == ["v0.12.31", "v1.15.5", "v1.3.9"]
        assert version("old", "-chdir=../new") == "v1.15.5"
    project.write({f"new/{PIN}": "0.12.31"})
    assert version("new/a/b/c") == "v0.12.31"
    project.write({f"new/a/{PIN}": "latest"})
    assert version("new/a/b/c") == "v1.15.5"

    project.write('terraform {\n  required_version = "> 1.4"\n}\n')
    for _ in ("worked out", "cached"):
        assert ok(project.shim("validate")).stderr == ""
        assert "using Terraform 1.15.5" in notes(project.shim("refresh", TFSHIM_DISABLE="all"))[0]
    listed = json.loads(ok(project.tfshim("versions", "--json")).stdout)
    assert [(row["version"], row["chosen_by"]) for row in listed] == [
        ("0.12.31", None),
        ("1.15.5", "required_version"),
    ]


def test_the_cached_path_loads_no_fix(on):
    project = on("1.15.5")
    ok(project.shim("version"))
    done = ok(project.run(sys.executable, "-IS", "-X", "importtime", project.shim_path, "version"))
    assert "tfshim.launch" in done.stderr and not re.search(r"pipeline|typing| re\n", done.stderr)


def test_completion(on):
    project = on("1.15.5").write({".tfshim.toml": "typo = 1"})
    for line, args in (
        ("terraform wor", ("wor", "terraform")),
        ("terraform plan .", (".", "plan")),
    ):
        bare, shim = (
            run("terraform", *args, COMP_LINE=line) for run in (project.bare, project.shim)
        )
        assert (shim.stdout, shim.stderr) == (bare.stdout, "")
    assert (
        "workspace"
        in project.shim("terraform", "wor", "terraform", COMP_LINE="terraform wor").stdout
    )


def sources(target):
    for name in ("src", "shims"):
        shutil.copytree(ROOT / name, target / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, target)


def installer_environment():
    """pip needs this machine's own settings to reach its index."""
    kept = {
        n: v for n, v in os.environ.items() if re.match(r"PIP_|SSL_|.*_(proxy|PROXY|BUNDLE)$", n)
    }
    path = f"{Path(sys.executable).parent}:{os.defpath}"
    return kept | {"PATH": path, "HOME": os.path.expanduser("~")}


def test_the_dockerfiles_commands_give_a_shim_for_any_user(on, mirror, tmp_path_factory):
    project, prefix = on("1.15.5"), tmp_path_factory.mktemp("image")
    text = (ROOT / "shims" / "Dockerfile").read_text().replace("\\\n", "")
    (commands,) = re.findall(r"(?m)^RUN (python3 .*)", text)
    sources(prefix / "source")
    mirror.publish("0.12.31", real("0.12.31"))
    arguments = {"PREFIX": str(prefix), "TERRAFORM_VERSION": "0.12.31"}
    ok(project.run("sh", "-c", commands, **installer_environment() | mirror.env | arguments))
    shutil.rmtree(prefix / "source")
    assert all(path.stat().st_mode & 0o004 for path in prefix.rglob("*"))

    path = re.search(r"(?m)^ENV PATH=(.*)", text)[1].replace("$", "")
    del project.env["TFSHIM_HOME"]
    user = {"PATH": path.format(**arguments, PATH=os.defpath), "HOME": "/dev/null/read-only"}
    project.write('output "o" {\n  value = 1\n}\n')
    assert "o = 1" in ok(project.run("sh", "-c", "terraform apply -auto-approve", **user)).stdout
    assert "0.12.31" in ok(project.run("sh", "-c", "tfshim explain -- plan", **user)).stdout


def test_the_action_passes_actionlint_and_its_script_works(on, mirror):
    project = on("1.15.5")
    sources(project.dir)
    steps = (
        "      - id: shim\n        uses: ./shims/action\n        with:\n          version: 1.2.3\n"
    )
    steps += "      - run: echo '${{ steps.shim.outputs.history }}'\n"
    workflow = f"on: push\njobs:\n  apply:\n    runs-on: ubuntu-latest\n    steps:\n{steps}"
    project.write({".github/workflows/ci.yml": workflow, ".git/HEAD": ""})
    ok(project.run(binaries.tool("actionlint")))
    project.write({".github/workflows/ci.yml": workflow.replace("version:", "typo:")})
    ok(project.run(binaries.tool("actionlint")), 1)

    mirror.publish("1.2.3", SMALL)
    script = project.read("shims/action/action.yml").decode().partition("run: |\n")[2]
    runner = {f"GITHUB_{name}": str(project.tmp / name) for name in ("ENV", "PATH", "OUTPUT")}
    runner |= {
        "RUNNER_TEMP": str(project.tmp),
        "GITHUB_ACTION_PATH": str(project.dir / "shims/action"),
    }
    ok(
        project.run(
            "bash", "-ec", script, **installer_environment() | mirror.env | runner, VERSION="1.2.3"
        )
    )
    later = dict(line.split("=", 1) for line in (project.tmp / "ENV").read_text().split())
    later["PATH"] = f"{(project.tmp / 'PATH').read_text().strip()}:{os.defpath}"
    assert ok(project.run("sh", "-c", "terraform version && tfshim -v", **later)).stdout.startswith(
        "Terraform v1.2.3"
    )
