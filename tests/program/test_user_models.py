"""Models from a user's own file: compiled, cached, bundled, checked, and kept from harming the job."""

import json
import re
import shlex
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
from harness import (
    FULL,
    ROOT,
    command,
    done_so_far,
    drove,
    each_rank,
    errors,
    execute,
    files_here,
    full_only,
    notes,
    read,
    run,
    running,
    size,
    wait_until,
    wait_until_gone,
    with_environment,
)

NO_COMPILER = {"DROVE_CC": "no-such-compiler"}
UNRULY = """#define ABOUT "Misbehaves at tick 3"
#define PARAMS CHOICE(fault, 0, "none|crash|hang|exit|abort|fail|overrun|outside", "How")
#define STATS STAT(sum, "Sum", "Of draws")
#define ACTIONS ACTION(poke, "Is refused")
#include "drove/serial.h"
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
struct State { double sum; char *bytes; };
static void create(const Params *p, State *state, Run *run) { state->bytes = calloc(3, 1); }
static void step(const Params *p, State *state, Run *run)
{
    double process = getpid();
    state->sum += p->fault == 7 ? process : draw_uniform(run, 0);
    if (run->tick != 3) return;
    if (p->fault == 1) *(volatile int *)NULL = 1;
    if (p->fault == 2) { FILE *file = fopen("hung", "w"); fprintf(file, "%d\\n", getpid()); fclose(file); for (;;); }
    if (p->fault == 3) exit(0);
    if (p->fault == 4) abort();
    if (p->fault == 5) run_fail(run, "gave up");
    if (p->fault == 6) state->sum += ((volatile char *)state->bytes)[run->tick] * 0;
}
static void poke(const Params *p, State *state, Run *run) { run_refuse(run, "not now"); }
static void measure(const Params *p, const State *state, Stats *stats) { stats->sum = state->sum; }
static void destroy(State *state) { free(state->bytes); }
"""


@pytest.fixture(name="unruly")
def write_unruly():
    Path("unruly.c").write_text(UNRULY)


def counted_compiler():
    script = Path("counted-cc").resolve()
    script.write_text(f'#!/bin/sh\necho >> {shlex.quote(str(script))}.calls\nexec cc "$@"\n')
    script.chmod(0o755)
    return {"DROVE_CC": str(script), "DROVE_CACHE_DIR": "cache"}, lambda: len(Path("counted-cc.calls").read_text())


@pytest.mark.parametrize(
    "study",
    [
        f"sir {size(70, 45)} --steps 30 --act seed_outbreak@4 --stop 'Infected > 2000'",
        "team_assembly --steps 99",
        "boids --set num_agents=900 --steps 9",
    ],
)
def test_a_copy_of_a_built_in_model_gives_its_results(study):
    name, options = study.split(" ", 1)
    shutil.copy(ROOT / f"kernels/models/{name}.c", ".")
    run(f"{study} --reps 6", out="built_in.h5")
    for layout in ["--backend cpu", "--backend opencl"][: 1 + (name == "sir")]:
        run(f"{name}.c {options} --reps 6 {layout}", ranks=2)
        drove("diff built_in.h5 out.h5")


def test_a_model_is_compiled_once_for_a_job_and_again_only_when_it_changes(unruly):
    env, calls = counted_compiler()
    line = "run unruly.c --steps 5 --reps 9 --out out.h5 --resume"
    Path("elsewhere").mkdir()
    absolute = line.replace("out.h5", str(Path("out.h5").resolve()))
    lacking = ["env", "-C", "elsewhere", *with_environment(NO_COMPILER, command(absolute))]
    execute(each_rank(with_environment(env, command(absolute)), lacking, lacking))
    drove(line.replace("out.h5", "again.h5"), env=env)
    assert calls() == 1
    assert set(read("out.h5")["execution/rank"].ravel()) == {0, 1, 2}
    assert read("out.h5")["provenance/model_source"].decode() == UNRULY
    drove("diff out.h5 again.h5")
    Path("unruly.c").write_text(UNRULY.replace("calloc(3", "calloc(4"))
    assert "a different study: the model's file differs" in errors(drove(line, code=2, env=env))[0]
    assert calls() == 2


