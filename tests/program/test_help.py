"""The man page and bash's completion say what the help says, and what the parser takes."""

import json
import os
import pty
import re
import select
import subprocess
from pathlib import Path

import pytest
from harness import DROVE, PATIENCE_S, ROOT, drove, execute


def said(line, **how):
    return drove(line, program=DROVE, **how).stdout


@pytest.fixture(scope="module")
def helps():
    listed = said("--help").split("Commands:\n")[1].split("\n\n")[0]
    names = [line.split()[0] for line in listed.splitlines()]
    assert {"run", "model", "load"} < set(names)
    return {name: said(f"{name} --help") for name in names}


def options_in(text):
    return re.findall(r"^  (--[\w-]+)", text.split("Examples:")[0], re.MULTILINE)


def offers(line):
    return [offer.split(" ", 1)[1] for offer in said(f"--complete {line}").splitlines()]


def test_the_man_page_renders_without_warnings_and_holds_all_the_help(helps):
    Path("drove.1").write_text(said("--man"))
    done = execute(["man", "--warnings=w", "-l", "drove.1"], env={"MANWIDTH": "80", "LC_ALL": "C.UTF-8"})
    assert done.stderr == ""
    page = " ".join(done.stdout.split())
    sections = dict(re.findall(r"^   drove (\w+)\n(.*?)(?=^ {0,3}\S)", done.stdout, re.MULTILINE | re.DOTALL))
    assert list(sections) == list(helps)
    for name, text in helps.items():
        assert set(options_in(text)) <= set(sections[name].split())
        for line in text.splitlines():
            assert line.startswith("Usage:") or " ".join(line.split()) in page
    for model in json.loads(said("models --json")):
        assert f"{model['name']} {model['about']}" in page


def test_completion_offers_each_command_and_just_its_options(helps):
    assert offers("''") == offers("help ''") == list(helps)
    for name, text in helps.items():
        assert offers(f"{name} --") == [*options_in(text), "--help"]


@pytest.mark.parametrize(
    "line", ["plan sir --backend", "plan sir --isa", "plan sir --policy", "load --preset", "export x.h5 --table"]
)
def test_completion_offers_the_values_that_a_refusal_lists(line):
    refusal = drove(f"{line} zzzzzz", code=2, program=DROVE).stderr
    assert offers(f"{line} ''") == re.findall(r"\w+", refusal.rsplit(":", 1)[1])


def test_help_lists_the_designs_and_reducers_that_completion_offers(helps):
    designs = [offer.rstrip(":") for offer in offers("run sir --sample ''")]
    kinds = [offer.removeprefix("Infected:") for offer in offers("run sir --reduce Infected:")]
    assert "lhs" in designs
    assert "factorial" not in designs
    assert re.search("draw N samples by (.*)", helps["run"])[1].split(", ") == designs
    assert re.findall("[a-z]+", re.search("add one of (.*);", helps["run"])[1]) == kinds


def test_completion_has_nothing_to_say_of_nonsense():
    for line in [
        "nonsense ''",
        "run sir --nonsense=",
        "run nonsense --set ''",
        "run sir --set nonsense=",
        "run sir --steps ''",
    ]:
        assert offers(line) == [], line
    assert offers("merge " + "a.h5 " * 100 + "''") == [".h5"]


def line_after(keys):
    """What is on an interactive bash's line after each of these has been typed."""
    ours, theirs = pty.openpty()
    Path("rc").write_text(f"""source '{ROOT}/jobs/packaging/drove.bash'
        bind -x '"\\C-t": printf "<%s>\\n" "$READLINE_LINE" >>lines; READLINE_LINE='""")
    env = {"PATH": f"{DROVE.parent}:{os.environ['PATH']}", "HOME": os.getcwd(), "TERM": "dumb", "INPUTRC": os.devnull}
    words = ["setsid", "--ctty", "--wait", "bash", "--rcfile", "rc", "-i"]
    with subprocess.Popen(words, stdin=theirs, stdout=theirs, stderr=theirs, env=env) as bash:
        try:
            shown = b""
            while not shown.endswith((b"# ", b"$ ")):
                assert select.select([ours], [], [], PATIENCE_S)[0]
                shown += os.read(ours, 4096)
            os.write(ours, "".join(f"{typed}\x14" for typed in keys).encode() + b"exit\n")
            while bash.poll() is None:
                if select.select([ours], [], [], 0.05)[0]:
                    os.read(ours, 4096)
        finally:
            bash.kill()
            os.close(ours)
            os.close(theirs)
    return [line[1:-1] for line in Path("lines").read_text().splitlines()]


def test_tab_completes_in_a_real_bash():
    Path("folder").mkdir()
    for name in ["study.toml", "study.txt", "my results.h5", "mine.c", "folder/shard.h5", "start.rle"]:
        Path(name).touch()
    expected = {
        "drove ru\t": "drove run ",
        f"{DROVE} exp\t": f"{DROVE} export ",
        "drove run forest\t": "drove run forest_fire ",
        "drove run stu\t": "drove run study.toml ",
        "drove run sir --ret\t": "drove run sir --retry-failed ",
        "drove run sir --backend op\t": "drove run sir --backend opencl ",
        "drove run sir --policy=c\t": "drove run sir --policy=cadence ",
        "drove run sir --sample lh\t": "drove run sir --sample lhs:",
        "drove run --steps 5 sir --vary inf\t": "drove run --steps 5 sir --vary infection_rate=",
        "drove run sir --set=reco\t": "drove run sir --set=recovery_rate=",
        "drove run compartment_sir --set method=o\t": "drove run compartment_sir --set method=ode ",
        "drove run sir --act see\t": "drove run sir --act seed_outbreak@",
        "drove run sir --reduce Inf\targma\t": "drove run sir --reduce Infected:argmax ",
        "drove run ants --reduce Carr\tfin\t": "drove run ants --reduce Carrying\\ Food:final ",
        "drove run ants --reduce 'Carrying F\t": "drove run ants --reduce 'Carrying Food:'",
        "drove run game_of_life --input ini\tsta\t": "drove run game_of_life --input initial=start.rle ",
        "drove run sir --out=fol\t\t": "drove run sir --out=folder/shard.h5 ",
        "drove show m\t": "drove show my\\ results.h5 ",
        "drove show my\\ r\t": "drove show my\\ results.h5 ",
        "drove show 'my r\t": "drove show 'my results.h5' ",
        "drove show ~/fol\t\t": "drove show ~/folder/shard.h5 ",
        "drove show stu\t": "drove show stu",
        "drove show --js a.h5\x02\x02\x02\x02\x02\t": "drove show --json a.h5",
        "drove diff a.h5 m\t": "drove diff a.h5 my\\ results.h5 ",
        "drove plot a.h5 --format s\t--figures f\t": "drove plot a.h5 --format svg --figures folder/",
        "drove show a.h5 --unpack f\t": "drove show a.h5 --unpack folder/",
        "drove model n\tau\t": "drove model new automaton ",
        "drove model check m\t": "drove model check mine.c ",
    }
    assert dict(zip(expected, line_after(expected), strict=True)) == expected
