"""Constraints among parameters, and parameters that are derived from others."""

import math
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, drove, errors, export, run
from scipy import stats

UNIT = '{ param = "x1", range = { min = 0, max = 1 } }, { param = "x2", range = { min = 0, max = 1 } }'
TENTHS = UNIT.replace("max = 1", "max = 1, step = 0.1")


def spec(top, rest, model="ishigami"):
    Path("spec.toml").write_text(f'model = "{model}"\n{top}\n[run]\nsteps = 0\n{rest}')
    return "spec.toml"


def block(factors=UNIT, design="factorial", samples=0):
    return f'[[block]]\ndesign = "{design}"\n{f"samples = {samples}" if samples else ""}\nfactors = [{factors}]'


def test_a_grid_keeps_the_configs_that_a_person_would():
    found = run(spec('constraints = ["x1 < x2", "x1 + x2 <= 0.3"]', block(TENTHS)))
    assert list(zip(found["x1"], found["x2"], strict=True)) == [(0, 0.1), (0, 0.2), (0, 0.3), (0.1, 0.2)]
    assert "4 configs" in drove("plan spec.toml").stdout
    Path("spec.toml").write_text(Path("spec.toml").read_text().replace("x1 < x2", "x1<x2"))
    drove("run spec.toml --out out.h5 --resume")
    Path("spec.toml").write_text(Path("spec.toml").read_text().replace("x1<x2", "x1<=x2"))
    assert "constraints" in errors(drove("run spec.toml --out out.h5 --resume", code=2))[0]


@pytest.mark.parametrize("design", ["random", "sobol", "lhs"])
def test_a_sample_has_its_size_and_is_uniform_over_what_is_allowed(design):
    found = run(
        spec('constraints = ["x1 + x2 <= 0.5"]', block(design=design, samples=512)), ranks=2 * (design == "lhs")
    )
    assert len(set(found["x1"])) == 512
    assert (found["x1"] + found["x2"] <= 0.5).all()
    assert stats.kstest(2 * found["x1"], stats.beta(1, 2).cdf).pvalue > 0.01


EXPRESSIONS = {
    "-x1 ^ 2 + 2 ** -1": lambda a, b: -(a**2) + 0.5,
    "2 ^ 3 ^ x2 / 100": lambda a, b: 2**3**b / 100,
    "1 - x1 - x2 / 2 * 3": lambda a, b: 1 - a - b / 2 * 3,
    "if(0.2 < x1 < 0.8 and not x2 > 0.5 or x2 == 1, min(x1, x2, 0.4), max(x1, 2))": lambda a, b: (
        min(a, b, 0.4) if (0.2 < a < 0.8 and b <= 0.5) or b == 1 else 2
    ),
    "sqrt(abs(-x1)) * exp(x2 - 1) + log(1 + x1) - log10(10) * sin(x2) * cos(x1)": lambda a, b: (
        math.sqrt(a) * math.exp(b - 1) + math.log(1 + a) - math.sin(b) * math.cos(a)
    ),
    "floor(x1 / 0.1) % 3 - ceil(x2) + round(`x2` - 0.01)": lambda a, b: round(10 * a) % 3 - math.ceil(b) + (b > 0.5),
}


@pytest.mark.parametrize("text", EXPRESSIONS)
def test_an_expression_means_what_it_does_in_python(text):
    found = run(spec(f'derive = {{ x3 = "{text}" }}', block(TENTHS)))
    expected = [EXPRESSIONS[text](a, b) for a, b in zip(found["x1"], found["x2"], strict=True)]
    np.testing.assert_allclose(found["x3"], expected, rtol=1e-13, atol=1e-15)


def test_derived_values_reach_the_model_its_actions_and_the_file():
    keys = """
        [set]
        delay = 2
        [derive]
        recovery_rate = "infection_rate / r0"
        grid_width = "round(side)"
        grid_height = "grid_width + 0.1 * 30"
        side = "4 * r0"
        action.seed_outbreak = "r0 + delay"
        [[action]]
        id = "seed_outbreak"
        tick = 0
        [[block]]
        factors = [{ param = "r0", values = [3, 6] }]
    """
    Path("spec.toml").write_text(f'model = "sir"\nrun.steps = 12\n{keys}')
    found = run("spec.toml", ranks=2)
    for config, r0 in enumerate([3, 6]):
        line = f"sir --steps 12 --set grid_width={4 * r0} --set grid_height={4 * r0 + 3} --act seed_outbreak@{r0 + 2}"
        plain = run(f"{line} --set recovery_rate={float(found['infection_rate']) / r0!r}", out="plain.h5")
        assert found["digest"][config] == plain["digest"][0]
    assert [row["r0"] for row in export("out.h5", "summary")] == ["3", "6"]
    drove("show out.h5 --unpack again")
    drove("run again/spec.toml --out again.h5")
    drove("diff out.h5 again.h5")
    drove("replay out.h5 --config 1 --replicate 0 --out states.h5")


