"""Python functions and programs that speak the workers' protocol."""

import math
import os
import random
import signal
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
from harness import (
    command,
    drove,
    errors,
    execute,
    export,
    notes,
    read,
    run,
    running,
    show,
    wait_until,
    wait_until_gone,
)

PYTHON = f'python = "{sys.executable}"'


def study(source, spec="", worker="", name="sim.py:simulate"):
    Path(name.split(":")[0]).write_text(textwrap.dedent(source))
    Path("spec.toml").write_text(f'model = "{name}"\n{textwrap.dedent(spec)}\n[worker]\n{PYTHON}\n{worker}\n')
    return "spec.toml"


def sweep(values, replicates=1, steps=None, param="x"):
    length = "" if steps is None else f"steps = {steps}"
    return (
        f'[run]\nreplicates = {replicates}\n{length}\n[[block]]\nfactors = [{{ param = "{param}", values = {values} }}]'
    )


def refusal(spec):
    return drove(f"run {spec} --out out.h5", code=2).stderr


WALK = """
    import random

    def simulate(rate=0.3, size=100, *, seed, steps):
        generator = random.Random(seed)
        cases = [size * rate * generator.random() for _ in range(steps + 1)]
        return {"Cases": cases, "Peak": max(cases)}
"""


def test_a_function_gives_what_it_gives_when_it_is_called_with_the_recorded_seed():
    results = run(study(WALK, sweep([0.1, 0.7], replicates=3, steps=5, param="rate")))
    space = {}
    exec(textwrap.dedent(WALK), space)
    for config, rate in enumerate([0.1, 0.7]):
        for replicate, seed in enumerate(results["seed"][config]):
            expected = space["simulate"](rate, seed=int(seed), steps=5)
            assert results["Cases"][config, replicate].tolist() == expected["Cases"]
            assert results["Peak:final"][config, replicate] == expected["Peak"]
    assert results["size"] == 100
    assert len(set(results["seed"][0])) == 3
    drove("replay out.h5 --config 1 --replicate 2 --out states.h5", code=2)
    drove("replay out.h5 --config 1 --replicate 2 --out states.h5 --trust")
    drove("show out.h5 --unpack again")
    Path("again/sim.py").write_text(Path("sim.py").read_text())
    drove("run again/spec.toml --out again.h5", ranks=2)
    drove("diff out.h5 again.h5")


def test_a_function_can_be_named_on_the_command_line_and_has_its_own_default_steps():
    Path("sim.py").write_text("def simulate(x=1, steps=3): return {'y': [x * t for t in range(steps + 1)]}")
    assert run("sim.py:simulate --vary x=0.5,2")["y"][:, 0].tolist() == [[0, 0.5, 1, 1.5], [0, 2, 4, 6]]
    assert "with x = 7" in drove("model check sim.py:simulate --set x=7", env={"TMPDIR": os.getcwd()}).stdout


def test_each_argument_has_the_type_that_its_signature_and_the_spec_give_it():
    source = """
        import enum, typing
        class Mode(enum.Enum):
            FAST, EXACT = 1, 2
        def simulate(need, n=3, x=1, y: float = 2, on=True, word="a", code=None, rest=None, pair=(1, 2),
                     mode=Mode.FAST, kind: typing.Literal["u", "v"] = "u"):
            assert (type(need), type(n), type(x), type(y), type(on)) == (int, int, float, float, bool)
            assert (code, rest, pair, mode) == ("01", None, (1, 2), Mode.EXACT)
            return {"length": len(word) + 10 * (kind == "v") + x, "n": n + 1}
    """
    spec = """
        [set]
        need = 4
        code = "01"
        mode = "EXACT"
        [[block]]
        factors = [{ param = "word", values = ["it's", "$(x) y"] }, { param = "kind", levels = "all" }]
        [[block]]
        design = "table"
        table_text = "x,word\\n0.5,abc"
    """
    results = run(study(source, spec))
    assert results["length:final"][:, 0].tolist() == [5, 15, 7, 17, 3.5]
    assert results["n_out:final"][0, 0] == 4
    assert "tick" not in results


