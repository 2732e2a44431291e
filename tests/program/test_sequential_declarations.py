"""A sequential model's declaration or rule that is malformed, or would be ignored, is refused by name."""

import re
import shutil
from pathlib import Path

import pytest
from harness import FULL, ROOT, drove, execute, run
from sequential_models import CELL_FIELDS, only_in_full, write_model

GRID, PLANE = "SPACE CELLS; BOUNDARY TORUS", "SPACE PLANE; BOUNDARY TORUS"
BARE = """#define ABOUT "Does nothing"
#define STATS STAT(n, "N", "")
#include "drove/sequential.h"
RULE void setup(const Params *p, Run *run) {}
RULE void act(const Params *p, Agent *me, Run *run) { /* body */ }
RULE void measure(const Params *p, Stats *stats, Run *run) {}
"""


def plan(declarations="", old="", new="", code=0):
    lines = "".join(f"#define {line}\n" for line in declarations.split(";") if line)
    Path("mine.c").write_text(lines + BARE.replace(old, new))
    return drove("plan mine.c --isa baseline", code=code, env={"DROVE_CFLAGS": "-O0"})


def refusal(*changes):
    return plan(*changes, code=2).stderr


@pytest.mark.parametrize(
    ("declarations", "defaults"),
    [
        (f"{GRID}; ACTIVATION RANDOM_PICKS", "world_width=100, world_height=100, activation=random_picks"),
        (f"{GRID}; GRID_SIZE 7; WORLD_HEIGHT 1; NUM_AGENTS 3", "num_agents=3, grid_width=7, grid_height=1"),
        ("SPACE VOLUME; BOUNDARY TORUS; WORLD_SIZE 2.5; WORLD_DEPTH 4", "world_height=2.5, world_depth=4"),
    ],
)
def test_declarations_give_the_parameters_their_defaults(declarations, defaults):
    assert defaults in plan(declarations).stdout


@pytest.mark.parametrize(
    ("declarations", "message"),
    [
        ("SPACE GRID", "SPACE must be NONE, CELLS"),
        ("SPACE CELLS", "must define BOUNDARY"),
        ("SPACE CELLS; BOUNDARY WRAPPED", "must define BOUNDARY as TORUS or BOUNDED"),
        ("WORLD_SIZE 9", "need a SPACE"),
        (f"{PLANE}; ONE_PER_CELL", "ONE_PER_CELL needs SPACE"),
        (f"{GRID}; ONE_PER_CELL 0", "ONE_PER_CELL takes no value"),
        (f"{GRID}; NEIGHBOURS 6", "NEIGHBOURS is 4 or 8"),
        (f"{GRID}; NEIGHBORS 4", "did you mean NEIGHBOURS?"),
        (f"{GRID}; GRID_SIZE 4; WORLD_SIZE 4", "GRID_SIZE goes in place of WORLD_SIZE"),
        (f"{GRID}; REACH 2", "REACH needs"),
        (f"{PLANE}; WORLD_DEPTH 4", "WORLD_DEPTH needs SPACE to be VOLUME"),
        (f"SPACE VOLUME; BOUNDARY TORUS; {CELL_FIELDS}", "CELL_FIELDS needs SPACE"),
        (f'{GRID}; LAYERS FIELD(int, n, "")', "calls the fields of its cells CELL_FIELDS"),
        (f'{GRID}; CELL_FIELD FIELD(int, n, "")', "did you mean CELL_FIELDS?"),
        (f'{GRID}; CELL_FIELDS FIELD(int, edges, "")', "cannot call a field edges"),
        ("SPACE HEXAGONS; BOUNDARY TORUS; WORLD_SIZE 5", "an even number of rows"),
        ("NETWORK RANDOM", "NETWORK must be UNDIRECTED or DIRECTED"),
        ("NETWORK", "NETWORK needs a value"),
        ("AVERAGE_DEGREE 3", "need NETWORK"),
        ("NETWORK DIRECTED; AVERAGE_DEGREE 3", "needs agents to join"),
        ("NUM_AGENTS 3; TYPES TYPE(A, num_a, 1)", "leave out NUM_AGENTS"),
        ("TYPES EMPTY_TYPE(A) TYPE(B, num_b, 1)", "each EMPTY_TYPE comes after every TYPE"),
        ("NUM_AGENT 3", "did you mean NUM_AGENTS?"),
        ("MAX_AGENTS 3", "has no MAX_AGENTS"),
        ("ACTIVATION RANDOM", "ACTIVATION is SHUFFLED, RANDOM_PICKS or IN_ORDER"),
        ("STAGES EVENT(act)", "EVENT is an entry of EVENTS, and not of STAGES"),
        ("STAGES EACH_AGENT(act), EACH_AGENT(act)", "follow each other with no ','"),
        ("STAGE EACH_AGENT(act)", "did you mean STAGES?"),
        ('FIELDS FIELD(int, n[3], "")', "use ARRAY(type, name, length, help)"),
        ('FIELDS FIELD(long, n, "")', "the type of a field is double, float, int, byte or Event, and not long"),
        ('FIELDS FIELD(int, tick, "")', "cannot call a field tick"),
        ("TYPES " + " ".join(f"TYPE(T{at}, num_{at}, 0)" for at in range(17)), "at most 16 TYPES"),
    ][:: 1 if FULL else 3],
)
def test_a_declaration_that_has_no_place(declarations, message):
    assert message in refusal(declarations)


