"""Rules of the parallel kinds that crash or hang."""

import signal
from pathlib import Path

import pytest
from harness import drove, notes, run, running, size, wait_until

BRITTLE = """#define ABOUT "Crashes in one rule, or hangs"
#define STATES 2
#define COUNTED 1
#define NEIGHBOURS 4
#define BOUNDARY TORUS
#define PARAMS INTEGER(rule, 0, 0, 4, "Which")
#define STATS STAT(on, "On", "Cells")
#include "drove/automaton.h"
static int ratio(int top, int bottom) { volatile int kept = bottom; return top / kept; }
RULE void initial(const Params *p, int x, int y, Chances *first) { first->to[1] = 0.1 * !!ratio(99, p->rule - 1); }
RULE void transition(const Params *p, int state, int count, Chances *next)
{
    next->to[1] = 0.1 * !!ratio(99, p->rule - 2);
}
RULE void measure(const Params *p, const Census *census, Stats *stats)
{
    stats->on = census->in_state[1] + ratio(99, p->rule != 3 || census->tick != 40);
    for (volatile int spins = p->rule == 4 && census->tick == 7; spins;) {}
}
"""


def test_a_crash_fails_its_own_run_by_name_and_a_resume_is_past_it():
    study = "moss --steps 9 --vary fault=divide,none,stray,tally --vary fault_tick=0,4 --reps 2 --backend cpu"
    results = run(f"{study} --threads 2", code=3, ranks=2)
    assert list(results["status"][:, 1]) == [3, 3, 1, 1, 3, 3, 3, 3]
    assert list(results["ticks"][:, 1]) == [0, 4, 9, 9, 0, 4, 0, 4]
    assert notes()[2] == "failed at tick 4: a rule crashed with SIGFPE, as at an integer division by 0"
    assert "SIGSEGV" in notes()[8]
    assert (results["digest"][2] == run("moss --steps 9 --reps 2", out="alone.h5")["digest"][0]).all()
    assert "already holds" in drove(f"run {study} --out out.h5 --resume", code=3).stderr
    assert "it failed again" in drove("replay out.h5 --config 1 --replicate 0 --out states.h5").stderr


def test_a_hang_times_out_alone():
    results = run(f"moss {size(40)} --steps 9 --vary fault=hang,none --timeout 1 --threads 1 --backend cpu", code=3)
    assert list(results["status"].flat) == [5, 1]
    assert notes()[0] == "timed out at tick 5 of 9"
    assert "replayed to tick 4" in drove("replay out.h5 --config 0 --replicate 0 --out states.h5").stdout


def test_a_crash_or_a_hang_in_one_tile_ends_the_run_at_its_tick():
    study = f"moss {size(700)} --steps 9 --vary fault=divide,hang,none --timeout 2 --trace trace.json"
    results = run(f"{study} --threads 2 --concurrent 1 --backend cpu", code=3)
    assert list(results["status"].flat) == [3, 5, 1]
    assert list(results["ticks"].flat) == [5, 5, 9]
    assert "tile" in Path("trace.json").read_text()


def test_a_hang_does_not_keep_a_job_from_stopping():
    with running("run moss --vary fault=none,hang --threads 1 --backend cpu --save-every 0.1 --out out.h5") as job:
        wait_until(job, lambda: Path("out.h5").exists() and "1 ok" in drove("show out.h5").stdout)
        job.send_signal(signal.SIGUSR2)
        assert job.wait(60) == 75


@pytest.mark.parametrize("layout", ["--backend cpu --threads 2 --concurrent 1", "--backend opencl"])
def test_an_automatons_rules_are_survived_too(layout):
    """A file that is not OpenCL C has its rules called on the host, even for a device's runs."""
    Path("brittle.c").write_text("#ifdef __OPENCL_VERSION__\n#error not here\n#endif\n" + BRITTLE)
    rules = "0,1,2,3,4" if "cpu" in layout else "0,1,2,3"
    results = run(f"brittle.c {size(1500, 700)} --vary rule={rules} --steps 50 --timeout 2 {layout}", code=3)
    assert list(results["status"].flat) == [1, 3, 3, 3, 5][: rules.count(",") + 1]
    assert list(results["ticks"].flat) == [50, 0, 0, 40, 7][: rules.count(",") + 1]
    assert notes()[3].startswith("failed at tick 40: a rule crashed with SIGFPE")


def test_a_start_that_the_host_makes_for_a_device_is_survived_and_timed_out():
    Path("rain.csv").write_text("tick,rain\n0,3\n")
    study = "moss --input table=rain.csv --steps 3 --set fault_tick=0 --vary fault=divide,hang,none --timeout 1"
    results = run(f"{study} --backend opencl", code=3)
    assert list(results["status"].flat) == [3, 5, 1]
    assert notes()[1] == "timed out at tick 0 of 3"