@pytest.mark.parametrize(
    ("source", "spec", "worker", "words"),
    [
        ("def simulat(x=1): pass", "", "", "sim.py has no function or class simulate; it has simulat"),
        ("import absent_package", "", "", "sim.py, line 1: ModuleNotFoundError"),
        ("def simulate(:", "", "", "SyntaxError"),
        ("def simulate(rate=1.0): return 1", "[set]\nrat = 2", "", "did you mean 'rate'"),
        ("def simulate(rate): return 1", "", "", "rate has no default"),
        ("def simulate(x=None): return 1", sweep([1]) + "\n[[block]]", "", "not every block varies it"),
        ("def simulate(): print('done')", "", "", "the function returned None"),
        ("def simulate(): return {'a': [1, 2], 'b': [1]}", "", "", "a has 2 values and b has 1"),
        ("def simulate(): return {f's{at}': at for at in range(257)}", "", "", "returned 257 stats, and at most 256"),
        ("def simulate(): return open('spec.toml')", "", "", 'add link = ["spec.toml"]'),
        ("def simulate(): return 1", "", 'env = { S = "{seed}" }', "the same for every run"),
        ("def simulate(): return 1", "", "ranks = 2", "unknown key 'ranks'"),
        (
            "def simulate(p=1): return p",
            '[[block]]\ndesign = "lhs"\nsamples = 4\nfactors = [{ param = "p", range = { min = 0, max = 1 } }]',
            "",
            "write min = 0.0",
        ),
    ],
)
def test_a_mistake_is_named_before_the_study_starts(source, spec, worker, words):
    assert words in refusal(study(source, spec, worker))
    assert not Path("out.h5").exists()


def test_results_may_be_frames_arrays_rows_or_numbers():
    source = """
        import collections, numpy as np, pandas as pd
        def simulate(x=0):
            y = np.array([1.0, 2, 4], dtype=np.float32)
            return [
                pd.DataFrame({"y": y, "label": list("abc")}),
                pd.DataFrame({"y": y}, index=[0, 2, 4]),
                pd.DataFrame({"Day": [0, 3, 4], "y": y}, index=[7, 8, 9]),
                {"y": pd.Series(y, index=pd.Index([1, 2, 3], name="hours"))},
                ({"y": value} for value in y),
                collections.namedtuple("Result", "y")(list(y)),
                {"y": [1, None, float("inf")]},
            ][x]
    """
    done = drove(f"run {study(source, sweep(list(range(7)), steps=4))} --out out.h5", code=3)
    assert "label is not a number" in done.stderr
    n = math.nan
    first = [1, 2, 4, n, n]
    expected = [first, [1, n, 2, n, 4], [1, n, n, 2, 4], [n, 1, 2, 4, n], first, first, [1, n, math.inf, n, n]]
    np.testing.assert_array_equal(read("out.h5")["y"][:, 0], expected)


UNRULY = """
    import ctypes, os, sys, time

    def helper(x):
        raise ValueError(f"no good at {x}")

    def simulate(x=0):
        print("noise {", x)
        if x == 1: helper(x)
        if x == 2: ctypes.string_at(0)
        if x == 3: time.sleep(600)
        if x == 4: sys.exit(0)
        if x == 5: os._exit(0)
        if x == 6: return {"z": 1}
        return {"y": x}
"""


def test_an_exception_a_crash_or_a_hang_costs_one_run():
    spec = study(UNRULY, sweep([1, 0, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14]))
    results = run(f"{spec} --threads 1 --timeout 2", code=3)
    assert results["status"][:, 0].tolist() == [3, 1, 3, 1, 5, 1, 3, 1, 3, 1, 3, 1]
    assert results["y:final"][1::2, 0].tolist() == [0, 10, 11, 12, 13, 14]
    why = notes()
    assert why[0] == "sim.py, line 5: ValueError: no good at 1; output: noise { 1"
    assert "signal 11" in why[2]
    assert "noise { 3" in why[4]
    assert "SystemExit" in why[6]
    assert "exit code 0" in why[8]
    assert "'y'" in why[10]
    kept = Path("out.h5.runs/0/0")
    log = (kept / "drove-stderr.txt").read_text()
    assert all(words in log for words in ("Traceback", "in simulate", "in helper"))
    assert "drove_worker" not in log
    assert (kept / "drove-stdout.txt").read_text() == "noise { 1\n"
    assert "no good at 1" in execute(["sh", kept / "drove-repeat.sh"], env={"TMPDIR": os.getcwd()}).stderr
    drove("compact out.h5 --out small.h5")
    Path("out.h5.runs").rename("gone")
    script = str(kept / "drove-repeat.sh").replace("out.h5", "small.h5")
    assert "no good at 1" in execute(["sh", script], env={"TMPDIR": os.getcwd()}).stderr


