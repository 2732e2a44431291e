"""Which figures `drove plot` chooses for a sweep or a replay, and that they show the file's numbers."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import drove, replayed, run, size, world
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from reports import Drawn, band, estimates, hdf, output, page, spans
from scipy.special import stdtrit

SIR = f"sir {size(16)} --steps 12 --reduce Infected:max"
RATES = "--vary infection_rate=0.1:0.5:0.1 --vary recovery_rate=0.1,0.2"
ANGLES = "--vary x1=-3:3 --vary x2=-3:3 --vary x3=-3:3"


def summary(results, reducer):
    return np.array([results[f"summary/{reducer}:{part}"] for part in ("mean", "ci95_low", "ci95_high")])


def test_a_small_grid_gives_curves_with_intervals_and_series_with_bands():
    results = run(f"{SIR} {RATES} --reps 6 --act seed_outbreak@4")
    drawn = Drawn()
    assert drawn.names == ["response-infected-max", "series-infected", "series-susceptible", "series-recovered"]
    mean, low, high = summary(results, "Infected:max")
    assert drawn.keys("response-infected-max") == ["0.1", "0.2"]
    assert drawn.panel("response-infected-max").get_xlabel() == "infection_rate"
    assert_array_equal(drawn.line("response-infected-max", 1), [results["infection_rate"][1::2], mean[1::2]])
    assert_array_equal(spans(drawn.panel("response-infected-max").collections[0]), [low[::2], high[::2]])
    best = mean.argmax()
    place = f"infection_rate = {results['infection_rate'][best]}, recovery_rate = {results['recovery_rate'][best]}"
    assert f"(at {place}). infection_rate alone accounts for" in drawn.findings[0]

    assert drawn.keys("series-infected") == ["0.1", "0.2", "0.3", "0.4", "0.5"]
    runs = results["Infected"][2 + ("recovery_rate = 0.2" in drawn.notes("series-infected"))]
    assert_allclose(drawn.line("series-infected", 1), [results["tick"], runs.mean(axis=0)])
    shaded = band(drawn.panel("series-infected").collections[1], results["tick"])
    assert_allclose(shaded, np.percentile(runs, [5, 95], axis=0))
    assert_array_equal(drawn.line("series-infected", -1)[0], [4, 4])

    assert Drawn("out.h5", "Recovered:mean").names == ["response-recovered-mean", "series-recovered"]
    assert Drawn("out.h5", "Recovered:min", "Infected").names[1:] == ["series-recovered", "series-infected"]


def test_a_larger_grid_is_a_heat_map():
    results = run(f"{SIR} --vary infection_rate=0.1:0.9:0.1 --vary recovery_rate=0.1:0.7:0.1 --series-every 0")
    drawn = Drawn()
    assert drawn.names == ["heat-map-infected-max"]
    assert_array_equal(drawn.image("heat-map-infected-max"), results["Infected:max"].reshape(9, 7).T)


def test_many_factors_are_ranked_and_averaged():
    results = run("ishigami --steps 0 --vary x3=0:1:0.2 --vary x1=-1:1:0.5 --vary x2=0:1.5:0.25")
    drawn, values = Drawn(), results["y:final"].reshape(6, 5, 7)
    assert drawn.names == ["effects-y-final", "heat-map-y-final"]
    assert [panel.get_xlabel() for panel in drawn.pictures["effects-y-final"].panels] == ["x2", "x1", "x3"]
    assert_allclose(drawn.line("effects-y-final")[1], values.mean(axis=(0, 1)))
    assert_allclose(drawn.image("heat-map-y-final"), values.mean(axis=0))
    assert drawn.notes("heat-map-y-final") == "Averaged over x3"
    assert f"x2 alone accounts for {values.mean(axis=(0, 1)).var() / values.var():.0%}" in drawn.findings[0]


def test_each_block_is_drawn_as_its_design_suits():
    Path("s.toml").write_text("""model = "probe"
        run = { steps = 3, replicates = 2 }
        [[block]]
        design = "lhs"
        samples = 20
        factors = [{ param = "bias", range = { min = 0.01, max = 1 }, scale = "log" }]
        [[block]]
        factors = [{ param = "label", levels = "all" }, { param = "loaded", levels = "all" }]
        [[block]]
        [[block]]
        factors = [{ param = "bias", values = [0.9] }]""")
    results, drawn = run("s.toml"), Drawn()
    scatter, response, rows = drawn.names[::2]
    assert (scatter, response) == ("block-0-scatter-heads-final", "block-1-response-heads-final")
    assert rows == "blocks-2-and-3-configs-heads-final"
    mean = results["summary/Heads:final:mean"]
    assert drawn.panel(scatter).get_xscale() == "log"
    assert_array_equal(drawn.line(scatter), [results["bias"][:20], mean[:20]])
    assert [text.get_text() for text in drawn.panel(response).get_xticklabels()] == ["plain", 'a,"b"', "two words"]
    assert drawn.keys(response) == ["false", "true"]
    assert_array_equal(drawn.line(rows)[0], mean[26:])


def test_one_config_shows_the_spread_of_its_runs_and_where_some_had_ended():
    results = run(f"sir {size(16)} --steps 300 --reps 30 --reduce Infected:max --stop 'Infected <= 0'")
    drawn = Drawn()
    bars = drawn.panel("spread-infected-max").patches
    edges = [bar.get_x() for bar in bars] + [bars[-1].get_x() + bars[-1].get_width()]
    assert [bar.get_height() for bar in bars] == np.histogram(results["Infected:max"], edges)[0].tolist()
    assert sum(bar.get_height() for bar in bars) == 30
    (ticks, solid), (_, dotted) = (drawn.line("series-recovered", at) for at in (0, 1))
    assert (ticks[np.isfinite(solid)][-1], ticks[-1]) == (results["ticks"].min(), results["ticks"].max())
    assert dotted[-1] == pytest.approx(results["Recovered:final"].mean())
    assert (np.diff(dotted[np.isfinite(dotted)]) >= 0).all()
    assert "Dotted: some have ended" in drawn.notes("series-recovered")


def test_a_finding_says_how_many_configs_and_runs_have_no_value():
    values = run(f"sir {size(16)} --steps 30 --reps 9 --vary infection_rate=0,0.03,0.5 --reduce 'Infected:first>=20'")
    counts = np.isfinite(values["Infected:first>=20"]).sum(axis=1)
    [finding] = Drawn("out.h5", "Infected:first>=20").findings[:1]
    assert 0 == counts[0] < counts[1] < 9
    assert f"; {counts[1]} of 9 runs have a value" in finding
    assert "no value in 1 of 3 configs" in finding


def test_one_run_of_no_steps_is_told_in_words():
    results, drawn = run(f"sir {size(16)} --steps 0"), Drawn()
    assert drawn.names == []
    assert f"Susceptible:final is {results['Susceptible:final'].item():.0f}," in drawn.findings[0]


def test_failures_are_placed_explained_and_left_out_of_the_results():
    results = run("probe --steps 4 --reps 3 --vary ticket=4:6 --vary pole=-1,2 --vary bias=0.5", code=3)
    drawn = Drawn("out.h5", "Heads:final")
    assert drawn.report.warnings[0].startswith("12 of 18 runs are not ok")
    assert_array_equal(drawn.line("response-heads-final")[1], results["summary/Heads:final:mean"][::2])
    assert_array_equal([drawn.line("failures", at)[1] for at in (0, 1)], [[0, 100, 0], [100, 100, 100]])
    assert drawn.sections["Failures"].findings == ["Not ok: 6 non_finite and 6 failed."]
    notes = {row[0]: row for row in drawn.sections["Failures"].tables[0].rows}
    assert notes["failed"][1] == "6"
    assert notes["failed"][3] == "config 2, replicate 0, ticket = 5, pole = -1"


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("probe --steps 4 --set ticket=5 --vary bias=0.1,0.2", 3),
        ("probe --steps 4 --set pole=2 --reps 9", 3),
        ("probe --steps 4 --vary offset=-1e300,0,1e300 --reps 2 --reduce Clock:final --reduce 'Heads:first>999'", 0),
        ("probe --steps 4 --set offset=1e15 --vary bias=1e-300,1e-150,1 --sample random:3", 0),
    ],
)
def test_awkward_values_are_rendered(line, code):
    run(line, code=code)
    drawn = Drawn()
    assert ("Failures" in drawn.sections) == (code == 3)
    assert page.render(drawn.report).count(b"<figure") == len(drawn.pictures)


def test_an_unfinished_file_shows_only_the_runs_that_its_status_vouches_for(monkeypatch):
    results = run(f"{SIR} {RATES} --reps 7")
    with h5py.File("out.h5", "r+") as file:
        file["summary/done"][()] = 0
        file["status"][4] = file["status"][0, 2:] = 0
    monkeypatch.setattr(hdf, "PIECE", 3)
    drawn = Drawn()
    assert drawn.report.warnings[0].startswith("Unfinished: 12 of 70 runs")
    expected = summary(results, "Infected:max")[:, ::2]
    two = results["Infected:max"][0, :2]
    expected[:, 0] = two.mean() + np.array([0, -1, 1]) * stdtrit(1, 0.975) * np.ptp(two) / 2
    expected[:, 2] = np.nan
    assert_allclose(drawn.line("response-infected-max")[1], expected[0])
    shaded = band(drawn.panel("response-infected-max").collections[1], [0.1, 0.2, 0.4, 0.5])
    assert_allclose(shaded, expected[1:, [0, 1, 3, 4]], rtol=1e-6)


def test_intervals_use_students_t():
    degrees = [*range(1, 40), 200, 201, 10**9]
    assert_allclose([estimates.student_t(n) for n in degrees], stdtrit(degrees, 0.975), rtol=1e-7)


def test_a_shard_counts_and_draws_its_own_runs():
    results = run(f"{SIR} {RATES} --reps 5 --shard 1/3")
    drawn, is_done = Drawn(), results["status"] == 1
    assert drawn.report.subtitle.endswith(": 17 runs ok")
    assert drawn.report.warnings == ["This is shard 1 of 3. 'drove merge' joins the shards of a study."]
    means = np.ma.array(results["Infected:max"], mask=~is_done).mean(axis=1).filled(np.nan)
    assert_allclose(drawn.line("response-infected-max")[1], means[::2])


def test_a_large_file_is_read_in_pieces_and_its_samples_are_declared(monkeypatch):
    results = run(f"ishigami --steps 0 --series-every 0 --sample random:20000 {ANGLES}")
    monkeypatch.setattr(hdf, "PIECE", 1500)
    monkeypatch.setattr(estimates, "MAX_CONFIGS", 1000)
    read, sizes = hdf.File._read, []
    monkeypatch.setattr(hdf.File, "_read", lambda *given: (got := read(*given), sizes.append(np.size(got)))[0])
    drawn, values = Drawn(), results["y:final"].ravel()
    assert max(sizes) == 1500
    assert drawn.names == ["scatter-y-final", "plane-y-final"]
    assert drawn.notes("scatter-y-final") == "A sample of 1,000 of 20,000 configs"
    x, y = drawn.line("scatter-y-final")
    ids = np.flatnonzero(np.isin(results[drawn.panel("scatter-y-final").get_xlabel()], x))
    assert_array_equal(y, values[ids])
    assert 200 < np.histogram(ids, 4)[0].min() < np.histogram(ids, 4)[0].max() < 300
    assert f"from {values.min():.6g} (" in drawn.findings[0]
    assert f"to {values.max():.6g} (" in drawn.findings[0]


def test_long_series_are_thinned_and_keep_their_last_tick():
    results = run("probe --steps 4000 --reduce Clock:final " + size(4))
    drawn = Drawn()
    assert drawn.notes("series-heads") == "One sample in 3 is drawn"
    ticks, heads = drawn.line("series-heads")
    assert ticks[-2:].tolist() == [3999, 4000]
    assert_array_equal(heads, results["Heads"][0, 0, ticks.astype(int)])


def test_a_long_level_tail_is_left_off_and_declared():
    results = run(f"sir {size(16)} --steps 2000 --set recovery_rate=0.5 --set initial_infected_pct=0.1 --reps 3")
    drawn = Drawn()
    assert drawn.notes("series-infected").startswith("It then stays level, up to tick 2,000")
    ticks, infected = drawn.line("series-infected")
    assert len(ticks) < 100
    assert_allclose(infected, results["Infected"][0, :, : len(ticks)].mean(axis=0))
    assert not results["Infected"][0, :, len(ticks) :].any()


@pytest.mark.parametrize("ranks", [2, 12])
def test_each_ranks_use_comes_from_the_ledger(ranks):
    run("ishigami --steps 0 --reps 30")
    idle = np.arange(3 * ranks).reshape(3, ranks) * 10.0
    rows = {"rank": np.arange(ranks), "job": [[0], [0], [1]], "wall_ms": [[1e3], [2e3], [500]], "idle_ms": idle}
    with h5py.File("out.h5", "r+") as file:
        file["execution/ledger_rows_used"][()] = 3 * ranks
        for name, values in {**rows, "mass": idle / 10}.items():
            file[f"execution/ledger_{name}"][: 3 * ranks] = np.broadcast_to(values, idle.shape).ravel()
    drawn, busy = Drawn(), (1 - idle / rows["wall_ms"]).T
    assert drawn.notes("rank-use") == "2 jobs, end to end"
    shapes = drawn.panel("rank-use").collections
    if ranks == 2:
        heights = np.unique(shapes[2].get_paths()[0].vertices[:, 1])
        assert_allclose((heights[-1] - heights[:-1]) / 0.84, sorted(busy[1], reverse=True))
        assert_allclose(drawn.line("rank-runs", -1), [[0, 1, 3, 3.5], [0, 1, 4, 9]])
    else:
        assert_allclose(shapes[0].get_array().reshape(ranks, 3), 100 * busy)


def test_an_automatons_replay_has_its_states_and_an_animation():
    results, states = replayed(f"sir {size(24, 16)} --steps 6 --set initial_infected_pct=0.1", every=2)
    drawn = Drawn("states.h5")
    assert drawn.names == ["animation", "course-state", "states-state"]
    assert drawn.keys("course-state") == drawn.keys("states-state") == ["susceptible", "infected", "recovered"]
    assert_array_equal([drawn.image("states-state", at) for at in range(4)], states["state"])
    assert_array_equal(drawn.line("course-state", 1), [states["tick"], results["Infected"][0, 0, ::2]])
    Path("a.gif").write_bytes(drawn.pictures["animation"].as_gif())
    assert Image.open("a.gif").n_frames == 4
    output.check_figure("a.gif", "states.h5", "", overwrite=True)
    assert page.render(drawn.report).count(b"data:image/png") == 4


def test_a_large_grids_replay_is_thinned_and_says_so():
    _, states = replayed(f"gray_scott {size(1030, 8)} --steps 1")
    drawn = Drawn("states.h5", "v")
    assert drawn.names == ["animation", "states-v"]
    assert_array_equal(drawn.image("states-v", 1), states["v"][1, ::3, ::3])
    assert drawn.notes("states-v") == "One cell in 3 each way is drawn"


def test_agents_are_drawn_where_they_stand_while_they_live():
    _, states = replayed(f"wolf_sheep {world(60, 12)} --steps 20", every=20)
    drawn = Drawn("states.h5")
    assert drawn.names[:3] == ["animation", "states-species", "states-bare_for"]
    assert drawn.pictures["states-species"].caption == "species: 0 a sheep, or 1 a wolf."
    assert (states["id"] < 0).any()
    for at, is_alive in enumerate(states["id"] >= 0):
        dots = drawn.panel("states-species", at).collections[0]
        assert_array_equal(np.ma.compress_rows(dots.get_offsets()).T, [states[axis][at, is_alive] for axis in "xy"])
        assert_array_equal(dots.get_array().compressed(), states["species"][at, is_alive])


def test_a_network_is_drawn_with_its_edges_and_neighbours_close():
    _, states = replayed("virus_network --set num_agents=80 --steps 0")
    edges, dots = Drawn("states.h5", "state").panel("states-state").collections
    places = np.asarray(dots.get_offsets())
    assert_array_equal(dots.get_array(), states["state"][0])
    assert_array_equal(edges.get_segments(), places[np.array([states["edges/from"][0], states["edges/to"][0]]).T])
    joined = np.linalg.norm(np.diff(edges.get_segments(), axis=1), axis=2).mean()
    assert joined < 0.7 * np.linalg.norm(places[:, None] - places, axis=2).mean()


def test_a_serial_replay_has_its_stats():
    run("compartment_sir --steps 40 --vary beta=0.5,2")
    drove("replay out.h5 --every 1 --out states.h5")
    assert "is a replay" in drove("show states.h5", code=2).stderr
    drawn = Drawn("states.h5")
    assert drawn.findings == ["This config has beta = 0.5."]
    assert drawn.names == ["series-susceptible", "series-infected", "series-recovered"]
    with h5py.File("out.h5") as file:
        assert_array_equal(drawn.line("series-infected")[1], file["Infected"][0, 0])
