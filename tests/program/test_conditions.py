"""SENSED_IF and UPDATED_IF change no result of a model that keeps to them, and fail the runs of one that does not.
tests/unit/tiles.c cuts the same models into tiles, and tests/device/phases.c gives them to both sorts of kernel."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, command, drove, errors, execute, full_only, notes, run

OUTBREAK = ROOT / "benchmarks/outbreak.c"
# The actions of the first change what every node adds to its stats, at ticks when few nodes change by themselves.
STUDIES = {
    "whispers": (
        'action = [{ id = "rouse", tick = 8 }, { name = "calm", tick = 5, set = { zeal = 0.02 } }]',
        {"num_agents": [9, 33, 300, 4200], "directed": [False, True], "hush": [0, 3]},
    ),
    "beacons": ("", {"num_agents": [0, 1, 40, 900], "lit_share": [0, 0.1, 1], "range": [1, 20]}),
    "outbreak": (
        'set = { first_cases = 9, spread = 0.3 }\naction = [{ id = "rewire", tick = 3 }]',
        {"num_agents": [70, 2500], "directed": [False, True], "keep_rewiring": [False, True]},
    ),
}


def run_study(model, given):
    more, factors = STUDIES[model]
    listed = ", ".join(f'{{ param = "{name}", values = {json.dumps(values)} }}' for name, values in factors.items())
    Path("spec.toml").write_text(
        f'model = "{given}"\nrun = {{ steps = 12 }}\n{more}\n[[block]]\nfactors = [{listed}]\n'
    )
    return run("spec.toml --threads 1")


def source_of(model):
    return (OUTBREAK if model == "outbreak" else ROOT / f"tests/models/{model}.c").read_text()


@pytest.mark.parametrize("model", ["whispers", "beacons", pytest.param("outbreak", marks=full_only)])
def test_the_conditions_change_no_bit(model):
    plain, removed = re.subn(r"#define (SENSED|UPDATED)_IF .*\n", "", source_of(model))
    assert removed
    Path("plain.c").write_text(plain)
    without = run_study(model, "plain.c")
    found = run_study(model, OUTBREAK if model == "outbreak" else model)
    assert len(set(found["digest"].flat)) > found["digest"].size / 2
    for name in ["digest", "Infectious" if model == "outbreak" else "Memory"]:
        np.testing.assert_array_equal(found[name], without[name], name)


def test_a_node_that_is_due_gets_the_same_draws_by_any_name_and_in_any_order():
    draws = "draw_integer(run, me->id % 5, 99) + draw_integer(run, 3, 99) + draw_integer(run, me->id % 3, 99)"
    draws = "".join(f"me->sum = me->sum * 0.5 + {draw};" for draw in draws.split(" + "))
    source = OUTBREAK.read_text().replace("#define FIELDS ", '#define FIELDS FIELD(double, sum, "Of draws") ')
    source = source.replace("    if (me->state == SUS", f"if (me->state == EXPOSED) {{ {draws} }} if (me->state == SUS")
    assert draws in source
    Path("due.c").write_text(source)
    Path("all.c").write_text(re.sub(r"#define UPDATED_IF .*\n", "", source))
    due, every = (
        run(f"{name}.c --set num_agents=2500 --set spread=0.3 --steps 12 --reps 2") for name in ["due", "all"]
    )
    np.testing.assert_array_equal(due["digest"], every["digest"])


@pytest.mark.parametrize(
    ("model", "misuse", "complaint"),
    [
        ("whispers", "hears_all", "sense used a neighbour that SENSED_IF leaves out"),
        ("whispers", "cuts_any", "would have added or cut an edge"),
        ("whispers", "changes_idle", "a node that UPDATED_IF leaves out would have changed"),
        ("whispers", "draws_idle", "or made a draw"),
        ("beacons", "sees_all", "sense used a neighbour that SENSED_IF leaves out"),
    ],
)
def test_a_condition_that_leaves_out_too_much_fails_the_run(model, misuse, complaint):
    run(f"{model} --steps 2 --set misuse={misuse} --vary num_agents=60,20000", code=3)
    assert [complaint in note for note in notes().values()] == [True, True]


@pytest.mark.parametrize(
    ("model", "old", "new", "complaint"),
    [
        ("beacons", "SENSED_IF other->is_lit", "SENSED_IF", "SENSED_IF needs a value"),
        ("beacons", "SENSED_IF other->is_lit", "UPDATED_IF me->is_lit", "has no UPDATED_IF, which is for: network"),
        ("whispers", "#define MAX_MEAN_DEGREE", "#define MESSAGE_FIELDS\n#define MAX_MEAN_DEGREE", "who has a message"),
    ],
)
def test_a_condition_that_cannot_be_used_is_refused(model, old, new, complaint):
    Path("mine.c").write_text(source_of(model).replace(old, new))
    done = drove("models mine.c", code=2)
    assert errors(done)
    assert complaint in done.stderr


@full_only
@pytest.mark.parametrize(
    ("model", "large"), [("whispers", "max_mean_degree=30,300"), ("beacons", "num_agents=40,8000")]
)
def test_a_second_opencl_finds_no_race_or_overrun(model, large):
    if not shutil.which("oclgrind"):
        pytest.skip("Oclgrind is not installed")
    study = f"{model} --steps 1 --vary {large} " + ("--set num_agents=70" if model == "whispers" else "--set range=0.5")
    checks = ["--data-races", "--uniform-writes", "--check-api", "--inst-counts", "--log", "found.log"]
    words = command(f"run {study} --out out.h5 --backend opencl --concurrent 2")
    done = execute(["oclgrind", *checks, "--max-wgsize", "16", "--compute-units", "2", *words])
    assert Path("found.log").read_text() == ""
    assert {"persistent", "sense"} <= set(re.findall(r"Instructions executed for kernel 'drove_(\w+)'", done.stdout))
    drove(f"run {study} --out reference.h5 --backend cpu")
    assert drove("diff reference.h5 out.h5").stdout.startswith("identical")
