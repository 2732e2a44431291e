"""A model that includes files beside it."""

import shutil
from pathlib import Path

import pytest
from harness import drove, errors, full_only, read, run

FILES = {
    "mine.c": """#include "parts/declared.h" // not "missing.h"
/*
#include "missing.h"
*/
#ifdef NEVER
#include "parts/unused.h"
#endif
#include "drove/automaton.h"
#include "parts/rules.h"
RULE void measure(const Params *p, const Census *census, Stats *stats) { stats->live = census->in_state[1] + __LINE__; }
""",
    "parts/unused.h": "#error never\n",
    "parts/declared.h": """#pragma once
#include "deep/numbers.h"
#define ABOUT "In parts"
#define STATES 2
#define COUNTED 1
#define NEIGHBOURS 4
#define BOUNDARY TORUS
#define GRID_SIZE 8
#define STATS STAT(live, "Live", "") \\
""",
    "parts/deep/numbers.h": '#ifndef NUMBERS\n#define NUMBERS\n#include "../declared.h"\nenum { COLUMNS = 3 };\n#endif',
    "parts/rules.h": """#include "declared.h"
#include "parts/deep/numbers.h"
RULE void initial(const Params *p, int x, int y, Chances *first) { first->to[1] = x < COLUMNS; }
RULE void transition(const Params *p, int state, int around, Chances *next) {}
""",
}
STUDY = "model/mine.c --steps 1 --reps 4"
LIVE = 3 * 8 + 10


@pytest.fixture(autouse=True)
def _model(_in_empty_folder):
    for name, text in FILES.items():
        Path("model", name).parent.mkdir(parents=True, exist_ok=True)
        Path("model", name).write_text(text)


def edit(name, old, new):
    assert old in FILES[name]
    Path("model", name).write_text(FILES[name].replace(old, new))


@full_only
def test_a_device_builds_them():
    done = drove(f"run {STUDY} --backend opencl --out out.h5")
    assert "the host starts" not in done.stderr
    assert (read("out.h5")["Live"] == LIVE).all()


def test_they_go_wherever_the_model_goes():
    assert (run(STUDY, ranks=2)["Live"] == LIVE).all()
    shutil.rmtree("model")
    drove("show out.h5 --unpack again")
    assert (run("again/spec.toml", out="again.h5")["Live"] == LIVE).all()


def test_a_change_of_code_is_compiled_and_refused_on_resume():
    run(STUDY)
    edit("parts/rules.h", "RULE void initial", "/* The start. */ RULE void initial")
    drove(f"run {STUDY} --out out.h5 --resume")
    edit("parts/deep/numbers.h", "= 3", "= 4")
    assert "at line 4 of parts/deep/numbers.h" in drove(f"run {STUDY} --out out.h5 --resume", code=2).stderr
    assert (run(STUDY)["Live"] == LIVE + 8).all()


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("parts/rules.h", "x < COLUMNS", "x < ROWS", "model/parts/rules.h:3:"),
        ("parts/rules.h", '"declared.h"', '"lost.h"', "model/parts/rules.h:1:"),
        (
            "parts/declared.h",
            "GRID_SIZE 8",
            "SENSES 8",
            "model/parts/declared.h:8: a model of the kind automaton has no SENSES",
        ),
        ("mine.c", '#include "drove/', 'int x = lost;\n#include "drove/', "model/mine.c:8:"),
        ("parts/rules.h", '"declared.h"', '"rules.h"', "model/parts/rules.h:1: model/parts/rules.h includes itself"),
    ],
)
def test_a_mistake_is_named_by_its_own_file_and_line(name, old, new, message):
    edit(name, old, new)
    done = drove("models model/mine.c", code=2)
    assert errors(done)
    assert message in done.stderr
