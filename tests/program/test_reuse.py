"""--reuse does only the runs that no earlier file has, and gives the file that a fresh job would."""

import re
import shutil
import signal
import sys
import tarfile
from pathlib import Path

import h5py
import numpy as np
import pytest
import test_searches
import test_vectors
from commands import shell, tree
from harness import (
    ENDLESS,
    FULL,
    ROOT,
    drove,
    errors,
    full_only,
    notes,
    read,
    run,
    running,
    show,
    size,
    spoiled,
    wait_until,
)

SIR = f"sir {size(12)} --steps 20 --backend cpu"
RATES = "--vary infection_rate=0.2,0.4"
ISHIGAMI = "ishigami --steps 0 --vary x1=-3:3 --vary x2=-3:3 --vary x3=-3:3"


def brand(path):
    """Give its runs a time that no run has, by which they are known again."""
    with h5py.File(path, "r+") as file:
        file["execution/build_ms"][...] = -1


def old(study, out="old.h5", code=0):
    drove(f"run {study} --out {out} --overwrite", code=code)
    brand(out)


def branded(path="out.h5"):
    return int((read(path)["execution/build_ms"] == -1).sum())


def check(study, reused, how="--reuse old.h5 --overwrite", code=0, ranks=0):
    """Returns what the job said."""
    said = drove(f"run {study} --out out.h5 {how}", code=code, ranks=ranks).stderr
    assert branded() == reused, said
    drove(f"run {study} --out fresh.h5 --overwrite", code=code)
    drove("diff fresh.h5 out.h5")
    return said


def spec(name, text):
    Path(name).write_text(text)
    return name


