"""Data that a model declares: every kind reads them, from CSV and HDF5, and they are recorded as other inputs are."""

from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray
from data_models import DATA, KINDS, USUAL, all_of, layouts, write_model, write_spec
from harness import drove, errors, full_only, read, run


@pytest.mark.parametrize(("kind", "backend"), layouts(KINDS, USUAL))
def test_every_kind_reads_data(kind, backend):
    write_model(kind)
    write_spec(run="steps = 2\nreplicates = 5")
    found = run(f"mine.toml --backend {backend}")
    assert (found["All"] == all_of()).all()
    assert (found["execution/backend"] == 1 + (backend == "opencl")).all()
    if kind == "automaton":
        assert (found["Total"][..., 0] == 10 * 64).all()
        assert found["Total"][..., 1].mean() == pytest.approx(10 * 64 + 54 * 64 / 4, abs=50)
    else:
        assert (found["Total"] == [0, 16, 32]).all()


@full_only
@pytest.mark.parametrize("is_opencl_c", [True, False])
def test_an_automaton_may_have_a_number_for_each_cell(is_opencl_c):
    """The device's trial must stay within the map. Where the device lacks the rules, the host measures for it."""
    Path("map.c").write_text(
        "#include <stdio.h>\n" * (not is_opencl_c)
        + """#define ABOUT "A map"
        #define DATA_INPUTS MATRIX(map, FROM_FILE, FROM_FILE, "")
        #define PARAMS REAL(scale, 1, 0, 9, "")
        #define STATS STAT(live, "Live", "")
        #define STATES 2
        #define COUNTED 1
        #define NEIGHBOURS 4
        #define BOUNDARY TORUS
        #define GRID_SIZE 3
        #include "drove/automaton.h"
        RULE void initial(const Params *p, int x, int y, Chances *first)
        { first->to[1] = x < p->map_columns && y < p->map_rows ? p->map[y * p->map_columns + x] : -1; }
        RULE void transition(const Params *p, int state, int around, Chances *next) {}
        RULE void measure(const Params *p, const Census *census, Stats *stats)
        { stats->live = p->scale * census->in_state[1] * p->map_rows; }"""
    )
    Path("map.csv").write_text("1,0,0\n1,1,0\n1,0,0\n")
    action = '[[action]]\nname = "a"\ntick = 1\nset = { scale = 2 }\n'
    Path("map.toml").write_text(f'model = "map.c"\n[run]\nsteps = 2\n[inputs]\nmap = "map.csv"\n{action}')
    said = drove("run map.toml --backend opencl --out out.h5").stderr
    assert "trial" not in said
    assert ("the host starts" in said) != is_opencl_c
    assert list(read("out.h5")["Live"][0, 0]) == [12, 24, 24]
    if is_opencl_c:
        assert "FAILED" not in drove("model check map.c --input map=map.csv").stdout


def test_data_reach_other_ranks_and_are_compared_on_resume():
    write_model("serial")
    write_spec(run="steps = 1\nreplicates = 40")
    assert (run("mine.toml", ranks=2)["All"] == all_of()).all()
    Path("people.csv").write_text("age;count\r\n65+;30\r\n0-17;10\r\n18-64;20,5\r\n")
    drove("run mine.toml --out out.h5 --resume")
    Path("people.csv").write_text("10\n20.5\n31\n")
    assert "the input people differs" in drove("run mine.toml --out out.h5 --resume", code=2).stderr


def test_the_subprocesses_of_a_serial_model_map_large_data():
    write_model("serial")
    source = (
        Path("mine.c")
        .read_text()
        .replace("stats->all = all", "stats->all = p->distance[150000] + is_mapped(p) * 0.5 + 0 * all")
    )
    mapped = """#include <stdio.h>
        #include <string.h>
        static int is_mapped(const Params *p)
        {
            char line[512];
            unsigned long first, end, found = 0;
            FILE *maps = fopen("/proc/self/maps", "r");
            while (fgets(line, sizeof line, maps) && sscanf(line, "%lx-%lx", &first, &end) == 2)
                found |= strstr(line, "drove-data") && (unsigned long)p->distance - first < end - first;
            fclose(maps);
            return found;
        }
        RULE void report"""
    Path("mine.c").write_text(source.replace("RULE void report", mapped).replace("all = 2 * all + p->distance[k]", ""))
    np.savetxt("distance.csv", 7 + 2 * np.arange(400 * 400).reshape(400, 400), "%d", ",")
    write_spec(run="steps = 1\nreplicates = 20")
    found = run("mine.toml --threads 2", ranks=2)
    assert (found["All"] == 300007 + 0.5 + 400).all()
    assert (found["Total:final"] == 16).all()


