"""Actions that set parameters."""

from pathlib import Path

import numpy as np
import pytest
from data_models import SUMMING_KINDS, USUAL, all_of, layouts, write_model, write_spec
from harness import FULL, drove, errors, export, full_only, notes, read, run


def action(name, tick, what):
    return f'[[action]]\nname = "{name}"\ntick = {tick}\n{what}\n'


def block(*factors, keys=""):
    return f"[[block]]\n{keys}\nfactors = [{', '.join(factors)}]\n"


LOCKDOWN = action("lockdown", 2, "set = { rate = 0.5, place = 1 }")
LIFT = action("lift", 4, "set = { rate = 2 }")
LEVELS = '{ action = "lockdown", set = "rate", values = [0, 3] }'


@pytest.mark.parametrize(("kind", "backend"), layouts(SUMMING_KINDS, USUAL))
def test_a_value_holds_from_its_tick_until_the_next(kind, backend):
    write_model(kind)
    write_spec(
        LIFT + LOCKDOWN + block('{ action = "lockdown", values = [0, 2, 4, 5] }', LEVELS), "steps = 6\nreplicates = 2"
    )
    found = run(f"mine.toml --backend {backend} --threads 1")
    ticks = np.arange(7)
    for config, (start, level) in enumerate(zip(found["action.lockdown"], found["action.lockdown.rate"], strict=True)):
        # Of two at one tick, the later in the spec has the last word.
        rate = np.where((ticks >= start) & ((ticks < 4) | (start >= 4)), level, np.where(ticks >= 4, 2, 1))
        gains = 6 * rate + np.where(ticks >= start, 20.5, 10)
        assert (found["Rate"][config] == rate).all()
        assert (found["Total"][config] == np.cumsum([0, *gains[:-1]])).all()
    assert list(found["action.lockdown.rate"]) == [0, 3] * 4


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
def test_an_automaton_takes_new_chances_for_its_steps_and_actions(backend):
    write_model("automaton")
    cull = '[[action]]\nid = "cull"\nname = "{}"\ntick = {}\n'
    actions = action("stop", 0, "set = { rate = 0 }") + cull.format("idle", 1) + action("go", 2, "set = { rate = 4 }")
    write_spec(actions + cull.format("all", 4) + action("again", 4, "set = { rate = 0 }"))
    found = run(f"mine.toml --backend {backend}")
    assert list(found["Total"][0, 0]) == [640, 640, 640, 4096, 0, 0, 0]
    assert (found["All"] == all_of()).all()
    assert list(found["Rate"][0, 0]) == [0, 0, 4, 4, 0, 0, 0]


@pytest.mark.parametrize(
    ("kind", "sizes"),
    [
        ("automaton", '{ param = "grid_width", values = [70, 2000] }, { param = "grid_height", values = [1500] }'),
        pytest.param(
            "grid",
            '{ param = "grid_width", values = [9, 700] }, { param = "grid_height", values = [600] }',
            marks=full_only,
        ),
    ],
)
def test_tiles_and_both_device_kernels_give_the_same_bits(kind, sizes):
    write_model(kind)
    actions = action("lockdown", 2, "set = { rate = 0.125 }") + action("lift", 30, "set = { rate = 0.25 }")
    write_spec(actions + block(sizes), "steps = 40")
    alone = run("mine.toml --backend cpu --threads 1")
    for how in ["--backend cpu --threads 4", "--backend opencl"][: 2 if FULL else 1]:
        other = run(f"mine.toml {how}")
        assert all((alone[name] == other[name]).all() for name in ["digest", "Total", "Rate"])


def test_chances_that_an_action_spoils_name_it():
    write_model("automaton")
    write_spec(action("rash", 3, "set = { rate = 8 }"))
    drove("run mine.toml --out out.h5", code=3)
    assert notes()[0].startswith("after action.rash, transition gave chances")


def test_the_value_is_a_column_like_any_other():
    write_model("serial")
    span = '{ action = "lockdown", set = "rate", range = { min = 0, max = 4 } }'
    Path("design.csv").write_text("action.lockdown.rate\n0.25\n")
    table = '[[block]]\ndesign = "table"\nfile = "design.csv"\n'
    write_spec(LOCKDOWN + table + block(span, keys='design = "morris"\nsamples = 4'))
    found = run("mine.toml")
    assert (found["Rate:final"][:, 0] == found["action.lockdown.rate"]).all()
    assert export("out.h5")[0]["action.lockdown.rate"] == "0.25"
    assert list(found["sensitivity/factor"]) == [b"action.lockdown.rate"]
    drove("replay out.h5 --config 3 --replicate 0 --trust --out states.h5")
    write_spec(LOCKDOWN.replace("place = 1", "place = 2") + table + block(span, keys='design = "morris"\nsamples = 4'))
    assert "place = 1" in drove("run mine.toml --out out.h5 --resume", code=2).stderr
    objective = 'objective = { column = "Total:final" }'
    write_spec(f'{LOCKDOWN}[search]\nalgorithm = "random"\nmax_evaluations = 40\n{objective}\nspace = [{span}]\n')
    drove("run mine.toml --out search.h5")
    found = read("search.h5")
    assert found["Total:final"][:40, 0] == pytest.approx(32 + 4 * (6 * found["action.lockdown.rate"][:40] + 20.5))


@pytest.mark.parametrize(
    ("model", "more", "message"),
    [
        ("sir", action("a", 1, "set = { grid_width = 8 }"), "an action cannot set grid_width"),
        ("virus_network", action("a", 1, "set = { average_node_degree = 2 }"), "cannot set average_node_degree"),
        ("sir", action("a", 1, "set = { infection_rate = 7 }"), "infection_rate must be from 0 to 1"),
        (
            "sir",
            action("a", 1, "set = { infection_rate = [0.1] }"),
            'add the factor { action = "a", set = "infection_rate"',
        ),
        ("sir", action("a", 1, "set = { infecton_rate = 0 }"), "infection_rate"),
        ("sir", action("a", 1, "set = {}"), "set needs a parameter"),
        ("sir", action("a", 1, 'id = "seed_outbreak"\nset = { infection_rate = 0 }'), "either an id or set"),
        ("sir", action("lockdown", 1, "set = { infection_rate = 0 }") + block(LEVELS), "lockdown does not set rate"),
        (
            "command",
            '[command]\nargv = ["true"]\nstats = ["y"]\n' + action("a", 1, "set = { x = 1 }"),
            "cannot set a parameter of a program that is running",
        ),
    ],
)
def test_what_cannot_be_set_is_refused(model, more, message):
    Path("spec.toml").write_text(f'model = "{model}"\n{more}')
    assert message in errors(drove("plan spec.toml", code=2))[0]
