"""A results file never holds the runs of two models, and an edit that changes no result is no bar."""

import sys
from pathlib import Path

import h5py
import pytest
from harness import ROOT, drove, errors, read, run

RESUME = "run spec.toml --out out.h5 --resume"
FILES = {
    "run.sh": '. "$(dirname "$0")/lib.sh"\necho A; cat "$1"',
    "lib.sh": "true\n",
    "a.txt": "1\n",
    "b.txt": "2\n",
    "more/table": "3\n",
}


def spec(replicates=2, argv='"{spec_dir}/{way}.txt"', keys="", about='help = "Which"', **files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    Path("spec.toml").write_text(f"""model = "command"
        run = {{ steps = 0, replicates = {replicates} }}
        [command]
        argv = ["sh", "{{spec_dir}}/run.sh", {argv}]
        stats = ["A"]
        params.way = {{ type = "choice", default = "a", choices = ["a", "b"], {about} }}
        {keys}""")
    return "spec.toml"


def refusal(line):
    return errors(drove(line, code=2))[0]


def test_a_changed_file_is_refused_by_name_until_it_is_put_back():
    run(spec(keys='depends = ["more"]', **FILES))
    before = Path("out.h5").read_bytes()
    spec(3, about='help = "Reworded"', keys="# and no depends")
    for name in ["run.sh", "lib.sh", "a.txt", "more/table"]:
        Path(name).write_text(FILES[name] + "\n")
        assert f"{name} has changed" in refusal(RESUME)
        assert f"/{name} is missing, or is not the one" in refusal("replay out.h5 --trust --out states.h5")
        Path(name).write_text(FILES[name])
    assert Path("out.h5").read_bytes() == before
    drove(RESUME, ranks=2)
    Path("more/table").unlink()
    assert "more/table has changed" in refusal(RESUME)
    spec(4, keys='unchecked = ["more"]')
    drove(RESUME)


def test_what_a_wrapper_starts_and_that_imports_is_watched_too():
    script = "from lib import core\nimport helper as h  # and not plot.py\nprint('A'); print(core.K)"
    files = {"run.sh": f'cd "$1" && exec {sys.executable} -SB sim.py', "sim.py": script, "lib/core.py": "K = 1"}
    run(spec(1, '"{spec_dir}"', **files, **{"helper.py": "", "plot.py": ""}))
    Path("plot.py").write_text("changed = True")
    drove(RESUME)
    for name in ["helper.py", "lib/core.py", "sim.py"]:
        before = Path(name).read_text()
        Path(name).write_text(before + "\nK = 2")
        assert f"{name} has changed" in refusal(RESUME)
        Path(name).write_text(before)


def test_shards_of_two_versions_are_not_merged():
    drove(f"run {spec(**FILES)} --shard 0/2 --out 0.h5")
    Path("lib.sh").write_text("false\n")
    drove("run spec.toml --shard 1/2 --out 1.h5")
    assert "lib.sh differs" in refusal("merge 0.h5 1.h5 --out out.h5")


@pytest.mark.parametrize("before", [None, "calls so far\n"])
def test_a_file_that_the_command_writes_is_no_change(before):
    files = {"run.sh": 'echo $2 >> "$1"; echo A; echo $2'} | ({"calls": before} if before else {})
    argv = '"{spec_dir}/calls", "{replicate}"'
    for shard in range(2):
        drove(f"run {spec(4, argv, **files)} --shard {shard}/2 --out {shard}.h5", ranks=2 * shard)
        files = {}
    drove("merge 0.h5 1.h5 --out out.h5")
    spec(6, argv)
    drove(RESUME)
    assert read("out.h5")["A:final"].tolist() == [[0, 1, 2, 3, 4, 5]]


@pytest.mark.parametrize("name", ["lib.sh", "a.txt"])
def test_an_edit_during_the_job_ends_it_and_keeps_the_runs_before(name):
    """Replicate 2 stands in for someone with an editor."""
    edit = f'[ $2 = 2 ] && mkdir "$3/edited" && echo 5 > "$3/{name}" 2> /dev/null\n'
    argv = '"{spec_dir}/a.txt", "{replicate}", "{spec_dir}"'
    files = FILES | {"run.sh": edit + FILES["run.sh"]}
    said = drove(f"run {spec(5, argv, **files)} --out out.h5 --threads 1", code=1)
    assert f"{name} has changed since the job began" in errors(said)[0]
    assert read("out.h5")["status"].tolist() == [[1, 1, 0, 0, 0]]
    assert f"{name} has changed" in refusal(RESUME)
    Path(name).write_text(FILES[name])
    drove(RESUME)
    assert read("out.h5")["A:final"].tolist() == [[1] * 5]


def test_a_range_that_is_widened_changes_no_result():
    run(spec(keys='params.x = { type = "real", default = 1, max = 2 }', **FILES))
    spec(3, keys='params.x = { type = "real", default = 1, max = 9 }')
    drove(RESUME)
    spec(3, keys='params.x = { type = "real", default = 2, max = 9 }')
    assert "x = 2" in refusal(RESUME)


def test_a_built_in_model_may_be_reworded_but_not_given_another_rule():
    study = "run ishigami --steps 0 --reps 2"
    for shard in range(2):
        drove(f"{study} --shard {shard}/2 --out {shard}.h5")

    def make_older(old, new):
        with h5py.File("0.h5", "r+") as file:
            source = file["provenance/model_source"]
            source[()] = source[()].decode().replace(old, new)

    make_older('#define ABOUT "', '/* Old */\n#define  ABOUT "Once: ')
    assert "warning" not in drove(f"{study} --shard 0/2 --out 0.h5 --resume").stderr
    drove("merge 0.h5 1.h5 --out out.h5")
    make_older(" + ", " - ")
    assert "another rule of the model ishigami" in refusal(f"{study} --shard 0/2 --out 0.h5 --resume")
    assert "another rule of the model ishigami" in refusal("replay 0.h5 --replicate 0 --out states.h5")
    assert "rule of the model ishigami differs" in refusal("merge 0.h5 1.h5 --out other.h5")


def test_so_may_a_users_model():
    source = (ROOT / "kernels/models/ishigami.c").read_text()
    Path("mine.c").write_text(source)
    run("mine.c --steps 0")
    Path("mine.c").write_text("// Mine\n" + source.replace('#define ABOUT "', '#define ABOUT "Now: '))
    assert "resuming with 1 to do" in drove("run mine.c --steps 0 --reps 2 --out out.h5 --resume").stderr


def test_a_built_in_model_may_gain_a_condition_for_being_sensed():
    study, condition = "--steps 3 --reps 2 --set num_agents=50", "#define SENSED_IF other->state == INFECTED\n"
    for shard in range(2):
        drove(f"run virus_network {study} --shard {shard}/2 --out {shard}.h5")

    def make_older(old, new):
        with h5py.File("0.h5", "r+") as file:
            source = file["provenance/model_source"]
            assert old in source[()].decode()
            source[()] = source[()].decode().replace(old, new)

    resume = f"run virus_network {study} --shard 0/2 --out 0.h5 --resume"
    make_older(condition, "#define SENSED_IF other->timer\n")
    assert "another rule of the model" in refusal(resume)
    make_older("#define SENSED_IF other->timer\n", "")
    drove(resume)
    drove("merge 0.h5 1.h5 --out out.h5")
    drove("merge 1.h5 0.h5 --out other.h5")
    drove("replay 0.h5 --replicate 0 --out states.h5")