def test_a_missing_input_is_named_with_its_shape():
    write_model("serial")
    write_spec(contacts=None)
    assert (
        "needs the input contacts, a matrix of 3 (age) rows by 3 (age) columns"
        in drove("plan mine.toml", code=2).stderr
    )
    assert "a table of any number of rows, with the columns size, risk" in drove("models mine.c").stdout


@pytest.mark.parametrize("place", [3, pytest.param(-1, marks=full_only)])
def test_a_check_needs_no_data_and_finds_an_index_outside_them(place):
    write_model("serial")
    done = drove(f"model check mine.c --steps 1 --set place={place} --input towns=towns.csv", code=3)
    assert "your own data for people" in done.stdout
    assert "your own data for towns" not in done.stdout
    assert "heap-buffer-overflow" in done.stderr


def write_hdf5():
    """Packed, with labels in another order, as xarray would write them."""
    with h5py.File("all.h5", "w") as file:
        file["age"] = ["65+", "0-17", "18-64"]
        file["age"].make_scale("age")
        file["people"] = np.array([400, 0, 210], "i2")
        file["people"].attrs.update(scale_factor=0.05, add_offset=10.0, _FillValue=np.int16(-1))
        file["survey/home"] = DATA["contacts"][[2, 0, 1]][:, [2, 0, 1]].astype("f4")
        for name, dimension in [("people", 0), ("survey/home", 0), ("survey/home", 1)]:
            file[name].dims[dimension].attach_scale(file["age"])
        file["distance"] = DATA["distance"][None]
        file["towns"] = np.array(
            [(0.5, b"a", 100), (0.75, b"b", 200)], [("risk", "f4"), ("name", "S1"), ("size", "i8")]
        )
        file["columns/size"], file["columns/risk"] = DATA["towns"].T
    return dict.fromkeys(DATA, '"all.h5"') | {"contacts": '{ file = "all.h5", dataset = "survey/home" }'}


def test_datasets_are_unpacked_matched_and_recorded():
    write_model("serial")
    inputs = write_hdf5()
    write_spec(**inputs)
    assert (run("mine.toml")["All"] == all_of()).all()
    write_spec(**inputs | {"towns": '{ file = "all.h5", dataset = "columns" }'})
    drove("run mine.toml --out out.h5 --resume")
    replay = "replay out.h5 --config 0 --replicate 0 --model mine.c --out states.h5 --overwrite"
    drove(f"{replay} --input contacts=all.h5")
    Path("all.h5").unlink()
    drove(replay)
    drove("show out.h5 --unpack again")
    assert run("again/spec.toml", out="again.h5")["digest"] == read("out.h5")["digest"]


@pytest.mark.parametrize("labels", [["65+", "0-17", "18-64"], [list("65+\0\0"), list("0-17\0"), list("18-64")]])
def test_labels_may_be_a_plain_dataset_or_rows_of_characters(labels):
    write_model("serial")
    with h5py.File("plain.h5", "w") as file:
        file["age"], file["people"] = np.array(labels, "S"), [30, 10, 20.5]
    write_spec(people='"plain.h5"')
    assert (run("mine.toml")["All"] == all_of()).all()


def test_labels_may_be_a_coordinate_that_is_no_index():
    write_model("serial")
    coordinates = {"height": ("g", [3.0, 1, 2]), "group": ("g", ["65+", "0-17", "18-64"])}
    xarray.Dataset({"people": ("g", [30, 10, 20.5])}, coordinates).to_netcdf("people.nc")
    write_spec(people='"people.nc"')
    assert (run("mine.toml")["All"] == all_of()).all()


def test_a_fill_value_needs_nodata():
    write_model("serial")
    inputs = write_hdf5()
    with h5py.File("all.h5", "r+") as file:
        file["people"][1] = -1
    write_spec(**inputs)
    assert "people has no value at element 1" in drove("plan mine.toml", code=2).stderr
    write_spec(**inputs | {"people": '{ file = "all.h5", nodata = 2 }'})
    assert (run("mine.toml")["All"] == all_of(people=np.array([2, 20.5, 30]))).all()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ('"all.h5"', "all.h5 has no dataset contacts, so name one with the key dataset; at its top are: age, columns"),
        (
            '{ file = "all.h5", dataset = "distance" }',
            "has 2 rows by 3 columns, but the model's contacts is a matrix of 3",
        ),
        ('{ file = "all.h5", dataset = "survey" }', "survey is a group"),
        ('{ file = "all.h5", dataset = "age" }', "age holds text"),
        ('{ file = "contacts.csv", dataset = "x" }', "the key dataset is for HDF5 and netCDF files"),
        ('"classic.nc"', "nccopy -k nc4"),
    ],
)
def test_a_dataset_that_cannot_be_used_is_named(given, message):
    write_model("serial")
    write_hdf5()
    Path("classic.nc").write_bytes(b"CDF\x01" + bytes(28))
    write_spec(contacts=given)
    assert message in errors(drove("plan mine.toml", code=2))[0]