def test_a_bundle_needs_no_compiler_and_resumes_its_sources_job(unruly):
    run("unruly.c --steps 5")
    drove("model build unruly.c")
    Path("unruly.c").unlink()
    assert "already holds" in drove("run unruly.bundle --steps 5 --out out.h5 --resume", env=NO_COMPILER).stderr
    run("unruly.bundle --steps 5", out="bundled.h5", env=NO_COMPILER, ranks=2)
    drove("diff out.h5 bundled.h5")
    assert json.loads(drove("models unruly.bundle --json").stdout)["kind"] == "serial"
    Path("cut.bundle").write_bytes(Path("unruly.bundle").read_bytes()[:-100])
    assert "is damaged" in errors(drove("plan cut.bundle", code=2))[0]


def test_without_a_compiler_the_message_offers_a_bundle(unruly):
    assert "drove model build unruly.c" in errors(drove("run unruly.c --out out.h5", code=1, env=NO_COMPILER))[0]
    assert files_here() == ["unruly.c"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("state->sum += p->", "state->total += p->", "unruly.c:14:"),
        ("abort()", "abandon()", "unruly.c:19:"),
        ("drove/serial.h", "drove/cereal.h", "includes no kind's header"),
        ("#include <stdio.h>", '#include "helpers.h"', "helpers.h"),
        ('"Sum"', '"a:b"', "cannot call a stat 'a:b'"),
        ('"Sum"', '"status"', "cannot use the name 'status'"),
        ('"Sum"', '"drove_sum"', "cannot use the name 'drove_sum'"),
        ("fault, 0,", "fault, 8,", "range that holds its default"),
    ],
)
def test_a_mistake_is_reported_where_it_was_made(old, new, message):
    Path("helper.h").write_text("#include <stdio.h>\n")
    Path("unruly.c").write_text(UNRULY.replace(old, new))
    assert message in drove("run unruly.c --out out.h5", code=2, ranks=2).stderr
    assert files_here() == ["helper.h", "unruly.c"]


@pytest.mark.parametrize(
    ("counted", "message"),
    [("0, 1, 2, 3, 1", "at most 4 states"), ("FERN, MOSS, FERN", "a state only once"), ("FERN, 4", "only states from")],
)
def test_a_list_of_counted_states_is_checked_when_it_is_compiled(counted, message):
    Path("mine.c").write_text((ROOT / "tests/models/rivals.c").read_text().replace("FERN, GRASS, MOSS", counted))
    assert f"COUNTED may name {message}" in drove("plan mine.c", code=2).stderr


def test_the_replay_of_a_crash_saves_the_ticks_before_it(unruly):
    found = run("unruly.c --steps 9 --vary fault=none,crash", code=3)
    done = drove("replay out.h5 --config 1 --every 1 --trust --out states.h5", code=-signal.SIGSEGV)
    assert "crashed in tick 3" in done.stderr
    assert list(read("states.h5")["Sum"]) == list(found["Sum"][0, 0, :3])
    assert not list(Path().glob("*.partial"))


def test_states_have_one_name_each():
    drove("model new automaton mine")
    Path("mine.c").write_text(Path("mine.c").read_text().replace("|bored", ""))
    assert "has 3 STATES, but 2 STATE_NAMES" in drove("plan mine.c", code=2).stderr


def test_a_crash_or_a_hang_fails_only_its_run(unruly):
    study = "unruly.c --steps 9 --vary fault=none,crash,hang,exit,abort,fail,none --threads 1 --timeout 1"
    found = run(study, code=3)
    assert list(found["status"].ravel()) == [1, 3, 5, 3, 3, 3, 1]
    assert list(found["ticks"].ravel()) == [9, 2, 2, 2, 2, 3, 9]
    assert found["digest"][0] == found["digest"][6] != 0
    assert np.isnan(found["Sum:final"][1:5]).all()
    said = notes()
    for run_id, text in {1: "signal 11", 2: "timed out", 3: "exit code 0", 4: "signal 6", 5: "gave up"}.items():
        assert text in said[run_id]
    wait_until_gone([int(Path("hung").read_text())])