def test_a_slow_import_is_no_part_of_a_runs_time():
    source = "import time\ntime.sleep(1.5)\ndef simulate(x=0):\n    time.sleep(600 * x)\n    return 1"
    results = run(f"{study(source, sweep([0, 1, 0]))} --threads 1 --timeout 1", code=3)
    assert results["status"][:, 0].tolist() == [1, 5, 1]


def test_a_worker_that_leaks_is_started_again_and_loses_no_run():
    source = """
        import os, sys, time
        def simulate(x=0):
            sys.hoard = getattr(sys, "hoard", []) + [b"x" * (100 << 20)]
            time.sleep(0.03)
            return {"held": len(sys.hoard)}
    """
    assert 2 <= run(f"{study(source, sweep([0], replicates=8))} --threads 1")["held:final"].max() <= 5


STATEFUL = {
    "variable": "n = 0\ndef touch():\n    global n\n    n += 1\n    return n",
    "list": "seen = []\ndef touch():\n    seen.append(1)\n    return len(seen)",
    "default": "def touch(seen={}):\n    seen[len(seen)] = 1\n    return len(seen)",
    "class": "class A:\n    n = 0\ndef touch():\n    A.n += 1\n    return A.n",
    "counter": "import itertools\nids = itertools.count(1)\ndef touch(): return next(ids)",
    "generator": "ids = (n for n in range(1, 99))\ndef touch(): return next(ids)",
    "closure": "def make(n=0):\n    def f():\n        nonlocal n\n"
    "        n += 1\n        return n\n    return f\ntouch = make()",
    "array": "import numpy\na = numpy.zeros(10**6)\ndef touch():\n    a[5] += 1\n    return a[5]",
    "late": "def touch():\n    import late\n    late.seen.append(1)\n    return len(late.seen)",
    "threads": "import threading, time\nthreading.Thread(target=time.sleep, args=[600], daemon=True).start()\n"
    "seen = []\ndef touch():\n    seen.append(1)\n    return len(seen)",
    "file": "def touch():\n    with open('f', 'a') as f:\n        f.write('x')\n    return len(open('f').read())",
}


@pytest.mark.parametrize("kind", STATEFUL)
def test_no_run_sees_what_another_left(kind):
    Path("late.py").write_text("seen = []")
    Path("part.py").write_text(STATEFUL[kind])
    spec = study("from part import touch\ndef simulate(x=0): return touch()", sweep([0], replicates=4))
    assert run(f"{spec} --threads 1")["value:final"].tolist() == [[1, 1, 1, 1]]


def test_a_worker_is_kept_while_its_state_stays_the_same():
    source = """
        import dataclasses, logging, os, re, warnings
        log, TABLE, WORD = logging.getLogger("sim"), {"a": [1, 2]}, re.compile("a")
        @dataclasses.dataclass
        class Result:
            process: int
        def simulate(x=0):
            warnings.warn("old")
            return Result(os.getpid())
    """
    assert len(set(run(f"{study(source, sweep([0], replicates=5))} --threads 1")["process:final"][0])) == 1


def test_every_generator_follows_from_the_seed_on_any_layout():
    source = """
        import random, tempfile
        own, AT_IMPORT = random.Random(42), random.random()
        def simulate(x=0):
            import numpy as np
            tempfile.mkdtemp()
            return {"plain": random.random(), "own": own.random(), "fresh": random.Random().random(),
                    "numpy": np.random.random(), "modern": np.random.default_rng().random(),
                    "imported": AT_IMPORT, "hash": hash("a") % 1000}
    """
    spec = study(source, sweep([0, 1], replicates=3))
    results = run(f"{spec} --threads 1")
    run(spec, out="ranks.h5", ranks=2)
    drove("diff out.h5 ranks.h5")
    for stat in ("plain", "own", "fresh", "numpy", "modern"):
        assert len(set(results[f"{stat}:final"][0])) == 3
        assert results[f"{stat}:final"][0].tolist() == results[f"{stat}:final"][1].tolist()
    seed = int(results["seed"][0, 0])
    assert results["plain:final"][0, 0] == random.Random(seed).random()
    assert results["numpy:final"][0, 0] == np.random.RandomState(seed).random()


