"""A serial model's global and static variables start afresh in each run, and libraries' generators get its seed."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from harness import drove, execute, notes, run

MODEL = """#define ABOUT "Counts its steps somewhere outside its state"
#define PARAMS CHOICE(fault, 0, "none|crash|exit|hang", "")
#define STATS STAT(count, "Count", "") STAT(process, "Process", "")
#include "drove/serial.h"
#include <stdlib.h>
#include <unistd.h>
%s
struct State { double count; };
static void create(const Params *p, State *s, Run *run) {}
static void step(const Params *p, State *s, Run *run)
{
    s->count = %s;
    if (p->fault == 1) *(volatile int *)NULL = 1;
    if (p->fault == 2) exit(0);
    while (p->fault == 3) pause();
}
static void measure(const Params *p, const State *s, Stats *stats) { *stats = (Stats){s->count, %s}; }
static void destroy(State *s) { %s; }
"""
FORTRAN = """module tally
  integer, allocatable :: cells(:)
end module
integer function count() bind(c, name="count")
  use tally
  integer :: saved = 0, shared
  common /block/ shared
  if (.not. allocated(cells)) allocate(cells(9), source=0)
  cells = cells + 1
  saved = saved + 1
  shared = shared + 1
  count = cells(1) + 10 * saved + 100 * shared
  print *, "counted"
end function
"""
STUDY = "mine.c --steps 3 --reps 5 --threads 1"
PROCESS = 'getenv("WITH_PROCESS") ? getpid() : 0'


def write_model(declarations, count, process="0", ending=""):
    Path("mine.c").write_text(MODEL % (declarations, count, process, ending))


@pytest.mark.parametrize(
    ("declarations", "count", "ending", "expected"),
    [
        ("int calls = 4;", "++calls", "", 7),
        ("static int ended;", "ended", "ended++", 0),
        ("static _Thread_local int calls = 4;", "++calls", "", 7),
        ("static int many[1 << 20];", "++many[p->fault + 999999]", "", 3),
        ("int *n;\n__attribute__((constructor)) static void make(void) { n = calloc(1, 4); }", "++*n", "", 3),
        ("", "(run->tick == 1 ? srand(1) : (void)0, rand())", "", 1681692777),  # glibc's third, with this seed
        ("char *own;", "(run->tick == 1 && initstate(1, own = malloc(128), 128), random())", "free(own)", 1681692777),
    ],
)
def test_nothing_is_carried_from_run_to_run(declarations, count, ending, expected):
    write_model(declarations, count, ending=ending)
    assert (run(STUDY)["Count:final"] == expected).all()
    drove("replay out.h5 --replicate 4 --model mine.c --out states.h5")


@pytest.mark.parametrize("is_shared", [False, True])
def test_nor_in_fortran(is_shared):
    if not shutil.which("gfortran"):
        pytest.skip("gfortran is not installed")
    Path("count.f90").write_text(FORTRAN)
    linked = Path("libcount.so" if is_shared else "count.o").resolve()
    execute(["gfortran", "-fPIC", "-shared" if is_shared else "-c", "count.f90", "-o", linked])
    write_model("int count(void);", "count()")
    env = {"DROVE_CFLAGS": f"{linked} -lgfortran"}
    assert (run(STUDY, env=env)["Count:final"] == 333).all()
    assert drove(f"run {STUDY} --out again.h5", env=env).stdout.count("counted") == 15


def check_seeded(env):
    """Replicates differ, in one process, and are the same on other threads and in a replay."""
    study = "mine.c --steps 3 --reps 200"
    found = run(f"{study} --threads 1", env={**env, "WITH_PROCESS": "1"})
    draws = found["Count:final"].ravel()
    assert len(np.unique(draws)) == len(draws) == 200
    assert abs(draws.mean() - 0.5) < 0.08
    assert len(np.unique(found["Process:final"])) == 1
    np.testing.assert_array_equal(run(f"{study} --threads 2", env=env)["Count:final"], found["Count:final"])
    drove("replay out.h5 --replicate 77 --model mine.c --out states.h5", env=env)


@pytest.mark.parametrize("draw", ["rand() / (RAND_MAX + 1.0)", "drand48()"])
def test_the_c_librarys_generators_follow_the_runs_seed(draw):
    write_model("", draw, process=PROCESS)
    check_seeded({})


@pytest.mark.parametrize("draw", ["call random_number(draw)", "draw = rand()"])
def test_and_so_do_gfortrans(draw):
    if not shutil.which("gfortran"):
        pytest.skip("gfortran is not installed")
    Path("draw.f90").write_text(f'real(8) function draw() bind(c, name="draw")\n{draw}\nend function\n')
    execute(["gfortran", "-fPIC", "-shared", "draw.f90", "-o", "libdraw.so"])
    write_model("double draw(void);", "draw()", process=PROCESS)
    check_seeded({"DROVE_CFLAGS": str(Path("libdraw.so").resolve())})


def test_a_model_that_changes_none_keeps_its_process():
    write_model("double table[99] = {5};", "table[0]", process="getpid()")
    assert len(np.unique(run(STUDY)["Process:final"])) == 1


@pytest.mark.parametrize("declarations", ["", "int calls;"], ids=["one_process", "a_fork_for_each_run"])
@pytest.mark.parametrize("then", ["0", "pause()"])
def test_a_write_to_the_lanes_socket_fails_only_its_run(declarations, then):
    stray = f'(run->tick == 2 && getenv("STRAY") && run->seed % 2 && write(3, "hello", 5) && {then})'
    write_model(declarations, f"{stray} + {'++calls' if declarations else 's->count + 1'}")
    found = run("mine.c --steps 3 --reps 12 --threads 1", env={"STRAY": "1"}, code=3)
    is_odd = found["seed"] % 2 == 1
    assert 0 < is_odd.sum() < 12
    np.testing.assert_array_equal(found["status"], np.where(is_odd, 3, 1))
    assert (found["Count:final"][~is_odd] == 3).all()
    assert all("sent a damaged message" in note for note in notes().values())


def test_a_crash_or_a_hang_still_fails_only_its_run():
    write_model("int calls;", "++calls")
    found = run("mine.c --steps 3 --vary fault=none,crash,exit,hang,none --threads 1 --timeout 0.5", code=3)
    assert list(found["status"].flat) == [1, 3, 3, 5, 1]
    assert found["Count:final"][4] == 3
    assert "signal 11" in notes()[1]
    assert "exit code 0" in notes()[2]
