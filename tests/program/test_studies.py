"""What a spec or its options ask for is what runs."""

from pathlib import Path

import numpy as np
import pytest
from harness import DROVE, ENDLESS, EXAMPLE, FULL, PLAINER_LIBM, ROOT, drove, export, read, run, show, size
from scipy import stats

BACKENDS = pytest.mark.parametrize("backend", ["cpu", "opencl"])


def test_the_example_sweep_runs_with_and_without_mpirun():
    under_mpirun = drove(f"run {EXAMPLE} --out sir.h5", ranks=2, program=DROVE)
    drove(f"run {EXAMPLE} --out alone.h5", program=DROVE)
    assert under_mpirun.stderr.count("10 configs x 16 replicates = 160 runs") == 1
    assert "ranks 0-1, each: cpu" in under_mpirun.stderr
    assert drove("diff sir.h5 alone.h5", program=DROVE).stdout == "identical: 160 runs\n"


@pytest.mark.parametrize("spec", sorted((ROOT / "jobs/examples").glob("*.toml")), ids=lambda path: path.stem)
def test_every_example_runs_without_a_warning_and_its_file_can_make_it_again(spec):
    assert "warning" not in drove(f"run {spec} --out out.h5 --threads 2", program=DROVE).stderr
    drove("show out.h5 --unpack again")
    shown = drove("show out.h5 --spec")
    assert shown.stdout == Path("again/spec.toml").read_text()
    assert ("--unpack" in shown.stderr) == ("[inputs]" in spec.read_text())
    if FULL or spec.stem in ["r_pentomino", "boarding_school", "oat_outbreak", "adaptive_fire"]:
        drove("run again/spec.toml --out again.h5", program=DROVE, ranks=3, env=PLAINER_LIBM)
        drove("diff out.h5 again.h5")
        assert "needs a new one" in drove("show out.h5 --unpack again", code=2).stderr


def test_options_and_a_spec_say_the_same():
    Path("study.toml").write_text("""
        model = "sir"
        set = { grid_width = 30, grid_height = 20 }
        run = { steps = 40, warmup = 2, replicates = 3, stop = { condition = "Infected <= 0" } }
        seeds = { root = 5, scheme = "independent" }
        action = [{ id = "seed_outbreak", tick = 4 }]
        execution = { concurrent = "auto", memory = "1G", gpu_memory = 1000000 }
        [measure]
        stats_every = 2
        series_every = 4
        default_reducers = false
        reducers = [{ column = "Infected", kinds = ["argmax", "first>=50"] }]
        [[block]]
        design = "lhs"
        samples = 6
        design_seed = 9
        factors = [
          { param = "infection_rate", range = { min = 0.1, max = 0.4 } },
          { action = "seed_outbreak", values = [5, 10] },
        ]
    """)
    drove("run study.toml --out spec.h5")
    drove(
        f"run sir {size(30, 20)} --steps 40 --warmup 2 --reps 3 --stop 'Infected <= 0' --seed 5 --independent-seeds "
        "--act seed_outbreak@4 --stats-every 2 --series-every=4 --no-default-reducers --reduce Infected:argmax "
        "--reduce 'Infected:first>=50' --sample lhs:6 --design-seed 9 --vary infection_rate=0.1:0.4 "
        "--vary action.seed_outbreak=5,10 --out options.h5"
    )
    drove("diff spec.h5 options.h5")


def test_the_kept_spec_and_inputs_reproduce_the_file():
    Path("start.txt").write_text("0100\n0020\n")
    Path("design.csv").write_text("infection_rate,action.seed_outbreak\n0.30000000000000004,3\n0.5,1\n")
    first = run("sir --input initial=start.txt --design design.csv --act seed_outbreak@0 --steps 9 --reps 4", ranks=2)
    Path("again").mkdir()
    Path("again/spec.toml").write_bytes(first["provenance/spec"])
    Path("again/input.initial").write_bytes(first["provenance/input.initial"])
    drove("run again/spec.toml --out again.h5")
    drove("diff out.h5 again.h5")
    assert (first["grid_width"], first["grid_height"]) == (4, 2)
    assert list(first["action.seed_outbreak"]) == [3, 1]


def test_a_range_keeps_its_end_and_its_literals():
    rates = run(f"sir {size(4)} --steps 0 --vary infection_rate=0.1:0.7:0.1")["infection_rate"]
    assert list(rates) == [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]


@pytest.mark.parametrize("design", ["random", "lhs", "sobol"])
def test_sampled_designs_follow_their_seed(design):
    def points(seeding):
        return list(run(f"probe --steps 0 --sample {design}:5 --vary bias=0:1 {seeding}")["bias"])

    assert points("--design-seed 0") == points("--design-seed 0 --seed 4") != points("--design-seed 1")
    assert points("--seed 0") != points("--seed 1")


@BACKENDS
def test_samples_fall_on_their_ticks_and_include_the_last(backend):
    every_four = run(f"probe --steps 10 --stats-every 4 --backend {backend}")
    assert list(every_four["tick"]) == list(every_four["Clock"][0, 0]) == [0, 4, 8, 10]
    long = run(f"probe --warmup 500 --steps 2000 --stats-every 3 --series-every 9 --backend {backend}")
    assert list(long["tick"]) == list(long["Clock"][0, 0]) == [*range(500, 2500, 9), 2500]
    assert long["Clock:mean"].item() == np.mean([*range(500, 2500, 3), 2500])
    assert long["ticks"].item() == 2500