def test_a_model_in_a_package_has_links_templates_and_kept_files():
    Path("pack").mkdir()
    Path("pack/__init__.py").touch()
    Path("pack/part.py").write_text("BASE = float(open('base.txt').read())")
    Path("base.txt").write_text("100")
    Path("data.txt").write_text("20")
    Path("in.template").write_text("{x}")
    source = """
        import os
        from .part import BASE
        def simulate(x=0):
            open("trace.log", "w").write(f"took {x}.5 s")
            return {"y": BASE + int(open("data.txt").read()) + int(open("in").read()) + int(os.environ["N"])}
    """
    worker = """
        link = ["data.txt"]
        templates = { in = "in.template" }
        keep = ["*.log"]
        env = { N = "{cores}000" }
        read = { took = { file = "trace.log", pattern = 'took (\\S+)' } }
    """
    spec = study(source, sweep([1, 2]), worker, name="pack/model.py:simulate")
    results = run(f"{spec} --threads 2")
    assert results["y:final"][:, 0].tolist() == [1121, 1122]
    assert results["took:final"][:, 0].tolist() == [1.5, 2.5]
    assert Path("out.h5.runs/1/0/trace.log").read_text() == "took 2.5 s"
    Path("pack/part.py").write_text("BASE = 1")
    assert "pack/part.py has changed" in errors(drove(f"run {spec} --out out.h5 --resume", code=2))[0]


@pytest.mark.parametrize("name", ["early.txt", "north.txt", "south.txt"])
def test_no_run_is_reused_or_resumed_once_a_file_that_the_function_reads_has_changed(name):
    source = """
        from pathlib import Path
        EARLY = int(open("early.txt").read())
        Path("note.txt").write_text(str(Path("/proc/self").readlink()))
        def simulate(x="north"):
            return EARLY + int((Path(__file__).parent / f"{x}.txt").read_text())
    """
    numbers = {"early.txt": 10, "north.txt": 1, "south.txt": 2}
    for each, number in numbers.items():
        Path(each).write_text(str(number))
    spec = study(source, sweep(["north", "south"]))
    run(spec, "old.h5")
    assert (
        "reused 2 runs" in drove(f"run {study(source, sweep(['south', 'north']))} --out same.h5 --reuse old.h5").stderr
    )
    study(source, sweep(["north", "south"]))
    numbers[name] = 20
    Path(name).write_text("20")
    assert f"{name} has changed" in errors(drove(f"run {spec} --out old.h5 --resume", code=2))[0]
    assert run(f"{spec} --reuse old.h5")["value:final"][:, 0].tolist() == [
        numbers["early.txt"] + numbers[each] for each in ["north.txt", "south.txt"]
    ]


def test_a_time_under_another_name_is_pointed_out_and_a_seed_is_given():
    source = 'def simulate(random_state=42): return {"year": [0, 5, 10], "A": [1, 2, random_state]}'
    assert 'set time = "year"' in refusal(study(source))
    drove(f"""run {study(source, worker='stats = ["A"]')} --out out.h5""", code=3)
    assert 'set time = "year"' in notes()[0]
    results = run(study(source, worker='time = "year"'))
    assert results["A"][0, 0, [0, 5, 10]].tolist() == [1, 2, results["seed"][0, 0]]
    assert "declared under [worker.params]" in refusal(
        study('def simulate(**given): return given["x"]', sweep([1])) + " --overwrite"
    )


def test_resuming_needs_no_trial_run_and_refuses_another_function():
    source = """
        def simulate(x=0, *, seed):
            open(__file__ + ".calls", "a").write(".")
            return seed
        other = simulate
    """
    run(study(source, sweep([0], replicates=2)))
    drove(f"run {study(source, sweep([0], replicates=3))} --out out.h5 --resume")
    assert Path("sim.py.calls").read_text() == "." * (1 + 3)
    assert "tick" not in read("out.h5")
    other = study(source, sweep([0], replicates=3), name="sim.py:other")
    assert "sim.py:other" in errors(drove(f"run {other} --out out.h5 --resume", code=2))[0]