def test_runs_are_reused_by_the_values_that_reach_the_model():
    run(spec("", block(TENTHS)), out="plain.h5")
    factors = '{ param = "k", values = [1, 2, 30] }, { param = "x2", values = [0, 1] }'
    line = "run " + spec('constraints = ["x2 > 0"]\nderive = { x1 = "k / 10" }', block(factors))
    assert "reused 2 runs" in drove(f"{line} --out reused.h5 --reuse plain.h5").stderr
    drove(f"{line} --out fresh.h5")
    drove("diff fresh.h5 reused.h5")


def test_a_function_takes_derived_values_and_a_constraint_on_a_choice():
    Path("sim.py").write_text("def simulate(rate, n, mode='a'):\n    return rate + len(range(n)) + 100 * (mode == 'b')")
    top = """constraints = ["mode == 'a' or k > 1"]\nderive = { rate = "k / 4", n = "round(k * 10)" }"""
    factors = '{ param = "k", values = [1, 2] }, { param = "mode", values = ["a", "b"] }'
    assert run(spec(top, block(factors), "sim.py:simulate"))["value:final"].ravel().tolist() == [10.25, 20.5, 120.5]


@pytest.mark.parametrize("method", ["random", "hill_climb", "genetic", "cma_es"])
def test_a_search_stays_within_its_constraints_and_finds_their_edge(method):
    search = f'[search]\nalgorithm = "{method}"\nmax_evaluations = 1000\nspace = [{UNIT}]\n'
    search += 'objective = { column = "y:final", goal = "maximize" }'
    found = run(spec('constraints = ["x1 + x2 <= 0.5"]\nderive = { x3 = "x1 * 0" }', search))
    assert np.nanmax(found["x1"] + found["x2"]) <= 0.5 + 1e-12
    assert found["search/evaluations"] > 100
    assert float(export("out.h5", "best")[0]["x2"]) > (0.45 if method == "random" else 0.49)


def test_a_posterior_has_the_constrained_prior_where_the_data_say_nothing():
    search = f'[search]\nalgorithm = "abc_smc"\nmax_evaluations = 12000\nspace = [{UNIT}]\n'
    search += 'objective = { column = "value:final" }\n[search.abc_smc]\npopulation = 1000\nmax_generations = 3'
    Path("sim.py").write_text("import random\ndef simulate(x1, x2): return random.random()")
    found = run(spec('constraints = ["x1 < x2"]', search, "sim.py:simulate"))
    np.testing.assert_allclose(found["search/posterior_mean"], [1 / 3, 2 / 3], atol=0.03)


@pytest.mark.parametrize(
    ("top", "rest", "words"),
    [
        ('constraints = ["x1 > 2"]', block(TENTHS), "none of this block's configs meet"),
        ('constraints = ["x1 < x2"]', block(design="saltelli", samples=8), "would bias the indices of saltelli"),
        ('constraints = ["x1 < x2"]', block(TENTHS, "zip"), "at x1 = 0, x2 = 0 breaks"),
        ('constraints = ["x1 = x2"]', "", "write == to compare"),
        ('constraints = ["x1 + x2"]', "", "needs a comparison"),
        ('constraints = ["x1 < (x2"]', "", "a ) should come next"),
        ('constraints = ["x4 < 1"]', "", "unknown name 'x4'"),
        ('constraints = ["sqr(x1) < 1"]', "", "did you mean 'sqrt'"),
        (f'constraints = ["{"(" * 99}1{")" * 99} < 2"]', "", "deeply nested"),
        ("", 'constraints = ["x1 < 1"]', "belongs at the top"),
        ("", block(TENTHS) + '\nconstraints = ["x1 < 1"]', "belongs at the top"),
        ('derive = { x1 = "x2", x2 = "x1" }', "", "derived from itself"),
        ('derive = { x33 = "x1" }', "", "did you mean 'x3'"),
        ('derive = { x1 = "x3" }', block(TENTHS), "cannot be a factor too"),
        ('derive = { x3 = "1 / x1" }', block(TENTHS), "x3 comes to inf at x1 = 0, x2 = 0"),
        ('constraints = ["k < 2"]', block('{ param = "k", values = [1] }'), "varying k would change nothing"),
        ('derive = { x3 = "k" }', block('{ param = "k", values = [1] }') + "\n[[block]]", "this block must vary it"),
        (
            'constraints = ["x1 == x2"]',
            f'[search]\nalgorithm = "random"\nmax_evaluations = 9\nobjective.column = "y:final"\nspace = [{UNIT}]',
            "[derive] one parameter",
        ),
    ],
)
def test_a_formula_that_cannot_work_is_refused_with_the_reason(top, rest, words):
    assert words in errors(drove(f"plan {spec(top, rest)}", code=2))[0]


def test_the_example_has_the_final_size_of_its_reproduction_number():
    found = run(ROOT / "jobs/examples/by_reproduction_number.toml")
    assert found["gamma"].max() <= 0.25
    size = found["Recovered:final"].ravel() / 1000
    np.testing.assert_allclose(size, 1 - 0.999 * np.exp(-found["r0"] * size), atol=1e-3)