@pytest.mark.parametrize("stop", [signal.SIGUSR2, signal.SIGKILL])
def test_a_hung_model_ends_with_its_job_and_stays_pending(unruly, stop):
    with running("run unruly.c --steps 9 --vary fault=none,hang --threads 1 --save-every 0.1 --out out.h5") as job:
        wait_until(job, lambda: done_so_far() == 1 and Path("hung").exists() and Path("hung").read_text())
        job.send_signal(stop)
        assert job.wait() == (75 if stop == signal.SIGUSR2 else -stop)
    wait_until_gone([int(Path("hung").read_text())])
    assert list(read("out.h5")["status"].ravel()) == [1, 0]


def test_a_models_own_names_are_not_the_c_librarys():
    source = UNRULY.replace("struct State {", "double gamma = 0.25;\nstruct State {")
    Path("mine.c").write_text(source.replace("= state->sum;", "= gamma;"))
    assert run("mine.c --steps 1")["Sum:final"] == 0.25


@pytest.mark.parametrize("model", ["kernels/models/sir.c", "benchmarks/outbreak.c"])
def test_a_rule_may_have_a_name_from_stdlib(model):
    rule = "RULE int random(int n) { return n; }\nRULE void"
    Path("mine.c").write_text((ROOT / model).read_text().replace("RULE void", rule, 1))
    assert run("mine.c --steps 1")["status"] == 1


def test_a_header_that_flags_bring_in_is_never_stale():
    Path("mine.c").write_text(UNRULY.replace("= state->sum;", "= VALUE;"))
    for value in (1, 2):
        Path("value.h").write_text(f"#define VALUE {value}\n")
        assert run("mine.c --steps 1", env={"DROVE_CFLAGS": "-include value.h"})["Sum:final"] == value


def test_a_model_that_exits_inside_drove_is_no_success(unruly):
    run("unruly.c --steps 9 --set fault=exit", code=3)
    assert "called exit()" in errors(drove("replay out.h5 --model unruly.c --out states.h5", code=1))[0]


def test_a_refused_action_leaves_a_note_on_an_ok_run(unruly):
    run("unruly.c --steps 9 --act poke@4 --act poke@6")
    assert notes() == {0: "an action at tick 4 was refused: not now"}


def test_a_lanes_process_outlasts_the_waits_between_batches():
    Path("unruly.c").write_text(UNRULY.replace('"How")', '"How") REAL(x, 0, 0, 1, "Unused")'))
    Path("search.toml").write_text("""
        model = "unruly.c"
        run = { steps = 1 }
        set = { fault = "outside" }
        [search]
        algorithm = "genetic"
        max_evaluations = 80
        batch_size = 4
        lookahead = 0
        objective = { column = "Sum:final" }
        space = [{ param = "x", range = { min = 0, max = 1 } }]""")
    assert len(np.unique(run("search.toml --threads 4")["Sum:final"][:80])) <= 4


@pytest.mark.parametrize(
    ("options", "failed"),
    [
        ("--set fault=outside", "on 3 threads"),
        ("--set fault=overrun", "AddressSanitizer"),
        pytest.param("--set fault=crash", "signal 11", marks=full_only),
    ],
)
def test_check_finds_what_is_wrong(unruly, options, failed):
    done = drove(f"model check unruly.c --steps 9 --reps 12 {options}", code=3)
    assert failed in next(line for line in done.stdout.splitlines() if line.startswith("FAILED"))
    assert "outside" in options or "unruly.c:" in done.stderr


