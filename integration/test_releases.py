import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from integration import binaries
from integration.mirror import SMALL, Mirror, new_key, zipped
from tests.sandbox import notes, ok
from tfshim.releases.sources import platform_of

PIN = ".terraform-version"


@pytest.fixture
def mirror(tmp_path):
    with Mirror(tmp_path) as server:
        yield server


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


def test_no_key_is_fetched_by_default(on, mirror):
    mirror.publish("1.2.3", SMALL)
    ok(on("1.15.5").tfshim("get", "1.2.3", TFSHIM_MIRROR=mirror.env["TFSHIM_MIRROR"]), 1)
    assert mirror.requests and all("SHA256SUMS" in path for path in mirror.requests)


def test_a_release_with_no_build_for_this_machine(on, mirror):
    project, other = on("1.15.5"), f"{sys.platform}_s390x"
    mirror.publish("0.12.20", SMALL, platform=other)
    said = ok(project.tfshim("get", "0.12.20", **mirror.env), 127).stderr
    assert f"has no build for {platform_of('0.12.20')}. Run it on {other}, or set" in said
    mirror.publish("0.12.31", SMALL)
    assert "pin 0.12.31, which has one" in project.tfshim("get", "0.12.20", **mirror.env).stderr
    ok(project.tfshim("get", "0.12.31", **mirror.env))


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"])
def test_a_mirror_with_the_companys_own_certificate(on, tmp_path, variable):
    project = on("1.15.5")
    with Mirror(tmp_path, "https") as mirror:
        mirror.publish("1.2.3", SMALL)

        def get(path):
            return project.tfshim("get", "1.2.3", **mirror.env, **{variable: str(path)})

        assert f"{variable} names a path that does not" in ok(get(tmp_path / "typo"), 1).stderr
        assert "certificate is not trusted" in ok(get(tmp_path / "key.asc"), 1).stderr
        assert mirror.requests == []
        ok(get(mirror.authority))


@pytest.mark.parametrize(
    ("pin", "expected"),
    [("~> 1.2.0", "1.2.3"), ("min:^1", "1.2.1"), ("latest-pre", "1.4.0-rc1")],
)
def test_tenvs_pins_download_what_they_name(on, mirror, pin, expected):
    for version in ("1.2.1-beta1", "1.2.1", "1.2.3", "1.3.0", "1.4.0-rc1"):
        mirror.publish(version, SMALL)
    project = on("1.15.5").write({PIN: pin})
    assert f"/{expected}/" in ok(project.tfshim("get", **mirror.env)).stdout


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
