"""A command's templates, links, variables, kept files and values from logs."""

import math
import re
from pathlib import Path

import pytest
from commands import shell, tree
from harness import drove, errors, execute, notes, run

ONE = "echo A; echo 1"
PARAMS = """
rate = { type = "real", default = -0.000123456789 }
count = { type = "int", default = 42 }
on = { type = "bool", default = true }
way = { type = "choice", default = "$(b) {n}", choices = ["a", "$(b) {n}"] }
"""


def filled(template, keys=""):
    Path("in.template").write_bytes(template if isinstance(template, bytes) else template.encode())
    run(shell(ONE, f'templates = {{ "deep/in" = "in.template" }}\nkeep = ["deep"]\n{keys}', rest=PARAMS))
    return Path("out.h5.runs/0/0/deep/in").read_text()


def test_formats_give_what_pythons_do():
    formats = [".6e", "12.3E", "+.9f", "<14.4g", "015.2e", ".3G", " .2f", ">9.1f", "e"]
    template = "".join(f"[{{rate:{each}}}] [{{count:{each}}}]\n" for each in formats)
    template += "{count:d} {count:05d} {count:<5}| {count:+6d} {way:12}| {way:>12s} {{count}} {on:d}\n"
    assert filled(template) == template.format(rate=-0.000123456789, count=42, way="$(b) {n}", on=True)


def test_other_delimiters_leave_braces_alone_and_a_windows_file_is_the_same():
    template = '{"a": {"b": <% rate %>}} ${x} <%on%> <%count:4d%> <%<%\n'
    expected = '{"a": {"b": -0.000123456789}} ${x} true   42 <%\n'
    assert filled(template, 'delimiters = ["<%", "%>"]') == expected
    assert filled(template.replace("\n", "\r\n")[:-2].encode("utf-16"), 'delimiters = ["<%", "%>"]') == expected


@pytest.mark.parametrize(
    ("keys", "template", "message"),
    [
        ('templates = { in = "t" }', "a\n{rat}", "t:2: unknown placeholder 'rat'; did you mean 'rate'"),
        ('templates = { in = "t" }', '{\n"a": {rate}}', "t:1: a { here starts no placeholder"),
        ('templates = { in = "t" }', "${rate}", "other delimiters"),
        ('templates = { in = "t" }', "{rate:d}", "'d' is not a format for rate"),
        ('templates = { in = "t" }', "{way:%n}", "not a format for way"),
        ('templates = { in = "lost" }', "", "cannot read lost"),
        ('templates = { in.txt = "t" }', "", "needs quotes"),
        ('templates = { "../in" = "t" }', "", "inside the run's own folder"),
        ('templates = { "data/in" = "t" }\nlink = ["data"]', "", "every run shares the link data"),
        ('templates = { "data/in" = "t" }\nlink = ["dat?"]', "", "every run shares the link data"),
        ('keep = ["t"]\nlink = ["data/*"]', "", "every run shares the link t"),
        ('link = ["lost"]', "", "link names lost, but"),
        ('link = ["t", "data/t"]', "", "two files in the run's folder would be called t"),
        ('link = ["."]', "", "by its name"),
        ('keep = ["../*"]', "", "inside the run's own folder"),
        ('keep = ["/etc/*"]', "", "inside the run's own folder"),
        ('env = { X = "{cpus}" }', "", "unknown placeholder 'cpus'"),
        ('env = { PATH = "/opt" }', "", "give its whole path"),
        ('read.A = { pattern = "(a" }', "", "missing closing parenthesis"),
        ('read.A = { pattern = "a" }', "", "needs a group"),
        ('read.A = { pattern = "(a)(b)" }', "", "has 2 groups"),
        ('read.A = { json = "a..b" }', "", "no path into JSON"),
        ('read.A = { file = "f" }', "", "either json or pattern"),
        ('read.B = { json = "a" }', "", "unknown stat 'B'"),
        ('read.A = { json = "a" }\ntime = "t"', "", "every stat comes from"),
        ('launcher = ["mpiexec"]', "", "launcher needs ranks"),
    ],
)
def test_a_mistake_is_refused_before_any_run(keys, template, message):
    Path("data").mkdir()
    for name in ["t", "data/t"]:
        Path(name).write_text(template)
    assert message in errors(drove(f"plan {shell(ONE, keys, rest=PARAMS)}", code=2))[0]


