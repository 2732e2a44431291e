"""R functions as models."""

import math
import os
from pathlib import Path

import numpy as np
from harness import ROOT, drove, errors, execute, notes, run
from scipy.optimize import brentq


def test_the_desolve_example_has_the_final_size_and_peak_of_its_equations():
    results = run(ROOT / "jobs/examples/r/sir.toml")
    assert results["tick"][-1] == 400
    for config, ratio in enumerate([2, 3, 4]):
        left = brentq(lambda s, ratio=ratio: math.log(s / 0.999) + ratio * (1 - s), 1e-9, 1 / ratio)
        assert abs(results["S:final"][config, 0] - left) < 1e-5
        assert abs(results["I:max"][config, 0] - (1 - (1 + math.log(0.999 * ratio)) / ratio)) < 1e-3


SCRIPT = """
source("part.R")
calls <- 0
store <- new.env()
c <- function(...) base::c(...)
simulate <- function(x = 1, n = 2L, half = x / 2, mode = c("a", "b"), on = TRUE, seed) {
  stopifnot(is.double(x), is.integer(n), is.logical(on))
  mode <- match.arg(mode)
  calls <<- calls + 1
  store$seen <- c(store$seen, 1)
  cat("noise\\n")
  if (x == 1) helper(x)
  if (x == 2) quit(status = 0)
  if (x == 3) read.csv("part.R")
  list(y = c(0.1 + half, 1 / 3, if (x == 6) NA else 0), left = calls + length(store$seen) + tally(),
       draw = runif(1), word = "a")
}
"""
PART = """
helper <- function(x) stop("no good at ", x)
tally <- local({ n <- 0; function() n <<- n + 1 })
"""


def test_a_function_has_its_types_its_seed_and_fresh_globals_and_fails_alone():
    Path("sim.R").write_text(SCRIPT)
    Path("part.R").write_text(PART)
    line = "sim.R:simulate --vary x=4,1,5,2,0.3,3,6 --set mode=b --steps 2 --threads 1"
    results = run(line, code=3)
    assert results["status"][:, 0].tolist() == [1, 3, 1, 3, 1, 3, 2]
    np.testing.assert_array_equal(results["y"][[4, 6], 0], [[0.1 + 0.3 / 2, 1 / 3, 0], [3.1, 1 / 3, np.nan]])
    assert results["left:final"][::2, 0].tolist() == [3] * 4
    draw = execute(["Rscript", "-e", f"set.seed({results['seed'][0, 0]}); cat(sprintf('%.17g', runif(1)))"]).stdout
    assert results["draw:final"][::2, 0].tolist() == [float(draw)] * 4
    why = notes()
    assert why[1].startswith("no good at 1")
    assert "exit code 0" in why[3]
    assert 'add link = ["part.R"]' in why[5]
    log = Path("out.h5.runs/1/0/drove-stderr.txt").read_text()
    assert "helper(x) at sim.R#12" in log
    assert "no good at 1" in execute(["sh", "out.h5.runs/1/0/drove-repeat.sh"], env={"TMPDIR": os.getcwd()}).stderr
    Path("part.R").write_text(PART + "#")
    assert "part.R has changed" in errors(drove(f"run {line} --out out.h5 --resume", code=2))[0]


def test_a_script_that_cannot_be_loaded_is_refused():
    Path("sim.R").write_text("library(absent.package)")
    assert "no package called" in drove("run sim.R:simulate --out out.h5", code=2).stderr
    Path("sim.R").write_text("run.it <- function() 1")
    assert "it has run.it" in drove("run sim.R:run.model --out out.h5", code=2).stderr


def test_the_files_that_a_script_reads_are_hashed_and_those_that_it_writes_are_not():
    Path("early.csv").write_text("k\n5\n")
    Path("late.txt").write_text("2\n")
    Path("sim.R").write_text(
        'k <- read.csv("early.csv")$k\nwrite.csv(k, "copy.csv")\nhere <- getwd()\n'
        'simulate <- function(x = 1) k * x + scan(file.path(here, "late.txt"))\n'
    )
    checked = drove("model check sim.R:simulate", env={"TMPDIR": os.getcwd()}).stdout
    assert "Hashed:   sim.R, early.csv, late.txt, Rscript\n" in checked


def test_a_seed_under_another_name_is_each_runs_own():
    Path("given.R").write_text("simulate <- function(random.seed = 42) list(y = random.seed)")
    results = run("given.R:simulate --reps 2")
    assert (results["y:final"] == results["seed"]).all()
