import json

import pytest

from integration import binaries, recorded
from integration.recorded import resources
from tests.builders import state_of
from tests.sandbox import ASK, notes, ok

CASES = recorded.load("leftover-*")
REAL = str(binaries.terraform("0.12.31"))
FAILING = CASES["leftover-dependent@0.12.19"]
BUG = "this is a bug in Terraform"


def applies(wanted):
    return [
        pytest.param(case, step, id=f"{name}-{step['name']}")
        for name, case in CASES.items()
        for step in case["steps"]
        if step["argv"][0] in ("apply", "destroy") and wanted(step)
    ]


SOUND = applies(lambda step: BUG not in step["stderr"])
LEFTOVERS = applies(lambda step: BUG in step["stderr"] and step["version"] == "0.12.19")
FALSE_ERRORS = applies(lambda step: BUG in step["stderr"] and step["version"] != "0.12.19")


def recorded_end(step):
    return step.get("after") or step["before"]


def replay(project, case, step, backend=None, **changes):
    for files in case["configs"]:
        project.write(files)
    project.write({"p.tfplan": "PK"})
    if backend:
        project.write({"backend.tf": backend.block()}).init()
        backend.state = step["before"]
    else:
        project.write({"terraform.tfstate": step["before"]})
    answers = {step["argv"][0]: recorded.answer(step, backend) | changes}
    project.standin(step["version"], answers, REAL)
    # The stand-in has no plan for the guard to read.
    return project.shim(*step["argv"], TFSHIM_GUARD="off", TFSHIM_DISABLE="state-stamp")


def without_module_husks(state):
    return [r for r in resources(state) if r["instances"] or "module" not in r]


@pytest.mark.parametrize(("case", "step"), SOUND)
def test_a_recording_without_the_fault_ends_as_it_did(on, case, step):
    project = on("0.12.31")
    done = replay(project, case, step)
    assert (done.returncode, done.stdout) == (step["exit"], step["stdout"])
    entries = recorded_end(step)["resources"]
    pruned = [r for r in entries if r["instances"] or "module" not in r]
    assert project.state()["resources"] in (entries, pruned)


def assert_completed(project, step, done):
    assert "complete!" in ok(done).stdout
    assert "Error" not in done.stderr
    assert [call["command"] for call in project.calls()].count(step["argv"][0]) == 1


@pytest.mark.parametrize(("case", "step"), LEFTOVERS)
def test_what_0_12_19_left_is_pruned(on, case, step):
    project = on("0.12.31")
    assert_completed(project, step, replay(project, case, step))
    assert resources(project.state()) == without_module_husks(recorded_end(step))


@pytest.mark.parametrize(("case", "step"), FALSE_ERRORS)
def test_a_false_error_is_dropped_and_the_state_stays(on, case, step):
    project = on("0.12.31")
    assert_completed(project, step, done := replay(project, case, step))
    assert project.state() == recorded_end(step)
    assert "module.m was false: it still exists" in done.stderr


def test_prints_what_terraform_withheld(on):
    step = FAILING["steps"][0]
    done = ok(replay(on("0.12.31"), FAILING, step))
    ((name, output),) = step["after"]["outputs"].items()
    assert done.stdout == step["stdout"] + (
        "\nApply complete! Resources: 2 added, 0 changed, 3 destroyed.\n"
        f"\nOutputs:\n\n{name} = {output['value']}\n"
    )


def test_on_a_remote_backend(on, http):
    case = CASES["leftover-savedplan-http@0.12.19"]
    step = case["steps"][1]
    project = on("0.12.31")
    ok(replay(project, case, step, http))
    assert resources(http.state) == without_module_husks(step["after"])
    assert resources(json.loads(project.backups()[0].read_text())) == resources(step["after"])
    assert http.lock is None


def test_another_error_keeps_the_failure(on):
    step = FAILING["steps"][0]
    stderr = step["stderr"] + "\nError: Error running command 'exit 3': exit status 3\n\n"
    done = ok(replay(on("0.12.31"), FAILING, step, stderr=stderr), 1)
    assert done.stderr.startswith(stderr)
    assert done.stdout == step["stdout"]


def test_a_named_module_with_live_objects_keeps_the_failure(on):
    step = FAILING["steps"][0] | {"after": state_of("module.m.null_resource.a[0]")}
    project = on("0.12.31")
    assert "still has objects" in ok(replay(project, FAILING, step), 1).stderr
    assert project.state() == step["after"]