@full_only
def test_check_reports_what_a_device_cannot_compile():
    drove("model new automaton mine")
    source = (
        Path("mine.c")
        .read_text()
        .replace("stats->telling = ", "double (*raise)(double, double) = power;\n    stats->telling = raise(0, 1) + ")
    )
    Path("mine.c").write_text(source)
    done = drove("model check mine.c", code=3)
    assert "the file is not OpenCL C" in done.stdout
    assert f"mine.c:{source[: source.index('(*raise)')].count(chr(10)) + 1}:" in done.stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("new serail mine", "did you mean 'serial'"),
        ("new serial a/b", "cannot name a model"),
        ("new serial taken", "cannot write taken.toml"),
        ("new serial", "usage: drove model new KIND NAME"),
        ("build taken.toml", "not a model's file"),
        ("build mine.c --steps 3", "only 'drove model check' takes options"),
    ],
)
def test_bad_usage_writes_nothing(line, message):
    Path("taken.toml").write_text("mine")
    assert message in errors(drove(f"model {line}", code=2))[0]
    assert files_here() == ["taken.toml"]
    assert Path("taken.toml").read_text() == "mine"


def test_the_new_serial_model_passes_its_check_and_runs():
    drove("model new serial fishery")
    assert drove("model check fishery.c").stderr == ""
    assert run("fishery.toml")["summary/Fish:final:mean"][1] == pytest.approx(8000, rel=0.01)
    assert drove("show out.h5 --unpack kit").stdout == "kit/spec.toml\nkit/fishery.c\n"
    drove("run kit/spec.toml --out again.h5")
    drove("diff out.h5 again.h5")


@pytest.mark.parametrize("kind", ["grid", "agents", "network", "sequential", "events"])
def test_each_template_runs_its_own_spec_and_passes_the_check(kind):
    drove(f"model new {kind} mine")
    results = run("mine.toml")
    assert (results["status"] == 1).all()
    assert len(np.unique(results["digest"][:, 0])) > 3
    if FULL:
        done = drove("model check mine.c")
        assert done.stderr == ""
        assert "ok      the same results through OpenCL" in done.stdout


@pytest.mark.parametrize(
    ("model", "files"),
    [("ants", "members cells"), ("boids", "members neighbours"), ("virus_network", "members links")],
)
def test_the_rules_of_built_in_models_are_vectorised(model, files):
    if (
        "Free Software" not in execute(["cc", "--version"]).stdout
        or "lacks" in drove("plan sir --isa avx2", code=None).stderr
    ):
        pytest.skip("this reads GCC's report on AVX2")
    # With SENSED_IF, links are walked one at a time.
    Path(f"{model}.c").write_text(re.sub("#define SENSED_IF.*", "", (ROOT / f"kernels/models/{model}.c").read_text()))
    said = drove(f"plan {model}.c --isa avx2", env={"DROVE_CFLAGS": "-fopt-info-vec-optimized"}).stderr
    for file in files.split():
        text = (ROOT / f"kernels/phased/{file}.h").read_text()
        line = text[: text.rindex("VECTORISED\n")].count("\n") + 2
        assert re.search(rf"{file}.h:{line}:\d+: optimized: loop vectorized using 32", said)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("RULE float radius(", "RULE float reach(", "it must define radius"),
        ("RULE void vaccinate(", "RULE void measure(const Params *p) {}\nRULE void vaccinate(", "measure needs SUMS"),
        ("me->health = IMMUNE;", "die(run);", "die needs MAX_AGENTS"),
        ("#define READS_STATS", "", "this_needs_READS_STATS"),
    ],
)
def test_a_common_slip_is_named(old, new, message):
    drove("model new agents mine")
    Path("mine.c").write_text(Path("mine.c").read_text().replace(old, new))
    assert message in drove("plan mine.c", code=2).stderr


def test_a_rule_that_calls_libm_is_told_what_to_use_in_its_place():
    drove("model new grid weed")
    source = Path("weed.c").read_text().replace("cell->weed += ", "cell->weed += (float)exp(-weed) * ")
    Path("weed.c").write_text(source)
    run = "run weed.c --steps 1 --set grid_width=4 --set grid_height=4 --out out.h5"
    assert "in place of exp, use natural_exp" in drove(run, code=2).stderr
    Path("weed.c").write_text("#include <math.h>\n" + source)
    assert "calls exp from math.h, so its results may differ between machines" in drove(run).stderr
