"""A declaration or a rule that would be ignored, or is malformed, is refused by name. Each case spoils a template."""

import re
from pathlib import Path

import pytest
from harness import drove


def plan(kind, before="", after="", swap=None, code=2):
    drove(f"model new {kind} mine")
    source = Path("mine.c").read_text()
    if swap:
        source, swapped = re.subn(*swap, source, count=1, flags=re.MULTILINE)
        assert swapped
    header = f'#include "drove/{kind}.h"\n'
    Path("mine.c").write_text(source.replace(header, f"{before}\n{header}{after}\n"))
    return drove("plan mine.c --isa baseline", code=code).stderr


@pytest.mark.parametrize(
    ("kind", "line", "message"),
    [
        ("grid", "#define SENSES SENSE(int, n)", "kind grid has no SENSES"),
        ("grid", '#define LAYERS FIELD(int, n, "")', "kind grid has no LAYERS"),
        ("grid", "#define UPDATE TWO_COLOUR", "has no UPDATE, which is for: automaton"),
        ("serial", '#define TABLE COLUMN(n, 0, "")', "kind serial has no TABLE"),
        ("automaton", "#define READS_STATS", "has no READS_STATS"),
        ("network", "#define BOUNDARY TORUS", "has no BOUNDARY"),
        ("network", "#define MAX_AGENTS 9\nenum { ROOM = MAX_AGENTS };", "has no MAX_AGENTS"),
        ("agents", "#define DEPOSITS ADDED(n)", "DEPOSITS needs LAYERS"),
        ("agents", "#define REACH 5", "REACH needs LAYERS"),
        ("agents", "# define CLAIMS 0 // off", "CLAIMS takes no value"),
        ("agents", "#define MAX_AGENTS", "MAX_AGENTS needs a value"),
        ("agents", "#define LAYERS", "LAYERS must list its entries"),
        ("agents", "#define LAYERS SENSE(int, n)", "SENSE is an entry of SENSES, and not of LAYERS"),
        ("agents", '#define LAYERS FIELD(int, a, ""), FIELD(int, b, "")', "entries of LAYERS follow each other"),
        ("agents", '#define LAYERS \\\n FIELD(int, n[3], "")', "FIELD(n[...) must give one number a plain name"),
        ("agents", '#define LAYERS FIELD(long long, n, "")', "the type of a FIELD is one word"),
        ("agents", "#define CLAIM", "did you mean CLAIMS?"),
        ("serial", '#define PARAMETERS REAL(n, 0, 0, 1, "")', "did you mean PARAMS?"),
        ("serial", '#define STATS STAT(n, "N", "")', "STATS is defined twice"),
        ("serial", '#define DATA_INPUT VECTOR(n, FROM_FILE, "")', "did you mean DATA_INPUTS?"),
        ("serial", '#define DATA_INPUTS VECTOR(n, 24, "")', "or FROM_FILE, and not 24"),
        ("serial", '#define DATA_INPUTS MATRIX(n, FROM_FILE, agee, "")', "or FROM_FILE, and not agee"),
        ("serial", '#define DATA_INPUTS REAL(n, 0, 0, 1, "")', "REAL is an entry of PARAMS, and not of DATA_INPUTS"),
        ("automaton", "#define CENSUS 4", "CENSUS must be"),
    ],
)
def test_a_declaration_that_has_no_place(kind, line, message):
    assert message in plan(kind, before=line)


@pytest.mark.parametrize(
    ("kind", "swap", "message"),
    [
        ("serial", (r"STAT\((\w+)", r"STAT(\1[1]"), "must give one number a plain name"),
        ("serial", (r"REAL\(", "REAL(*"), "must give one number a plain name"),
        ("serial", (r"(ACTION\(.*)", r"\1 \1"), "two actions called"),
        ("serial", (r"REAL\(", 'CHOICE(n, 0, "a|b|a", "") REAL('), "gives n choices that are empty or repeated"),
        ("serial", (r"^#define ACTIONS .*", ""), "is never called; if it is an action, list it in ACTIONS"),
        ("agents", (r"\bACTION\(", "ACTION_WITH_CELLS("), "ACTION_WITH_CELLS is for agents that have LAYERS"),
        ("automaton", (r"^#define BOUNDARY .*", "#define BOUNDARY 0"), "BOUNDARY must be TORUS or BOUNDED"),
        ("automaton", (r"^#define GRID_SIZE .*", "#define GRID_SIZE 0"), "which is GRID_SIZE"),
        ("grid", (r"^#define BOUNDARY .*", "#define BOUNDARY 3"), "BOUNDARY must be TORUS or BOUNDED"),
    ],
)
def test_a_malformed_declaration(kind, swap, message):
    assert message in plan(kind, swap=swap)


@pytest.mark.parametrize(
    ("kind", "line", "message"),
    [
        ("automaton", "#define UPDATE TWO_COLOUR", "UPDATE must be defined before drove/automaton.h"),
        ("agents", "#undef READS_STATS", "READS_STATS cannot be undefined"),
        ("agents", "RULE void tally_cell(const Params *p, Sums *sums) {}", "never called, as it needs LAYERS"),
        ("agents", "RULE void vaccinate_cell(const Params *p) {}", "declare vaccinate with ACTION_WITH_CELLS"),
        ("serial", "static void initial_cell(const Params *p) {}", "it is no rule of the kind serial"),
    ],
)
def test_what_follows_the_header(kind, line, message):
    assert message in plan(kind, after=line)


def test_a_models_own_names_and_what_is_commented_out_are_left_alone():
    before = "#define MAX_AGENTS 9\n#define SUM(a) a\n/*\n#define TABLE\n*/\n#if 0\n#define CLAIMS 0\n#endif"
    after = '#define STATES 3\nconst int sizes[] = {MAX_AGENTS, SUM(STATES), sizeof "#define UPDATE"};'
    assert plan("serial", before, after, code=0) == ""
