"""`drove replay`."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray
from harness import ENDLESS, ROOT, drove, errors, files_here, read, run, size

SWEEP = f"sir {size(40, 37)} --vary infection_rate=0.1:0.5:0.1 --reps 8 --act seed_outbreak@6 --stop 'Recovered > 400'"


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
def test_states_are_those_of_the_run_in_the_sweep(engine):
    found = run(SWEEP, ranks=2)
    assert (
        "with the recorded digest" in drove("replay out.h5 --config 4 --replicate 5 --every 3 --out states.h5").stdout
    )
    last = found["ticks"][4, 5]
    with xarray.open_dataset("states.h5", engine=engine) as states:
        assert states["state"].dims == ("tick", "y", "x")
        assert states["state"].shape[1:] == (37, 40)
        assert list(states["tick"]) == [*range(0, last, 3), last]
        for state, name in enumerate(["Susceptible", "Infected", "Recovered"]):
            assert list((states["state"] == state).sum(["y", "x"])) == list(found[name][4, 5, states["tick"]])


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
@pytest.mark.parametrize(("model", "group"), [("herd", "layers"), ("gossip", "edges")])
def test_groups_of_states_have_the_ticks_as_a_coordinate(model, group, engine):
    run(f"{model} --steps 7")
    drove("replay out.h5 --every 3 --out states.h5")
    states = xarray.load_dataset("states.h5", engine=engine, group=group)
    assert states.coords["tick"].values.tolist() == [0, 3, 6, 7]
    assert {field.dims[0] for field in states.data_vars.values()} == {"tick"}


def test_a_glider_moves_from_its_recorded_input():
    Path("glider.rle").write_text("x = 3, y = 3\nbo$2bo$3o!\n")
    run(f"game_of_life {size(50, 70)} --input initial=glider.rle --steps 160")
    Path("glider.rle").rename("moved.rle")
    drove("replay out.h5 --out states.h5")
    first, last = read("states.h5")["state"]
    assert first[:3, :3].tolist() == [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
    assert (last == np.roll(first, (40, 40), (0, 1))).all()
    with h5py.File("out.h5", "r+") as file:
        del file["provenance/input.initial"]
    assert "--input initial=FILE" in errors(drove("replay out.h5 --out again.h5", code=2))[0]
    drove("replay out.h5 --out again.h5 --input initial=moved.rle")


def test_a_serial_run_gives_its_stats_and_a_failed_one_fails_again():
    found = run("walker --vary fail_at=-1,4,0 --steps 6", code=3)
    drove("replay out.h5 --every 1 --out a.h5")
    assert (read("a.h5")["Place"] == found["Place"][0, 0]).all()
    assert "failed again: fell over" in drove("replay out.h5 --config 1 --every 1 --out b.h5").stderr
    np.testing.assert_equal(read("b.h5")["Place"], found["Place"][1, 0, :5])
    assert "never left home" in errors(drove("replay out.h5 --config 2 --out c.h5", code=3))[0]


def test_a_run_that_timed_out_is_replayed_to_where_it_got():
    found = run(f"{ENDLESS} --timeout 20ms", code=3)
    assert "with the recorded digest" in drove("replay out.h5 --out states.h5").stdout
    assert list(read("states.h5")["tick"]) == [0, found["ticks"][0, 0]]


def test_a_wrong_digest_is_an_error_and_leaves_no_file():
    run(SWEEP)
    with h5py.File("out.h5", "r+") as file:
        file["digest"][0, 0] = 1
    assert "the replay differs" in errors(drove("replay out.h5 --out states.h5", code=1))[0]
    assert files_here() == ["out.h5"]


def test_stored_c_is_compiled_only_when_told():
    shutil.copy(ROOT / "tests/models/walker.c", "mine.c")
    run("mine.c --steps 5")
    Path("cc").write_text("#!/bin/sh\ntouch compiled\n")
    Path("cc").chmod(0o755)
    assert "--trust" in errors(drove("replay out.h5 --out a.h5", code=2, env={"DROVE_CC": "./cc"}))[0]
    assert not Path("compiled").exists()
    drove("replay out.h5 --out mine.c --overwrite --model mine.c", code=2)
    drove("replay out.h5 --out a.h5 --model mine.c")
    Path("mine.c").write_text(Path("mine.c").read_text().replace("+= draw_normal", "-= draw_normal"))
    drove("replay out.h5 --out b.h5 --model mine.c", code=1)
    drove("replay out.h5 --out b.h5 --trust")


def test_a_stored_command_is_started_only_when_told():
    Path("spec.toml").write_text(
        'model = "command"\n[command]\nargv = ["sh", "-c", "touch {spec_dir}/started; echo A; echo 1"]\nstats = ["A"]\n'
    )
    run("spec.toml")
    Path("started").unlink()
    assert "--trust" in errors(drove("replay out.h5 --out a.h5", code=2))[0]
    assert not Path("started").exists()
    assert "with the recorded digest" in drove("replay out.h5 --out a.h5 --trust").stdout
    assert Path("started").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "--out STATES.h5"),
        ("--out out.h5 --overwrite", "the replay reads this file"),
        ("--out taken.h5", "use --overwrite"),
        ("--out a.h5 --config 1", "--config 1"),
        ("--out a.h5 --every 0", "--every 0"),
        ("--out a.h5 --replicate 1", "has not been run yet"),
        ("--out a.h5 --model mine.c", "not made from a model file"),
    ],
)
def test_bad_requests_write_nothing(options, message):
    run("probe --steps 2 --reps 2")
    with h5py.File("out.h5", "r+") as file:
        file["status"][0, 1] = 0
    Path("taken.h5").write_text("mine")
    assert message in errors(drove(f"replay out.h5 {options}", code=2))[0]
    assert files_here() == ["out.h5", "taken.h5"]