@pytest.mark.parametrize("version", ["0.12.18", "0.12.20"])
def test_other_releases_are_left_alone(on, version):
    step = FAILING["steps"][0] | {"version": version}
    done = ok(replay(on("0.12.31"), FAILING, step), 1)
    assert done.stderr == step["stderr"]


GONE = "  # module.m.null_resource.a[0] will be destroyed\n\nPlan: 0 to add, 1 to destroy.\n"


def test_a_guarded_apply_behind_a_wrapper_still_ends_mended(on):
    step, project = FAILING["steps"][0], on("0.12.31")
    project.write(FAILING["configs"][1] | {"terraform.tfstate": step["before"]})
    answers = {"plan": {"stdout": GONE}, "apply": recorded.answer(step)}
    ok(project.standin("0.12.19", answers, REAL).shim("apply", "-auto-approve"))
    assert [call["command"] for call in project.calls()][:2] == ["plan", "apply"]
    assert resources(project.state()) == without_module_husks(step["after"])


def test_a_guarded_apply_that_asks_still_ends_mended(on):
    step, project = FAILING["steps"][0], on("0.12.31")
    project.write(FAILING["configs"][1] | {"terraform.tfstate": step["before"]})
    project.write(
        {"plan": GONE, "out": step["stdout"], "err": step["stderr"], "new": step["after"]}
    )
    apply = f"cat plan; {ASK}; cp new terraform.tfstate; cat out; cat err >&2; exit 1"
    project.compiled("0.12.19", apply=apply, output=f'exec {REAL} output "$@"')
    done = ok(project.shim("apply", "-auto-approve"))
    assert "2 added, 0 changed, 3 destroyed" in done.stdout and "Enter a" not in done.stdout
    assert resources(project.state()) == without_module_husks(step["after"])


def preflight(project, config, *args):
    husks = ("module.gone.null_resource.a", "module.kept.null_resource.z", "null_resource.z")
    before = state_of("module.live.null_resource.a", empty=husks, writer="0.12.19")
    project.write({"terraform.tfstate": before, "kept/main.tf": "", "p": "PK"} | config)
    done = project.standin("0.12.19").shim(*args, TFSHIM_GUARD="off")
    seen = json.loads(project.calls()[-1]["state"])
    return done, [r.get("module") for r in seen["resources"]]


KEPT = {"main.tf": 'module "kept" {\n  source = "./kept"\n}\n'}


def test_preflight_prunes_only_empty_entries_of_removed_modules(on):
    done, left = preflight(on("0.12.31"), KEPT, "apply", "-auto-approve")
    assert left == ["module.live", "module.kept", None]
    assert len(notes(done)) == 1


@pytest.mark.parametrize(
    ("config", "args"),
    [
        (KEPT, ["plan"]),
        (KEPT, ["apply", "p"]),
        (KEPT, ["apply", "-state-out=other"]),
        (KEPT | {"broken.tf": 'module "gone" {{'}, ["apply"]),
        (KEPT | {"more.tf.json": {"module": {"gone": {"source": "./kept"}}}}, ["apply"]),
    ],
)
def test_preflight_leaves_alone(on, config, args):
    done, left = preflight(on("0.12.31"), config, *args)
    assert len(left) == 4
    assert done.stderr == ""


def test_the_entry_of_a_configured_count_of_zero_stays(on):
    case = CASES["leftover-legit-husk@0.12.19"]
    step = case["steps"][0] | {"argv": ["apply"], "after": None}
    project = on("0.12.31")
    ok(replay(project, case, step))
    assert project.state() == step["before"]


if LIVE := binaries.extra_releases():

    @pytest.mark.parametrize("guard", ["off", "warn"])
    @pytest.mark.parametrize("name", [name for name in CASES if name.split("@")[1] in LIVE])
    def test_live(on, name, guard):
        case, project = CASES[name], on(name.split("@")[1])
        project.applied(case["configs"][0])
        for files in case["configs"][1:]:
            project.write(files).init()
        for step in case["steps"]:
            by_the_user = not {"plan", "apply", "destroy", "mv", "rm"}.isdisjoint(step["argv"])
            if by_the_user and "stale" not in step["stderr"] and "same-serial" not in step["name"]:
                argv = [arg for arg in step["argv"] if arg != "-detailed-exitcode"]
                ok(project.shim(*argv, stdin="yes\n", TFSHIM_GUARD=guard))
        ok(project.shim("apply", "-auto-approve", TFSHIM_GUARD=guard))
        ok(project.bare("apply", "-auto-approve"))
        project.assert_clean()