@pytest.mark.parametrize(
    ("declarations", "old", "new", "message"),
    [
        ("", "RULE void setup", "#define SPACE CELLS\nRULE void setup", "SPACE must be defined before"),
        ("", "void setup", "void set_up", "it must define setup"),
        ("", "void act", "void step", "it must define act"),
        ("", "/* body */ }", "}\nRULE void grow(const Params *p, Run *run) {}", "grow is never called; list it in"),
        ("STAGES ONCE(setup)", "", "", "act is never called"),
        (GRID, "/* body */", "me->x = 1;", "x cannot be assigned; move an agent with move_to"),
        (GRID, "/* body */", "me->id = 1;", "id never changes"),
        (GRID, "/* body */", "me->is_alive = 1;", "use remove_agent"),
        (PLANE, "/* body */", "me->y += 1;", "y cannot be assigned"),
        ("TYPES TYPE(A, num_a, 1)", "/* body */", "me->type = A;", "type never changes"),
    ],
)
def test_a_rule_that_is_missing_unused_or_assigns_to_a_position(declarations, old, new, message):
    assert re.search(message, refusal(declarations, old, new))


def test_the_manuals_model_runs():
    page = (ROOT / "docs/reference/sequential-models.md").read_text()
    Path("mine.c").write_text(re.search(r"```c\n(.*?)```", page, re.DOTALL)[1])
    moves = run("mine.c --steps 80")["Moves"].ravel()
    assert moves[1] > 300
    assert moves[-1] - moves[-2] < moves[1] / 10


@only_in_full
def test_the_check_finds_a_read_beyond_an_array():
    source = BARE.replace("/* body */", "me->counts[0] += me->counts[me->id];")
    Path("mine.c").write_text(
        '#define NUM_AGENTS 4\n#define FIELDS ARRAY(int, counts, 2, "") FIELD(int, n, "")\n' + source
    )
    done = drove("model check mine.c", code=None)
    assert done.returncode != 0
    assert "out of bounds" in done.stdout + done.stderr


# Between them, these reach every branch of the driver's preprocessor.
UNITS = [
    ("boom", ""),
    ("turns", ""),
    ("listed", "WITH_TYPES"),
    ("churn", "SPACE HEXAGONS; BOUNDARY TORUS; ONE_PER_CELL"),
    ("churn", "SPACE VOLUME; BOUNDARY BOUNDED; REACH p->vision"),
    ("churn", "SPACE CELLS; BOUNDARY BOUNDED; NEIGHBOURS 4"),
    ("churn", ""),
    ("agenda", ""),
]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_driver_compiles_without_a_warning(compiler):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    warnings = ["-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Wpedantic", "-Werror"]
    how = ["-O2", "-S", "-o", "driver.s"] if FULL else ["-fsyntax-only"]
    for name, declarations in UNITS:
        model = [f'-DDROVE_MODEL_FILE="{write_model(name, declarations)}"', '-DDROVE_MODEL_NAME="mine"']
        unit = [*model, "-DDROVE_MODEL_SYMBOL=model", ROOT / "kernels/sequential/driver.c"]
        execute([compiler, "-std=c11", "-D_GNU_SOURCE", *warnings, *how, "-I.", f"-I{ROOT}/kernels", *unit])