def test_reducers_and_the_summary_agree_with_numpy():
    kinds = ["argmax", "argmin", "first>=150", "mean@5..9"]
    out = run(
        "probe --steps 40 --reps 7 --vary bias=0.1,0.52,0.9 " + " ".join(f"--reduce 'Heads:{kind}'" for kind in kinds),
        ranks=2,
    )
    heads = out["Heads"]
    first = np.where((heads >= 150).any(2), (heads >= 150).argmax(2), np.nan)
    expected = {
        "final": heads[..., -1],
        "min": heads.min(2),
        "max": heads.max(2),
        "mean": heads.mean(2),
        **dict(zip(kinds, [heads.argmax(2), heads.argmin(2), first, heads[..., 5:10].mean(2)], strict=True)),
    }
    for kind, values in expected.items():
        np.testing.assert_array_equal(out[f"Heads:{kind}"], values)
        for config, row in enumerate(values):
            kept = row[~np.isnan(row)]
            found = [out[f"summary/Heads:{kind}:{part}"][config] for part in ("mean", "sd", "ci95_low", "ci95_high")]
            assert out[f"summary/Heads:{kind}:count"][config] == kept.size
            if kept.size > 1:
                half = stats.t.ppf(0.975, kept.size - 1) * stats.sem(kept)
                np.testing.assert_allclose(
                    found, [kept.mean(), kept.std(ddof=1), kept.mean() - half, kept.mean() + half], 1e-7
                )
    assert np.isnan(out["summary/Heads:first>=150:mean"][0])


def test_the_summary_spans_its_chunks():
    for shape in ["--vary ticket=10,11 --reps 5000", "--sample random:4500 --vary bias=0:1 --reps 3"]:
        out = run(f"probe {size(4)} --steps 0 {shape}", ranks=3)
        np.testing.assert_allclose(out["summary/Heads:final:mean"], out["Heads"][..., 0].mean(1), 1e-14)


@BACKENDS
def test_an_action_shows_in_the_sample_of_its_tick(backend):
    alive = run(f"game_of_life {size(50)} --steps 6 --act clear@0 --vary action.clear=0,3,6,7 --backend {backend}")[
        "Alive"
    ][:, 0]
    assert [int((row > 0).sum()) for row in alive] == [0, 3, 6, 7]
    in_order = run(f"game_of_life {size(50)} --steps 1 --act clear@1 --act randomise@1 --backend {backend}")
    assert 650 < in_order["Alive:final"].item() < 850


def test_an_action_listed_twice_draws_twice():
    infected = run(
        f"sir {size(200)} --set initial_infected_pct=0.5 --steps 0 --act seed_outbreak@0 --act seed_outbreak@0"
    )["Infected"]
    assert abs(infected.item() / 200**2 - 7 / 8) < 0.01


@BACKENDS
def test_a_stopped_run_ends_in_the_state_of_its_tick(backend):
    stopped = run(f"probe --steps 900 --stats-every 2 --series-every 10 --stop 'Clock >= 332' --backend {backend}")
    assert (stopped["ticks"].item(), stopped["stop_reason"].item(), stopped["Clock:final"].item()) == (332, 2, 332)
    assert np.nanmax(stopped["Clock"]) == 330
    assert np.isnan(stopped["Clock"][0, 0, 34:]).all()
    assert stopped["digest"] == run("probe --steps 332")["digest"]


@BACKENDS
def test_a_timeout_ends_its_run_alone(backend):
    study = f"{ENDLESS} --stop 'Clock >= 0' --vary offset=0,-1e12,1"
    out = run(f"{study} --timeout 0.3 --backend {backend}", code=3)
    assert list(out["status"].flat) == [1, 5, 1]
    assert export("out.h5", "notes")[0]["note"] == f"timed out at tick {out['ticks'][1, 0]} of 2000000000"
    assert list(out["summary/Clock:final:count"]) == [1, 0, 1]
    assert out["Clock:final"][1, 0] == out["ticks"][1, 0] - 1e12


def test_a_specs_timeout_reaches_every_rank():
    Path("slow.toml").write_text(
        "model = 'probe'\nmeasure = { series_every = 0 }\n"
        "run = { steps = 2000000000, replicates = 4, timeout_s = 0.05 }"
    )
    assert (run("slow.toml", ranks=3, code=3)["status"] == 5).all()


@pytest.mark.parametrize(("ranks", "backend"), [(0, "cpu"), (3, "cpu"), (0, "opencl")])
def test_one_failure_does_not_spread(ranks, backend):
    clean = run("probe --steps 9 --vary ticket=100:123 --independent-seeds", out="clean.h5")
    out = run(f"probe --steps 9 --vary ticket=0:23 --independent-seeds --backend {backend}", ranks=ranks, code=3)
    others = np.arange(24) != 5
    assert list(out["status"].flat) == [1] * 5 + [3] + [1] * 18
    assert (out["digest"][others] == clean["digest"][others]).all()
    assert np.isnan(out["Heads"][5]).all()
    (note,) = show("out.h5")["notes"]
    assert (note["config"], note["status"]) == (5, "failed")
    assert note["note"] in drove("show out.h5").stdout
    assert "transition gave chances" in note["note"]


def test_a_stat_that_is_not_finite_marks_its_run():
    out = run("probe --steps 4 --vary pole=2,9 --stop 'Clock != 1e9' --warmup 2", code=3)
    assert list(out["status"].flat) == [2, 1]
    assert list(out["ticks"].flat) == [3, 2]
    assert export("out.h5", "notes")[0]["note"] == "Clock was not finite at tick 2"


def test_notes_say_when_they_overflow():
    drove("run probe --set ticket=5 --reps 1500 --steps 1 --out out.h5", ranks=2, code=3)
    assert read("out.h5")["execution/note_count"] == 1500
    assert len(export("out.h5", "notes")) == 1000
    assert "no room for 500 more" in drove("show out.h5").stdout
