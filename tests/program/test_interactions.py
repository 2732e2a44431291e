"""Second-order, grouped and time-varying sensitivity indices, and the radial design."""

from pathlib import Path

import numpy as np
import pytest
import xarray
from harness import ROOT, drove, errors, export, run, show
from test_sensitivity import salib

EXAMPLE = ROOT / "jobs/examples/interactions_outbreak.toml"


def ishigami(keys, groups=("", "", ""), design="saltelli"):
    factors = [
        f'{{ param = "x{at}", range = {{ min = {-np.pi}, max = {np.pi} }}{group and f", group = {group!r}"} }}'
        for at, group in enumerate(groups, 1)
    ]
    block = f'[[block]]\ndesign = "{design}"\n{keys}\nfactors = [{", ".join(factors)}]'
    Path("spec.toml").write_text(f'model = "ishigami"\nrun = {{ steps = 0 }}\n{block}')
    return "spec.toml"


def test_second_order_indices_are_salibs_and_the_functions_own():
    found = run(ishigami("samples = 1024\nsecond_order = true"))
    problem = {"num_vars": 3, "names": ["x1", "x2", "x3"]}
    theirs = salib("sobol")(problem, found["y:final"].ravel(), num_resamples=500, seed=1)
    pairs, ours = np.triu_indices(3, 1), found["sensitivity/y:final:S2"]
    for index in ("S1", "ST"):
        np.testing.assert_allclose(found[f"sensitivity/y:final:{index}"], theirs[index], rtol=1e-10, atol=1e-13)
    np.testing.assert_allclose(ours[pairs], theirs["S2"][pairs], rtol=1e-10, atol=1e-13)
    np.testing.assert_allclose(ours[pairs], [0, 0.2437, 0], atol=0.04)
    np.testing.assert_array_equal(ours, ours.T)
    half_widths = found["sensitivity/y:final:S2_ci95_high"] - ours
    np.testing.assert_allclose(half_widths[pairs], theirs["S2_conf"][pairs], rtol=0.2)
    table = xarray.load_dataset("out.h5", group="sensitivity")["y:final:S2"]
    assert table.sel(factor="x3", other_factor="x1") == ours[0, 2]
    assert "x1 with x3  0.2" in drove("show out.h5").stdout
    assert show("out.h5")["sensitivity"]["columns"][0]["pairs"][0]["other_factor"] == "x3"
    assert [float(row["S2"]) for row in export("out.h5", "interactions")[:3]] == ours[pairs].tolist()


def test_a_group_has_the_indices_of_its_factors_together():
    found = run(ishigami("samples = 4096\nsecond_order = true", groups=("odd", "", "odd")))
    assert found["sensitivity/factor"].tolist() == [b"odd", b"x2"]
    problem = {"num_vars": 3, "names": ["x1", "x2", "x3"], "groups": ["odd", "x2", "odd"]}
    theirs = salib("sobol")(problem, found["y:final"].ravel(), num_resamples=10, seed=1)
    for index in ("S1", "ST"):
        np.testing.assert_allclose(found[f"sensitivity/y:final:{index}"], theirs[index], rtol=1e-10)
        np.testing.assert_allclose(theirs[index], [0.5576, 0.4424], atol=0.02)
    np.testing.assert_allclose(found["sensitivity/y:final:S2"][0, 1], theirs["S2"][0, 1], atol=1e-13)


def test_radial_sees_the_factor_that_morris_misses():
    by_morris = run(ishigami("samples = 64\nlevels = 64", design="morris"))["sensitivity/y:final:mu_star"]
    assert by_morris[1] < 0.1 * by_morris[0]
    assert "The design radial" in drove("show out.h5").stdout
    found = run(ishigami("samples = 64", design="radial"))
    points = np.column_stack([found[f"x{at}"] for at in (1, 2, 3)]).reshape(64, 4, 3)
    moves = points[:, 1:] - points[:, :1]
    assert ((moves != 0) == np.eye(3)).all()
    steps, outputs = moves.sum(axis=2) / (2 * np.pi), found["y:final"].reshape(64, 4)
    assert 1 / 16 <= np.abs(steps).min() < 0.1 < 0.8 < np.abs(steps).max()
    effects = (outputs[:, 1:] - outputs[:, :1]) / steps
    for index, expected in [
        ("mu", effects.mean(0)),
        ("mu_star", abs(effects).mean(0)),
        ("sigma", effects.std(0, ddof=1)),
    ]:
        np.testing.assert_allclose(found[f"sensitivity/y:final:{index}"], expected, rtol=1e-9)
    assert found["sensitivity/y:final:mu_star"][1] > 0.6 * found["sensitivity/y:final:mu_star"].max()


def test_radial_always_moves_a_factor_that_has_few_values():
    found = run("ishigami --steps 0 --vary x1=0,1 --vary x2=0:2:1 --sample radial:16")
    assert (found["x1"][::3] != found["x1"][1::3]).all()
    assert (found["x2"][::3] != found["x2"][2::3]).all()
    np.testing.assert_allclose(found["sensitivity/y:final:mu"][0], np.sin(1))


def test_indices_over_time_are_those_of_each_tick_on_any_layout_and_are_drawn():
    text = EXAMPLE.read_text().replace("1024", "64").replace('["max"]', '["max", "at@10"]')
    Path("spec.toml").write_text(text.replace("steps = 60", "steps = 60\nreplicates = 2"))
    found = run("spec.toml")
    for index in ("S1", "ST"):
        for place, reducer in [(5, "at@10"), (-1, "final")]:
            expected = found[f"sensitivity/Infected:{reducer}:{index}"]
            np.testing.assert_allclose(found[f"sensitivity/Infected:{index}"][:, place], expected, rtol=1e-9)
    assert found["sensitivity/Infected:ST"][:2, 0].tolist() == [0, 0]
    assert np.isnan(found["sensitivity/Recovered:ST"][:, 0]).all()
    assert len(export("out.h5", "sensitivity_series")) == 3 * 3 * 31
    drove("plot out.h5 --figures figures --column Infected:max")
    assert Path("figures/sensitivity-over-time-infected.png").exists()
    assert Path("figures/interactions-infected-max.png").exists()
    whole = Path("spec.toml").read_text()
    Path("spec.toml").write_text(whole.replace("over_time = true", ""))
    run("spec.toml", out="later.h5")
    Path("spec.toml").write_text(whole)
    drove("run spec.toml --out later.h5 --resume", ranks=2)
    drove("diff out.h5 later.h5")


def test_a_tick_that_some_runs_never_reached_has_no_indices():
    text = EXAMPLE.read_text().replace("1024", "16").replace("steps = 60", 'steps = 60\nstop = "Infected <= 0"')
    Path("spec.toml").write_text(text)
    found = run("spec.toml")
    is_reached = found["tick"] <= found["ticks"].min()
    assert 1 < is_reached.sum() < len(is_reached)
    assert (np.isfinite(found["sensitivity/Infected:ST"]) == is_reached).all()


@pytest.mark.parametrize(
    ("keys", "groups", "design", "words"),
    [
        ("second_order = true", ("", "", ""), "radial", "does not apply to the design radial"),
        ("", ("a", "a", ""), "morris", "and the design saltelli"),
        ("", ("x2", "", ""), "saltelli", "both a group and a factor"),
        ("second_order = true", ("a", "a", "a"), "saltelli", "needs 2 to 64"),
    ],
)
def test_indices_that_a_design_cannot_give_are_refused(keys, groups, design, words):
    assert (
        words in errors(drove(f"run {ishigami(f'samples = 4{chr(10)}{keys}', groups, design)} --out out.h5", code=2))[0]
    )
