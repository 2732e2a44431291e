"""Files as people save them, and people's text on its way out again."""

import json
import os
import shlex
from pathlib import Path

import pytest
from harness import drove, errors, export, notes, run, show

# For each form of table: the options that read it from the file t, and its rows.
TABLES = {
    "design": ("probe --design t", [["bias", "ticket", "loaded"], [0.25, 128, True], [0.5, 7, False]]),
    "states": ("sir --input initial=t", [["V1", "V2", "V3"], [0, True, 0], [2, 0, 0]]),
    "raster": ("moss --input wet=t", [["V1", "V2", "V3"], [0.25, True, 3], [2, 0.5, 128]]),
    "members": ("herd --input initial=t", [["x", "y", "memory"], [1, 2, 128], [3, 4, True]]),
    "edges": ("gossip --input edges=t", [["from", "to", "weight"], [0, 1, 0.25], [1, 128, 0.5]]),
    "ticks": ("moss --input table=t", [["tick", "rain", "sun"], [0, 128, 0.25], [1, 3, True]]),
}


def clean(rows):
    return "".join(
        ",".join(f"{cell:g}" if row is not rows[0] else cell for cell in row) + "\n" for row in rows
    ).encode()


def from_german_excel(rows):
    def written(cell):
        return str(cell).upper() if isinstance(cell, bool | str) else str(float(cell)).replace(".", ",")

    lines = ["Größen;;", ";;", *(";".join(map(written, row)) for row in rows), ";;"]
    return "\r\n".join(lines).encode("utf-8-sig")


def from_pandas(rows):
    lines = ["\t".join(map(str, [label, *row])) for label, row in zip(["", 0, 1], rows, strict=True)]
    return "\r\n".join(lines).encode("utf-16")


def from_r(rows):
    """As write.table() does, with no heading above the rows' names."""
    lines = [" ".join(map(json.dumps, row)) for row in (rows[0], ["1", *rows[1]], ["2", *rows[2]])]
    return "\n".join(lines).encode()


@pytest.mark.parametrize("form", TABLES)
def test_a_table_gives_the_same_study_however_it_was_saved(form):
    options, rows = TABLES[form]

    def resolved(saved):
        """It lists each config, and has a hash of what was read from each input."""
        Path("t").write_bytes(saved)
        return run(f"{options} --steps 0 --backend cpu")["provenance/spec"]

    expected = resolved(clean(rows))
    for save in (from_german_excel, from_pandas, from_r):
        assert resolved(save(rows)) == expected, save.__name__
    assert resolved(clean(rows[:2])) != expected


@pytest.mark.parametrize("text", ["0,1\n0.0,2.0\n1.0,2.0\n2.0,3.0\n", "0,1,2\n0,1,0.5\n1,3,0.5\n", "4 2\n0 1\n1 2\n"])
def test_a_first_row_that_was_no_edge_is_none_when_the_study_is_read_back(text):
    Path("edges.csv").write_text(text)
    found = run("virus_network --input edges=edges.csv --set initial_outbreak_size=1 --steps 2 --backend cpu")
    assert (found["Susceptible"] + found["Infected"] + found["Resistant"] == 4).all()
    assert "recorded digest" in drove("replay out.h5 --out states.h5").stdout
    drove("show out.h5 --unpack again")
    assert "header = true" in Path("again/spec.toml").read_text()


def test_what_settled_a_file_is_kept_for_ranks_replays_resumes_and_merges():
    Path("edges.csv").write_text("from,to\n1,2\n2,3\n3,1\n1,2\n")
    study = "virus_network --input edges=edges.csv --input edges.simplify=true --steps 2 --reps 4 --backend cpu"
    found = run(study, ranks=2)
    assert (found["Susceptible"] + found["Infected"] + found["Resistant"] == 3).all()
    assert "recorded digest" in drove("replay out.h5 --out states.h5").stdout
    drove("show out.h5 --unpack again")
    assert "first_node = 1, simplify = true" in Path("again/spec.toml").read_text()
    drove("run again/spec.toml --shard 0/2 --out 0.h5 --backend cpu")
    Path("edges.csv").write_text("from,to\nann,bob\nbob,cy\ncy,ann\n")
    drove(f"run {study} --shard 1/2 --out 1.h5")
    drove("merge 0.h5 1.h5 --out merged.h5")
    drove("diff out.h5 merged.h5")
    assert "already holds" in drove(f"run {study} --out out.h5 --resume").stderr