@pytest.mark.parametrize(("stats", "how"), [(True, signal.SIGTERM), (True, signal.SIGKILL), (False, signal.SIGKILL)])
def test_no_worker_outlives_its_job(stats, how, monkeypatch):
    source = """
        import os, time
        def simulate(x=0):
            open(__file__ + ".new", "w").write(f"{os.getpid()} {os.getppid()}")
            os.rename(__file__ + ".new", __file__ + ".pids")
            time.sleep(600)
    """
    Path("scratch").mkdir()
    monkeypatch.setenv("TMPDIR", os.path.abspath("scratch"))
    with running(f"run {study(source, '', 'stats = [1]' if stats else '')} --out out.h5 --threads 1") as job:
        wait_until(job, Path("sim.py.pids").exists)
        job.send_signal(how)
        job.wait()
    wait_until_gone(Path("sim.py.pids").read_text().split())
    if how == signal.SIGTERM:
        assert show("out.h5")["pending"] == 1
        assert not list(Path("scratch").glob("drove*"))


def test_a_search_finds_a_functions_pareto_front():
    spec = """
        [search]
        algorithm = "nsga2"
        max_evaluations = 200
        objectives = [{ column = "near:final" }, { column = "far:final" }]
        require = ["far:final <= 1"]
        space = [{ param = "x", range = { min = -5, max = 5 } }]
    """
    run(study("def simulate(x): return {'near': x**2, 'far': (x - 2) ** 2}", spec))
    front = [float(row["x"]) for row in export("out.h5", "front")]
    assert 1 <= front[0] < 1.1
    assert 1.9 < front[-1] < 2.1


@pytest.mark.parametrize("method", ["cma_es", "genetic", "hill_climb", "random", "bayes"])
def test_a_search_finds_a_functions_minimum(method):
    spec = f"""
        [search]
        algorithm = "{method}"
        max_evaluations = {48 if method == "bayes" else 400}
        objective = {{ column = "value:final" }}
        space = [{{ param = "x", range = {{ min = -5, max = 5 }} }}, {{ param = "y", range = {{ min = -5, max = 5 }} }}]
    """
    run(study("def simulate(x, y): return (x - 1.5) ** 2 + (y + 0.5) ** 2", spec))
    best = export("out.h5", "best")[0]
    assert math.hypot(float(best["x"]) - 1.5, float(best["y"]) + 0.5) < (0.05 if method == "cma_es" else 0.7)


def shell_worker(body, greeting='{"protocol": 1, "params": {"x": 2}}'):
    Path("worker.sh").write_text(f"echo '{greeting}' >&4\nwhile read -r request <&3; do\n{body}\ndone\n")
    Path("spec.toml").write_text(f'model = "worker"\n{sweep([1, 2, 3])}\n[worker]\nargv = ["sh", "worker.sh"]\n')
    return "spec.toml"


def test_any_program_can_be_a_worker():
    body = (
        """x=${request##*: }; x=${x%%[!0-9]*}; echo chatter; echo "{\\"stats\\": {\\"y\\": [0, ${x:-0}, NaN]}}" >&4"""
    )
    results = run(shell_worker(body), code=3)
    assert results["y"][:, 0, 1].tolist() == [1, 2, 3]
    Path("worker.sh").write_text(Path("worker.sh").read_text() + "#")
    assert "worker.sh has changed" in errors(drove("run spec.toml --out out.h5 --resume", code=2))[0]


@pytest.mark.parametrize(
    ("body", "greeting", "words"),
    [
        ("", "hello", "sent 'hello', and not a greeting"),
        ("echo '[1]' >&4", '{"protocol": 1, "params": {"x": 2}}', "and not a line of JSON with stats"),
        ("printf '{}\\n{}\\n' >&4", '{"protocol": 1, "params": {"x": 2}}', "more than one line"),
        ("exit 7", '{"protocol": 1, "params": {"x": 2}}', "ended with exit code 7"),
    ],
)
def test_a_worker_that_breaks_the_protocol_is_told_how(body, greeting, words):
    assert words in execute(command(f"run {shell_worker(body, greeting)} --out out.h5"), code=2).stderr