CHANGES = {
    "a level": (f"{SIR} {RATES} --reps 3", f"{SIR} --vary infection_rate=0.2,0.3,0.4 --reps 3", 6),
    "reordered": (
        f"{SIR} {RATES} --vary recovery_rate=0.1,0.2,0.3",
        f"{SIR} --vary recovery_rate=0.3,0.1,0.2 --vary infection_rate=0.4,0.5,0.2 --reps 2",
        6,
    ),
    "fixed to varied": (f"{SIR} --set infection_rate=0.4 --reps 3", f"{SIR} {RATES} --reps 2", 2),
    "varied to fixed": (f"{SIR} {RATES} --reps 3", f"{SIR} --set infection_rate=0.4 --reps 4", 3),
    "sobol": (f"{ISHIGAMI} --sample sobol:16", f"{ISHIGAMI} --sample sobol:64", 16),
    "saltelli": (f"{ISHIGAMI} --sample saltelli:16", f"{ISHIGAMI} --sample saltelli:32", 16 * 5),
    "fewer ticks kept": (f"{SIR} --reps 2", f"{SIR} --reps 3 --series-every 7", 2),
    "no series": (f"{SIR} --reps 2", f"{SIR} --reps 3 --series-every 0 --reduce Infected:sd", 2),
    "independent": (
        f"{SIR} {RATES} --independent-seeds",
        f"{SIR} --vary infection_rate=0.2,0.3,0.4 --independent-seeds",
        1,
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_only_the_new_runs_are_done(change):
    before, after, reused = CHANGES[change]
    old(before)
    assert f"reused {reused} run" in check(after, reused)


@pytest.mark.parametrize("timing", ["--stop 'Recovered >= 12'", "--warmup 3 --stats-every 3"])
def test_new_reducers_come_from_the_series(timing):
    kinds = ["sum", "sd", "argmax", "argmin@6..15", "at@9", "first>=10", "last>=9", "time>=12", "mean@5..18", "max"]
    study = f"{SIR} --vary recovery_rate=0.05,0.5 --reps 3 {timing} --no-default-reducers --reduce Infected:final"
    old(study)
    check(study + "".join(f" --reduce 'Infected:{kind}'" for kind in kinds), 6)
    assert "stop" not in timing or len(set(read("out.h5")["ticks"].flat)) > 1


REFUSED = {
    "--series-every 2 --seed 1": "root = 0",
    "--series-every 2 --independent-seeds": "scheme",
    "--series-every 2 --warmup 2": "warmup = 0",
    "--series-every 2 --stop 'Infected <= 1'": "stop",
    "--series-every 1": "no series at tick 1",
    "--series-every 2 --reduce Infected:sd": "no Infected:sd",
}


@pytest.mark.parametrize("change", REFUSED)
def test_what_cannot_be_reused_is_named_and_run(change):
    study = f"{SIR} --reps 2"
    old(f"{study} --series-every 2")
    assert re.search(f"no run of old.h5 can be reused: .*{REFUSED[change]}", check(f"{study} {change}", 0))


def test_another_model_or_other_data_give_nothing():
    old(f"game_of_life {size(12)} --steps 20")
    assert "model = " in check(SIR, 0)
    old(SIR)
    with h5py.File("old.h5", "r+") as file:
        file["provenance/model_source"][()] = file["provenance/model_source"][()].replace(b"1 - ", b"2 - ")
    assert "another rule" in check(SIR, 0)
    study = 'model = "sir"\nset = { grid_width = 9, grid_height = 9 }\nrun = { steps = 5 }\n'
    spec("fit.toml", study + '[observed]\nfile = "cases.csv"\nmatch = { Infected = "ill" }\n')
    Path("cases.csv").write_text("tick,ill\n2,5\n4,9\n")
    old("fit.toml")
    check("fit.toml", 1)
    Path("cases.csv").write_text("tick,ill\n2,5\n4,8\n")
    assert "the observed data differ" in check("fit.toml", 0)


def test_an_input_is_known_by_its_contents_whatever_its_label():
    for name, last in [("a", 3), ("b", 4), ("c", 5)]:
        Path(f"{name}.csv").write_text(f"from,to\n0,1\n1,2\n2,{last}\n0,5\n3,4\n")
    head = 'model = "virus_network"\nrun = { steps = 9, replicates = 2 }\n[[block]]\n'
    old(spec("old.toml", head + 'factors = [{ input = "edges", files = ["a.csv", "b.csv"] }]'))
    shutil.copy("a.csv", "renamed.csv")
    shutil.copy("c.csv", "b.csv")
    check(spec("new.toml", head + 'factors = [{ input = "edges", files = ["b.csv", "renamed.csv"] }]'), 2)
    check("virus_network --steps 9 --reps 3 --input edges=a.csv", 2)
    check("virus_network --steps 9 --reps 3 --input edges=b.csv", 0)


def test_actions_count_by_their_ticks_and_values():
    def study(tick, values, more=""):
        return spec(
            "study.toml",
            'model = "sir"\nset = { grid_width = 9, grid_height = 9 }\nrun = { steps = 9 }\n'
            f'[[action]]\nname = "a"\ntick = {tick}\nset = {{ infection_rate = {values[0]}{more} }}\n'
            f'[[block]]\nfactors = [{{ action = "a", set = "infection_rate", values = {values} }}]',
        )

    old(study(3, [0.1, 0.5]))
    check(study(3, [0.9, 0.5, 0.1]), 2)
    check(study(4, [0.1, 0.5]), 0)
    assert "recovery_rate" in check(study(3, [0.1, 0.5], ", recovery_rate = 0.9"), 0)


def test_runs_that_lack_their_snapshots_are_done_again():
    def study(rates, snapshots):
        return spec(
            "study.toml",
            'model = "sir"\nset = { grid_width = 9, grid_height = 7 }\nrun = { steps = 6, replicates = 3 }\n'
            f"measure = {{ snapshots = {{ {snapshots} }} }}\n"
            f'[[block]]\nfactors = [{{ param = "infection_rate", values = {rates} }}]',
        )

    old(study([0.2, 0.6], "ticks = [0, 6], replicates = 1"))
    check(study([0.6, 0.4, 0.2], "ticks = [0, 6], replicates = 1"), 6)
    assert "2 runs of old.h5 cannot be reused" in check(study([0.6, 0.2], "ticks = [0, 6], replicates = 2"), 4)
    check(study([0.6, 0.2], "ticks = [0, 5], replicates = 1"), 4)


def test_vectors_and_their_elements_get_new_reducers():
    source = test_vectors.DECLARED + test_vectors.MODELS["automaton"].replace("FILL", test_vectors.FILL)
    Path("mine.c").write_text(source)
    study = "mine.c --steps 6 --reps 2 --no-default-reducers --reduce Ill:max"
    old(f"{study} --vary rate=0.3,0.6")
    more = "--reduce Ill:sd --reduce 'Bins[7]:sum' --series-every 4"
    check(f"{study} --vary rate=0.6,0.9,0.3 {more}", 4)
    check("mine.c --steps 6 --no-default-reducers --reduce 'Ill[65+]:max'", 1)
    with h5py.File("old.h5", "r+") as file:
        file["provenance/version"][0, :3] = [b"0", b".", b"0"]
    check(study, 2)
    with h5py.File("old.h5", "r+") as file:
        file["digest"][...] += 1
    assert "gave another result" in check(study, 0)


def test_failed_runs_are_tried_again_and_others_keep_their_notes():
    study = shell(
        'echo A; [ $2 = 1 ] && echo nan && exit; [ $2 = 2 ] && [ -e "$1/$NO" ] && exit 1; echo $2',
        'env = { NO = "down" }',
        configs=3,
    )
    Path("down").touch()
    old(study, code=3)
    Path("down").unlink()
    Path(study).write_text(Path(study).read_text().replace("[0, 1, 2]", "[2, 0, 1]"))
    assert "1 run of old.h5 cannot be reused, having failed" in check(study, 2, code=3)
    assert notes() == notes("fresh.h5") != {}


def test_a_program_with_rows_gets_new_reducers_and_a_changed_script_gives_nothing():
    study = shell("echo step,A; for t in 0 1 2 4; do echo $t,$((t * $2)); done", configs=2)
    old(study)
    shell(Path("sim.sh").read_text(), configs=3, rest='[measure]\nreducers = [{ column = "A", kinds = ["sd"] }]')
    check(study, 2)
    Path("sim.sh").write_text(Path("sim.sh").read_text() + " # edited")
    assert "sim.sh has changed" in check(study, 0)


def choices(labels, word="{kind}", keys=""):
    return spec(
        "study.toml",
        f'model = "command"\n[command]\nstats = ["A"]\n{keys}\n'
        f'argv = ["sh", "-c", "echo $0 > kept.txt; echo A; echo $0 | cksum | cut -c1-6", "{word}"]\n'
        f'[command.params]\nkind = {{ type = "choice", choices = {labels}, default = "{labels[0]}" }}\n'
        '[[block]]\nfactors = [{ param = "kind", levels = "all" }]',
    )


@pytest.mark.parametrize(
    ("word", "keys", "reused"),
    [
        ("{kind}{replicate}", "", 2),
        ("{kind}{config:03d}", "", 1),
        ("{kind}", 'env = { ID = "{config}" }', 1),
        ("{kind}", 'templates = { deck = "deck.in" }', 1),
    ],
)
def test_a_program_that_is_given_its_config_is_reused_only_where_that_is_the_same(word, keys, reused):
    Path("deck.in").write_text("id {config}\n")
    old(choices(["a", "b"], word, keys))
    check(choices(["a", "c", "b"], word, keys), reused)


@pytest.mark.parametrize(("argument", "reused"), [("", 2), (", config", 1)])
def test_a_function_is_the_same_unless_it_takes_its_config(argument, reused):
    Path("sim.py").write_text(
        f"def f(x=1, *, seed{argument}):\n    return {{'A': x + seed % 7{argument and ' + config'}}}\n"
    )
    head = f'model = "sim.py:f"\nworker = {{ python = "{sys.executable}" }}\n[[block]]\n'
    old(spec("old.toml", head + 'factors = [{ param = "x", values = [1, 2] }]'))
    check(spec("new.toml", head + 'factors = [{ param = "x", values = [1, 3, 2] }]'), reused)


def kept(folder):
    return {name: Path(folder, name).read_text() for name in tree(folder)}


def test_kept_files_follow_their_runs():
    keys = 'keep = ["kept.txt"]'
    old(choices(["a", "b"], keys=keys))
    study = choices(["c", "b", "a"], keys=keys)
    check(study, 2)
    assert kept("out.h5.runs") == kept("fresh.h5.runs") != {}
    assert len(kept("old.h5.runs")) == 2
    assert "keep" in check(choices(["a", "b"], keys='keep = ["*"]'), 0)
    shutil.rmtree("old.h5.runs/0")
    assert "1 run of old.h5 cannot be reused, since the kept files are gone" in check(choices(["a", "b"], keys=keys), 1)
    assert kept("out.h5.runs") == kept("fresh.h5.runs")
    assert Path("out.h5.runs/1/0/kept.txt").samefile("old.h5.runs/1/0/kept.txt")
    shutil.rmtree("old.h5.runs")
    assert "kept are not in" in check(choices(["a", "b"], keys=keys), 0)


@pytest.mark.parametrize("source", ["old.h5", "out.h5"])
def test_a_kill_at_any_write_loses_no_run_and_no_kept_file(source):
    keys = 'keep = ["kept.txt"]'
    old(choices(["a", "b"], keys=keys), "first.h5")
    study = choices(["c", "b", "a"], keys=keys)
    drove(f"run {study} --out fresh.h5")
    job = f"run {study} --out out.h5 --reuse {source} {'--overwrite' if source == 'out.h5' else '--resume'}"
    at, code = 1, None
    while code != 0:
        for name in ["out.h5", source]:
            Path(name).unlink(missing_ok=True)
            shutil.rmtree(f"{name}.runs", ignore_errors=True)
        shutil.copy("first.h5", source)
        shutil.copytree("first.h5.runs", f"{source}.runs")
        code = spoiled(job, "kill", at).returncode
        assert code in (0, -signal.SIGKILL)
        drove(job)
        assert branded() == 2
        drove("diff fresh.h5 out.h5")
        assert kept("out.h5.runs") == kept("fresh.h5.runs")
        at += 7 if FULL else 150
    assert not list(Path().glob("*.partial*"))


def test_kept_files_that_a_kill_left_in_their_draft_go_with_their_results_file():
    study = choices(["a", "b"], keys='keep = ["kept.txt"]')
    drove(f"run {study} --out out.h5")
    whole = kept("out.h5.runs")
    Path("out.h5.runs").rename("out.h5.runs.partial")
    drove(f"run {study} --out out.h5 --resume")
    assert kept("out.h5.runs") == whole
    Path("out.h5.runs.partial/7/0").mkdir(parents=True)
    Path("out.h5.runs.partial/7/0/kept.txt").touch()
    Path("out.h5.partial").touch()
    drove(f"run {study} --out out.h5 --resume")
    assert kept("out.h5.runs") == whole


def test_a_refusal_to_resume_counts_the_runs_and_the_file_can_replace_itself():
    old(f"{SIR} {RATES} --reps 3", "out.h5")
    study = f"{SIR} --vary infection_rate=0.3,0.2,0.4 --reps 3"
    for how in ["--resume", "--resume --reuse out.h5"]:
        assert (
            "--reuse out.h5 would save 6 of the 9 runs" in errors(drove(f"run {study} --out out.h5 {how}", code=2))[0]
        )
    assert "--reuse" not in errors(drove(f"run {study} --seed 1 --out out.h5 --resume", code=2))[0]
    assert "exists" in errors(drove(f"run {study} --out out.h5 --reuse out.h5", code=2))[0]
    assert "left as it is" in errors(drove(f"run {study} --seed 1 --out out.h5 --reuse out.h5 --overwrite", code=2))[0]
    check(study, 6, "--reuse out.h5 --overwrite", ranks=2)


def test_a_file_that_is_missing_or_damaged_ends_the_job_before_it_writes():
    drove(f"run {SIR} --out old.h5")
    with h5py.File("old.h5") as file:
        offset = file["Infected"].id.get_offset()
    with Path("old.h5").open("r+b") as file:
        file.seek(offset + 8)
        file.write(b"damaged!")
    assert "cannot read odl.h5" in errors(drove(f"run {SIR} --out out.h5 --reuse odl.h5", code=2))[0]
    assert "old.h5 is damaged" in errors(drove(f"run {SIR} --out out.h5 --reuse old.h5", code=2))[0]
    assert not list(Path().glob("out.h5*"))


def test_a_file_that_a_job_is_writing_is_refused():
    with running(f"run {ENDLESS} --backend cpu --out old.h5") as job:
        wait_until(job, Path("old.h5").exists)
        assert "old.h5" in errors(drove(f"run {SIR} --out out.h5 --reuse old.h5", code=2))[0]


def test_a_resumed_file_gains_runs_and_is_written_again_only_for_that():
    study = f"{SIR} {RATES} --reps 4"
    old(f"{SIR} {RATES} --reps 1")
    old(f"{study} --shard 0/2", "half.h5")
    drove("merge half.h5 --out out.h5", code=3)
    shutil.copy("out.h5", "same.h5")
    check(study, int(((read("half.h5")["status"] == 1) | (np.arange(4) == 0)).sum()), "--resume --reuse old.h5")
    before = Path("same.h5").stat().st_ino
    drove(f"run {study} --out same.h5 --resume --reuse half.h5")
    assert Path("same.h5").stat().st_ino == before


def test_shards_give_and_take():
    for shard in range(2):
        old(f"{SIR} {RATES} --reps 200 --shard {shard}/2", f"old{shard}.h5")
    study = f"{SIR} --vary infection_rate=0.4,0.3,0.2 --reps 200"
    for shard in range(3):
        drove(f"run {study} --shard {shard}/3 --out new{shard}.h5 --reuse old0.h5 --reuse old1.h5")
    drove("merge new0.h5 new1.h5 new2.h5 --out out.h5")
    check(study, 400, "--resume")


def test_adaptive_replicates_take_only_what_they_need():
    def study(adaptive, replicates):
        return spec(
            "study.toml",
            f'model = "knobs"\nset = {{ noise = 1 }}\nrun = {{ steps = 0, replicates = {replicates} }}\n{adaptive}\n',
        )

    rule = '[adaptive]\ncolumn = "Bowl:final"\nhalf_width = {}'
    needed = int((run(study(rule.format(0.15), 900))["status"] == 1).sum())
    assert 100 < needed < 900
    old(study("", 900))
    check(study(rule.format(0.15), 900), needed)
    old(study(rule.format(0.15), 900))
    check(study(rule.format(0.1), 900), needed)
    check(study("", 900), needed)


@pytest.mark.parametrize("method", test_searches.SETTINGS if FULL else ["hill_climb", "cma_es"])
def test_a_search_takes_its_course_from_a_shorter_one(method):
    space = '[{ param = "x0", range = { min = -2, max = 2 } }, { param = "x1", range = { min = -2, max = 2 } }]'
    test_searches.write(method, budget=48, space=space)
    old("study.toml", code=None)
    made = int(np.isin(read("old.h5")["status"], [1, 3]).sum())
    Path("study.toml").write_text("measure = { series_every = 0 }\n" + Path("study.toml").read_text())
    assert f"at least {made} of" in errors(drove("run study.toml --out old.h5 --resume", code=2))[0]
    check("study.toml", made, code=None)
    test_searches.write(method, budget=96, space=space)
    drove("run study.toml --out out.h5 --overwrite --reuse old.h5", code=None)
    assert branded() >= 40 * 3
    check("study.toml", branded(), "--resume", code=None)


def test_a_sweep_of_the_first_release_is_reused():
    released = ROOT / "tests/released/format1"
    with tarfile.open(released / "results.tar.xz") as archive:
        Path("old.h5").write_bytes(archive.extractfile("half_finished.h5").read())
    brand("old.h5")
    check(released / "sweep.toml", show("old.h5")["status"]["ok"])
    with tarfile.open(released / "results.tar.xz") as archive:
        Path("old.h5").write_bytes(archive.extractfile("command.h5").read())
    drove("show old.h5 --unpack study")
    said = drove(f"run {next(Path('study').glob('*.toml'))} --out new.h5 --reuse old.h5", code=None).stderr
    assert "no run of old.h5 can be reused" in said


@pytest.mark.parametrize("ranks", [0, pytest.param(3, marks=full_only)])
def test_runs_between_saved_ones_are_written_many_at_a_time(ranks):
    study = f"{ISHIGAMI} --sample random:3000 --backend cpu"
    old(study, "out.h5")
    drove("merge out.h5 --out sealed.h5")
    shutil.copy("sealed.h5", "out.h5")
    check(f"{study} --reps 3", 3000, "--resume", ranks=ranks)
    writes = spoiled(f"run {study} --reps 2 --out sealed.h5 --resume", "tell", 1).stdout.splitlines()
    assert 0 < len(writes) < 3000


def test_a_comparison_that_is_added_takes_the_runs_that_its_differences_need():
    study = 'model = "sir"\nset = { grid_width = 8, grid_height = 8 }\nrun = { steps = 5, replicates = 400 }\n'
    block = '[[block]]\nfactors = [{{ param = "infection_rate", values = {} }}]\n'
    old(spec("old.toml", study + block.format([0.4, 0.2])))
    study += "compare = { baseline = { infection_rate = 0.2 } }\n"
    study += 'adaptive = { column = "Infected:max:difference", half_width = 1.5 }\n'
    made = run(spec("new.toml", study + block.format([0.2, 0.3, 0.4])))["status"] == 1
    assert not made.all()
    check("new.toml", made[[0, 2]].sum())