def test_a_raster_with_another_nodata_is_another_study():
    Path("wet.asc").write_text("ncols 2\nnrows 1\nNODATA_value -9999\n-9999 2\n")
    study = "moss --steps 0 --backend cpu --input wet=wet.asc"
    assert "nodata" in errors(drove(f"plan {study}", code=2))[0]
    assert run(f"{study} --input wet.nodata=0.5")["Wet:final"] == 2.5
    resumed = drove(f"run {study} --input wet.nodata=1 --out out.h5 --resume", code=2)
    assert "the input wet differs" in errors(resumed)[0]


def test_a_pattern_for_another_rule_is_not_run_as_life():
    Path("p.rle").write_text("x = 3, y = 1, rule = B36/S23\n3o!\n")
    study = "plan game_of_life --input initial=p.rle"
    assert "the rule B36/S23, which is not that of game_of_life" in errors(drove(study, code=2))[0]
    assert not drove(f"{study} --input initial.ignore=rule").stderr


def test_a_spec_and_its_files_may_have_awkward_paths():
    folder = Path("my étude: 2")
    folder.mkdir()
    (folder / "a:b c.toml").write_text(
        "model = 'sir'\nrun.steps = 1\ninputs.initial = 'ufs:é 1'\nblock = [{ design = 'table', file = 'nfs:ü 2' }]",
        "utf-8",
    )
    (folder / "ufs:é 1").write_text("011\n")
    (folder / "nfs:ü 2").write_text("recovery_rate\n0\n")
    assert run(shlex.quote(f"{folder}/a:b c.toml"))["Infected"][0, 0, 0] == 2


def test_what_is_too_large_is_refused_with_the_limit():
    with Path("huge").open("wb") as file:
        file.truncate(2**40)
    Path("wide").write_text("bias" + "," * 10**6)
    assert "larger than 1 GiB" in errors(drove("plan sir --input initial=huge", code=2))[0]
    assert "wide:1: this row has more than 1000000 cells" in errors(drove("plan probe --design wide", code=2))[0]
    Path("huge").unlink()


def write_command(script, rest=""):
    Path("s.toml").write_text(
        f"model = 'command'\n[command]\nargv = ['sh', '-c', {json.dumps(script)}]\nstats = ['@sum']\n{rest}"
    )


def test_text_that_looks_like_a_formula_is_exported_as_text_and_read_back():
    labels = ["=1+1", "-O2", "'-O2", "@a;b", "+A1", "-5", "'tis", 'a,"b"']
    choice = f"params.flag = {{ type = 'choice', default = '-5', choices = {json.dumps(labels)} }}\n"
    write_command("echo @sum; echo -1.5", choice + "[[block]]\nfactors = [{ param = 'flag', levels = 'all' }]")
    run("s.toml")
    rows = export("out.h5")
    assert [row["flag"] for row in rows] == ["'=1+1", "'-O2", "''-O2", "'@a;b", "'+A1", "-5", "'tis", 'a,"b"']
    assert {row["'@sum:final"] for row in rows} == {"-1.5"}
    Path("configs.csv").write_text(drove("export out.h5 --table configs").stdout)
    write_command("echo @sum; echo -1.5", choice + "[[block]]\ndesign = 'table'\nfile = 'configs.csv'")
    assert list(run("s.toml")["flag"]) == list(range(len(labels)))


def test_bytes_that_are_not_utf8_spoil_neither_csv_nor_json():
    write_command(r"""printf '"caf\351", \\ \303\251' >&2; exit 1""")
    name = os.fsdecode(b"caf\xe9.h5")
    drove("run s.toml --out out.h5", code=3)
    assert notes()[0].endswith(r'"caf\xe9", \ é')
    Path("out.h5").rename(name)
    assert json.dumps(notes(name)[0]) in json.dumps(show(name))


def test_a_key_of_very_many_parts_is_refused():
    Path("deep.toml").write_text('model = "sir"\n' + "a." * 200_000 + "b = 1\n")
    assert "deep.toml:2: this line has over a thousand dots" in drove("plan deep.toml", code=2).stderr


@pytest.mark.parametrize(
    "text",
    [
        "%%MatrixMarket matrix coordinate pattern symmetric\n5 5 2\n3 2\n4 3\n",
        '*Vertices 5\n1 "alone"\n*Edges\n2 3\n3 4\n',
        "c a path\np edge 5 2\ne 2 3\ne 3 4\n",
    ],
)
def test_another_format_gives_the_network_of_its_plain_list_and_replays(text):
    Path("plain").write_text("from,to\n1,2\n2,1\n2,3\n3,2\n")
    Path("other").write_text(text)
    line = "gossip --steps 3 --backend cpu --input edges="
    expected = run(f"{line}plain --input edges.first_node=0 --set num_agents=5")
    assert run(f"{line}other")["digest"] == expected["digest"]
    Path("other").unlink()
    drove("replay out.h5 --config 0 --replicate 0 --out states.h5")
