"""A serial model is saved if it says how, and is told so if it does not, or if what it says is untrue."""

import signal
from pathlib import Path

import pytest
from checkpoints import FOLDER, complaints, finish, job, relay, saved_ticks, stop_at_next_checkpoint, stop_when, tally
from harness import FULL, drove, full_only, read

MODEL = """
#define ABOUT "A walk that sleeps in each step, and keeps its state in many ways"
#define PARAMS BOOL(counts, 0, "In a static variable") BOOL(points, 0, "") BOOL(forgets, 0, "As it loads") \\
    REAL(drift, 0, 0, 9, "") INTEGER(pause_us, 1000, 0, 9999, "")
#define STATS STAT(place, "Place", "") STAT(count, "Count", "")
#define ACTIONS ACTION(sulk, "Is refused")
#include "drove/serial.h"
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static double count, stride;
struct State { double place, *heap; };

static void create(const Params *p, State *state, Run *run)
{
    if (p->pause_us)
        stride = 1 + draw_uniform(run, 0);
    state->heap = p->points ? calloc(1, sizeof *state->heap) : NULL;
}

static void step(const Params *p, State *state, Run *run)
{
    if (run->tick == 1)
        fclose(fopen("began", "w")), puts("first step");
    if (p->pause_us)
        usleep(p->pause_us);
    state->place += p->drift + stride * draw_normal(run, 0) + rand() % 7 + drand48();
    if (p->counts)
        count++;
    if (state->heap)
        *state->heap += state->place;
}

static void sulk(const Params *p, State *state, Run *run) { run_refuse(run, "no"); }

static void measure(const Params *p, const State *state, Stats *stats)
{ *stats = (Stats){state->place, count + (state->heap ? *state->heap : 0)}; }

static void destroy(State *state) { free(state->heap); }

#ifdef STATE_HAS_SAVE_AND_LOAD
static bool save(const Params *p, const State *state, FILE *file)
{ return fwrite((double[]){state->place, *state->heap, count}, sizeof(double), 3, file) == 3; }

static bool load(const Params *p, State *state, FILE *file)
{
    double all[3];
    if (fread(all, sizeof(double), 3, file) != 3)
        return false;
    state->place = all[0], *state->heap = all[1], count = p->forgets ? 0 : all[2];
    return true;
}
#endif
"""
PLAIN, OWN = "STATE_HAS_NO_POINTERS", "STATE_HAS_SAVE_AND_LOAD"
LAYOUTS = [(0, "--threads 1"), (0, "--threads 2"), (2, "--threads 1")] * 3 if FULL else [(0, "--threads 1")] * 3


def write_model(declaration, more=""):
    Path("walk.c").write_text((f"#define {declaration}\n" if declaration else "") + MODEL + more)


@pytest.mark.parametrize(
    ("declaration", "settings", "how"),
    [(PLAIN, "", signal.SIGUSR2), (OWN, "--set counts=1 --set points=1", signal.SIGUSR2), (PLAIN, "", signal.SIGKILL)],
)
def test_a_run_carries_on_with_its_generators_and_notes(declaration, settings, how):
    write_model(declaration)
    layouts = LAYOUTS[:2] if how == signal.SIGKILL else LAYOUTS
    relay(
        lambda steps: f"walk.c {settings} --steps {steps} --act sulk@2 --act sulk@{steps}",
        70 * len(layouts),
        layouts,
        how,
    )


@pytest.mark.parametrize(("setting", "why"), [("counts", "changes static variables"), ("points", "hold a pointer")])
def test_a_state_that_is_not_plain_is_not_saved(setting, why):
    write_model(PLAIN)
    study = f"walk.c --set {setting}=1 --steps 150 --save-every 0.01"
    assert why in drove(job(study)).stderr


def test_a_load_that_misses_something_is_passed_over():
    write_model(OWN)
    study = "walk.c --set counts=1 --set points=1 --set forgets=1 --steps 700"
    drove(f"run {study} --out reference.h5")
    assert stop_at_next_checkpoint(study)[0] == 75
    first = (FOLDER / "0-0.state").read_bytes()
    drove(f"{job(study)} --save-every 0 --time-limit 0.3", code=75)
    assert (FOLDER / "0-0.state").read_bytes() == first
    assert "did not load as it was saved" in finish(study)


@full_only
def test_a_comment_keeps_a_checkpoint_and_another_rule_does_not():
    study = "walk.c --steps 1000"
    write_model(PLAIN, "static const int unused = 1;")
    assert stop_at_next_checkpoint(study)[0] == 75
    stale = (FOLDER / "0-0.state").read_bytes()
    Path("out.h5").unlink()
    write_model(PLAIN)
    drove(f"run {study} --out reference.h5")
    assert stop_at_next_checkpoint(study)[0] == 75
    write_model(PLAIN, "/* More */")
    code, said = stop_at_next_checkpoint(study)
    assert (code, complaints(said)) == (75, [])
    (FOLDER / "0-0.state").write_bytes(stale)
    assert "from another study or model" in finish(study)


def test_a_model_that_does_not_say_how_is_told_at_a_stop():
    write_model(None)
    code, said = stop_when(Path("began").exists, job("walk.c --steps 1000000 --series-every 0"))
    assert code == 75
    assert f"will start again from tick 0, since walk cannot be saved; define {PLAIN}" in said
    assert not saved_ticks()


def test_the_checkpoints_of_a_subprocess_are_counted():
    write_model(PLAIN)
    assert min(tally("run walk.c --steps 300 --save-every 0 --out out.h5")) > 0


def test_a_missing_save_is_named():
    Path("walk.c").write_text(f"#define {OWN}\n" + MODEL[: MODEL.index("#ifdef")])
    assert "save" in drove("run walk.c --out out.h5", code=2).stderr


@pytest.mark.parametrize("ranks", [0, 2])
def test_scenarios_step_their_beginning_once_on_each_rank(ranks):
    write_model(PLAIN)
    Path("study.toml").write_text(
        'model = "walk.c"\n[set]\npause_us = 0\n[run]\nsteps = 1000\n'
        '[[action]]\nname = "push"\ntick = 900\nset = { drift = 1 }\n'
        f'[[block]]\nfactors = [{{ action = "push", set = "drift", values = {[at / 4 for at in range(32)]} }}]\n'
    )
    alone = drove("run study.toml --out reference.h5 --threads 1 --memory 1K")
    assert alone.stdout.count("first step") == 32
    shared = drove("run study.toml --out out.h5 --threads 1", ranks=ranks)
    assert 1 <= shared.stdout.count("first step") <= max(ranks, 1)
    assert drove("diff reference.h5 out.h5").stdout.startswith("identical")
    assert len(set(read("out.h5")["digest"].flat)) == 32