def test_values_come_from_json_and_logs_with_or_without_a_table():
    script = """
        echo '{"fit": {"loss": '$2'.5, "by step": [1, 2, 3]}, "a.b": true, "s": "NaN \\" NaN", "bad": NaN}' > r.json
        printf 'took 1.5D+01 s\\r\\ntook 7 s\\r\\n' > log; echo "tick,A"; echo 0,1; echo 1,2; echo "score: -3e2"
    """
    read = """[command.read]
        loss = { file = "r.json", json = "fit.loss" }
        last = { file = "r.json", json = "fit.by step[-1]" }
        dotted = { file = "r.json", json = "a.b" }
        first = { file = "log", pattern = '^took (\\S+) s$', match = "first" }
        took = { file = "log", pattern = 'took (\\S+)' }
        score = { pattern = 'score: (.*)' }
    """
    expected = {"loss": 1.5, "last": 3, "dotted": 1, "first": 15, "took": 7, "score": -300}
    alone = run(shell(script, read, configs=2, stats=""))
    mixed = run(shell(script, read, 2, "[run]\nsteps = 1", str([*list(expected)[:2], "A", *list(expected)[2:]])))
    for found in [alone, mixed]:
        assert {name: found[f"{name}:final"][1, 0] for name in expected} == expected
    assert mixed["A"][1, 0].tolist() == [1, 2]
    assert mixed["loss"][1, 0].tolist() == [1.5, 1.5]
    drove("replay out.h5 --config 1 --replicate 0 --trust --out again.h5")


def test_a_value_that_is_not_there_fails_its_run():
    files = ['{"a": -Infinity}', '{"b": 1}', '{"a": [1]}', '{"a": "x"}', '{"a": 1']
    script = "case $2 in " + " ".join(f"{at}) echo '{text}' > r;;" for at, text in enumerate(files)) + " esac"
    found = run(shell(script, 'read.A = { file = "r", json = "a" }', configs=6), code=3)
    assert found["A:final"][0, 0] == -math.inf
    causes = ["not finite", "r has no a", "is a list", "not a number", "not JSON", "cannot read r"]
    assert [cause in note for cause, note in zip(causes, notes().values(), strict=True)] == [True] * 6


def test_a_program_may_have_many_stats():
    names = [f"s{at}" for at in range(40)]
    found = run(shell(f"echo {' '.join(reversed(names))}; seq -s ' ' 39 -1 0", stats=str(names)))
    assert [found[f"{name}:final"][0, 0] for name in names] == list(range(40))


def test_links_and_variables_reach_a_run_and_changes_to_its_files_are_noticed():
    Path("data/mesh").mkdir(parents=True)
    files = {"data/mesh/cells": "3", "data/a.nc": "4", "named": "5", "t": "cat {spec_dir}/named"}
    for name, text in files.items():
        Path(name).write_text(text)
    Path("t").chmod(0o755)
    keys = 'link = ["data/mesh/", "data/*.nc"]\ntemplates = { go = "t" }\nenv = { N = "{n:02d}", HOME = "{cores}" }'
    found = run(shell("echo A; echo $(cat mesh/cells a.nc; ./go)$N$HOME", keys, configs=2), ranks=2)
    assert found["A:final"].ravel().tolist() == [345001, 345011]
    for name, text in files.items():
        Path(name).write_text("9")
        assert f"{name} has changed" in errors(drove("run spec.toml --out out.h5 --resume", code=2))[0]
        Path(name).write_text(text)


def test_kept_files_stay_inside_their_runs_folder_whatever_links_there_are():
    Path("shared").mkdir()
    Path("shared/log.shared").write_text("input")
    script = f"""mkdir d; echo $2 > log.a; echo > d/log.b; echo > d/c; echo > other; ln -s "$1/shared" log.out; {ONE}"""
    run(shell(script, 'link = ["shared"]\nkeep = ["log.*", "*/log.*"]', 2, "[run]\nreplicates = 2"), ranks=2)
    names = ["d/log.b", "log.a", "log.out"]
    assert tree("out.h5.runs") == [f"{config}/{at}/{name}" for config in "01" for at in "01" for name in names]
    assert Path("out.h5.runs/1/0/log.a").read_text() == "1\n"
    drove("replay out.h5 --config 1 --replicate 0 --trust --out again.h5")
    assert len(tree("out.h5.runs")) == 12
    Path("out.h5.runs/mine.txt").touch()
    run(shell(ONE))
    assert tree("out.h5.runs") == ["mine.txt"]
    assert tree("shared") == ["log.shared"]


def test_another_studys_files_are_set_aside_and_shards_bring_theirs_to_a_merge():
    shell(f"echo $2 > log; {ONE}", 'keep = ["log"]', configs=4)
    for shard in "01":
        drove(f"run spec.toml --shard {shard}/2 --out {shard}.h5")
    drove("merge 0.h5 1.h5 --out out.h5")
    assert [Path(f"out.h5.runs/{config}/0/log").read_text() for config in range(4)] == ["0\n", "1\n", "2\n", "3\n"]
    Path("out.h5").rename("first.h5")
    assert "now out.h5.runs.old-1" in drove(f"run {shell(ONE)} --out out.h5").stderr
    assert len(tree("out.h5.runs.old-1")) == 4
    assert not Path("out.h5.runs").exists()


def test_kept_files_that_are_gone_are_named_and_a_run_that_kept_none_is_not():
    shell(f"[ $2 = 3 ] || echo $2 > log; {ONE}", 'keep = ["log", "*.vtk"]', configs=4)
    checked = drove("model check spec.toml", env={"TMPDIR": str(Path.cwd())}).stdout
    assert "nothing matches *.vtk" in checked
    assert "nothing matches log" not in checked
    for shard in "01":
        drove(f"run spec.toml --shard {shard}/2 --out {shard}.h5")
    assert "warning" not in drove("merge 0.h5 1.h5 --out out.h5").stderr
    assert "warning" not in drove("compact out.h5 --out small.h5").stderr
    assert Path("small.h5.runs/2/0/log").samefile("out.h5.runs/2/0/log")
    assert "reused 4 runs" in drove("run spec.toml --out again.h5 --reuse small.h5").stderr
    Path("0.h5").rename("moved.h5")
    assert "kept files of 2 runs are missing" in drove("merge moved.h5 1.h5 --out part.h5").stderr
    assert "kept files of 2 runs are missing" in drove("compact part.h5 --out less.h5").stderr
    Path("out.h5").rename("away.h5")
    Path("spec.toml").write_text(Path("spec.toml").read_text() + "[run]\nreplicates = 2\n")
    assert "away.h5.runs is gone" in drove("run spec.toml --out away.h5 --resume").stderr
    assert not list(Path().glob("*.partial*"))


def test_a_varied_parameter_or_a_script_that_would_not_reach_the_program_is_reported_first():
    spec = Path(shell(ONE, 'templates = { deck = "deck.in" }', configs=2))
    whole = spec.read_text().replace(', "{n}"', "")
    Path("deck.in").write_text("n = {{n}}")
    for text, words in [
        (whole, "n is varied, but the program is never given it; write {n} in a template"),
        (whole.replace("{spec_dir}/sim.sh", "sim.sh"), "write sim.sh as {spec_dir}/sim.sh"),
        (whole.replace("sim.sh", "sin.sh"), "sin.sh, but there is no such file"),
    ]:
        spec.write_text(text)
        assert words in errors(drove("run spec.toml --out out.h5", code=2))[0]
    spec.write_text(whole.replace('templates = { deck = "deck.in" }', ""))
    assert "warning: n is varied" in drove("run spec.toml --out out.h5").stderr


def test_a_file_that_cannot_be_kept_ends_the_job_and_leaves_its_run_pending():
    shell(f'echo > log; [ -e "$1/mended" ] || touch "$1/out.h5.runs"; {ONE}', 'keep = ["log"]')
    assert "cannot keep" in errors(drove("run spec.toml --out out.h5", code=1))[0]
    Path("out.h5.runs").rename("mended")
    drove("run spec.toml --out out.h5 --resume")
    assert tree("out.h5.runs") == ["0/0/log"]


def test_a_new_command_passes_its_check_and_runs():
    env = {"TMPDIR": str(Path.cwd())}
    assert "drove model check mine.toml" in drove("model new command mine").stdout
    shown = drove("model check mine.toml", env=env).stdout
    folder = re.search("Folder: +(.*)", shown)[1]
    assert Path(folder, "input.txt").read_text().startswith("growth = 0.1\nsteps = 50\n")
    assert f"Command:  sh {Path.cwd()}/mine.sh input.txt" in shown
    last = re.search(r"^ +50 +(\S+) +(\S+)$", shown, re.MULTILINE)
    found = run("mine.toml")
    assert [float(last[1]), float(last[2])] == [found["Population:final"][0, 0], found["peak:final"][0, 0]]
    assert execute(["sh", f"{folder}/drove-repeat.sh"], env=env).stdout == Path(folder, "drove-stdout.txt").read_text()
    assert "exit code 4: why" in drove(f"model check {shell('echo why >&2; exit 4')}", code=3, env=env).stdout
