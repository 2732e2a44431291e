"""A model is compiled in one unit with its driver. Each name that the driver defines there is either in the manual or
begins with drove_ or DROVE_, so every other name is the model's to use."""

import re
import shutil
from pathlib import Path

import pytest
from harness import ROOT, drove, execute, full_only, read

KERNELS = ROOT / "kernels"
# Between them, these models reach every part of every driver.
MODELS = {
    "kernels/models/ising.c": "automaton",
    "tests/models/rivals.c": "automaton",
    "tests/models/moss.c": "phased",
    "tests/models/herd.c": "phased",
    "tests/models/gossip.c": "phased",
    "kernels/models/ants.c": "phased",
    "tests/models/couriers.c": "phased",
    "tests/models/ties.c": "phased",
    "tests/models/whispers.c": "phased",
    "tests/models/beacons.c": "phased",
    "tests/models/crystal.c": "phased",
    "kernels/models/compartment_sir.c": "serial",
    "kernels/templates/events.c": "sequential",
    "tests/models/blunders.c": "sequential",
    "tests/models/boom.c": "sequential",
    "tests/models/mosaic.c": "sequential",
    "tests/models/quilt/agents.c": "phased",
    "jobs/examples/models/percolation.c": "automaton",
    "tests/models/turns.c": "sequential",
}
HOST = ["-std=c11", "-DDROVE_MODEL_NAME=0", "-DDROVE_MODEL_SYMBOL=drove_model"]
AVX512 = [*HOST, "--target=x86_64-linux-gnu", "-ffreestanding", "-DDROVE_ISA_AVX512", "-mavx512f", "-mavx512bw"]
SWITCHES = "HAS_RULES CHECKS_STOP STOP_STAT COUNTED_STATES COUNTED_SET HAS_PHASE_KERNELS"
DEVICE = ["-xcl", "-cl-std=CL1.2", "-D__OPENCL_VERSION__=120", *(f"-DDROVE_{name}=1" for name in SWITCHES.split())]
# On a device the driver supplies these, which C has in stdint.h.
STANDARD = {"uint32_t", "uint64_t", "int64_t"}

needs_clang = pytest.mark.skipif(not shutil.which("clang"), reason="Clang is not installed")


def documented():
    """Whatever the users' pages set as code."""
    pages = [page for page in (ROOT / "docs").rglob("*.md") if not {"internals", "architecture.md"} & set(page.parts)]
    code = [span for page in pages for span in re.findall(r"```.*?```|`[^`\n]*`", page.read_text(), re.DOTALL)]
    return set(re.findall(r"\w+", " ".join(code)))


def drivers_text(driver, options, model):
    """The unit after preprocessing, with its macros, less the lines of the model and of the system's headers."""
    given = ["-include", model] if driver.suffix == ".cl" else [f'-DDROVE_MODEL_FILE="{model}"']
    unit = execute(["clang", "-E", "-dD", f"-I{KERNELS}", *options, *given, driver]).stdout
    parts = re.split(r'^# \d+ "(.*)".*\n', unit, flags=re.MULTILINE)
    pieces = zip(parts[1::2], parts[2::2], strict=True)
    return "".join(text for file, text in pieces if file != str(model) and KERNELS in Path(file).parents)


def names_in(text):
    """Macros, tags and enum constants, and all else that is named outside any braces or arguments."""
    macros = set(re.findall(r"^#define (\w+)", text, re.MULTILINE))
    text = re.sub(r'^\s*#.*|"(?:\\.|[^"\\])*"', "", text, flags=re.MULTILINE)
    names = set(re.findall(r"\b(?:struct|union|enum)\s+(\w+)", text))
    for constants in re.findall(r"\benum\b[\w\s]*\{(.*?)\}", text, re.DOTALL):
        names |= set(re.findall(r"(?:^|,)\s*([A-Za-z]\w*)", constants))
    text, inner = re.sub(r"\(\s*\*(?:const\s)?\s*(\w+)(?:\[\])?\)\s*\(", r" \1(", text), 1
    while inner:
        text, inner = re.subn(r"\{[^{}]*\}|\([^()]*\)|\[[^][]*\]", " @ ", text)
    text = re.sub(r"=[^;,]*|__attribute__\s*@", "", text)
    names |= set(re.findall(r"\b([A-Za-z]\w*)\s*[@;,]", text))
    return macros | names - {"struct", "union", "enum"}


def test_each_sort_of_definition_is_found():
    source = (
        "#define A(x) x\nstruct b {\n    int no;\n};\ntypedef struct {\n} C;\ntypedef int D __attribute__((x));\n"
        "enum e { F = 1,\n    G };\nstatic struct b *h(int no)\n{\n    enum { I };\n    no(1);\n}\n"
        "static const int j[2] = {0}, k = no;\nstatic void (*const l[])(int no) = {no};\n__kernel void m(void) {}\n"
    )
    assert names_in(source) == set("AbCDeFGhIjklm")


@needs_clang
@pytest.mark.parametrize("model", MODELS)
def test_each_name_of_a_driver_is_documented_or_has_the_prefix(model):
    folder = KERNELS / MODELS[model]
    units = [(folder / "driver.c", HOST), (folder / "driver.c", AVX512), (folder / "driver.cl", DEVICE)]
    names = set()
    for driver, options in units[: 1 if MODELS[model] == "serial" else 3]:
        names |= names_in(drivers_text(driver, options, ROOT / model))
    assert {"Params", "RULE", "natural_log", "drove_philox", "DROVE_STREAM_STEP"} <= names
    names -= set(re.findall(r"(?:TYPE|EDGE_LAYER|EACH_[A-Z]+|SENSING|CLAIMING)\((\w+)", (ROOT / model).read_text()))
    prefixed = re.compile("drove_|DROVE_|_[A-Z_]")  # C keeps the last for the compiler
    assert sorted(name for name in names - documented() - STANDARD if not prefixed.match(name)) == []


# Words that a driver might well want, as macros, types, tags, constants, functions and actions.
OWN_NAMES = """
#define INLINE static
#define GLOBAL 1
#define LANES 3
#define MAX_STATS 2
#define CLASSES 5
#define MODEL_NAME "mine"
#define HAS_LINKS
#define MATRIX(a, b) VECTOR(*a, b)
typedef int VECTOR, DATA_TABLE, FROM_FILE;
typedef int Word, Member, Message;
#define ROUNDS(n) (2 * (n))
#define MAX_EDGES ROUNDS(4)
typedef int Edge;
enum { SENSING, OCCUPANTS, is_alive, send_message, agent_with_id = MAX_EDGES };
struct model { int a; };
struct store { int a; };
struct count { int a; };
struct links { int a; };
enum phase { PHASE_SENSE, HALO, ROLE_CELL, STREAM_STEP, KIND_GRID, MAX_STATES, NO_PLACE, PASSES };
INLINE Word hash_mix(Word x) { return x + GLOBAL; }
INLINE Word shuffled(Word x) { return hash_mix(x) * LANES; }
INLINE Word params_from(Word x) { return shuffled(x) + MAX_STATS + CLASSES + PASSES; }
#define ABOUT MODEL_NAME
#define STATS STAT(total, "Total", "")
#define ACTIONS ACTION(action, "") ACTION(rule, "")
#define BOUNDARY TORUS
"""
RULES = {
    "automaton": """
        enum { idle, counts };
        #define STATES 2
        #define COUNTED counts
        #define NEIGHBOURS 4
        #define GRID_SIZE 4
        #define CENSUS BY_NEIGHBOURS
        #include "drove/automaton.h"
        RULE void initial(const Params *p, int x, int y, Chances *first) {}
        RULE void transition(const Params *p, int state, int around, Chances *next) {}
        RULE void action(const Params *p, int state, Chances *next) { next->to[counts] = 1; }
        RULE void rule(const Params *p, int state, Chances *next) {}
        RULE void measure(const Params *p, const Census *census, Stats *stats)
        { stats->total = census->with_neighbours[counts][4] * params_from(1); }""",
    "grid": """
        #define FIELDS FIELD(int, value, "")
        #define GRID_SIZE 4
        #include "drove/grid.h"
        RULE void initial_cell(const Params *p, Cell *cell, Run *run) {}
        RULE void update_cell(const Params *p, Cell *cell, Run *run) {}
        RULE void action(const Params *p, Cell *cell, Run *run) { cell->value = params_from(1); }
        RULE void rule(const Params *p, Cell *cell, Run *run) {}
        RULE void tally_cell(const Params *p, const Cell *cell, Sums *sums) { sums->total = cell->value; }""",
    "agents": """
        #define FIELDS FIELD(float, x, "") FIELD(float, y, "") FIELD(int, value, "")
        #define NUM_AGENTS 16
        #include "drove/agents.h"
        RULE void initial_agent(const Params *p, Agent *me, Run *run) {}
        RULE void update_agent(const Params *p, Agent *me, const Senses *senses, Run *run) {}
        RULE void action(const Params *p, Agent *me, Run *run) { me->value = params_from(1); }
        RULE void rule(const Params *p, Agent *me, Run *run) {}
        RULE void tally_agent(const Params *p, const Agent *me, Sums *sums) { sums->total = me->value; }""",
    "serial": """
        #include "drove/serial.h"
        struct State { int value; };
        static void create(const Params *p, State *state, Run *run) {}
        static void step(const Params *p, State *state, Run *run) {}
        static void action(const Params *p, State *state, Run *run) { state->value = params_from(1) + 0 * BOUNDARY; }
        static void rule(const Params *p, State *state, Run *run) {}
        static void measure(const Params *p, const State *state, Stats *stats) { stats->total = 16 * state->value; }
        static void destroy(State *state) {}""",
}


@pytest.mark.parametrize(
    ("kind", "backend"),
    [(kind, "cpu") for kind in RULES] + [("automaton", "opencl"), pytest.param("agents", "opencl", marks=full_only)],
)
def test_a_model_may_use_any_other_name(kind, backend):
    Path("mine.c").write_text(OWN_NAMES + RULES[kind])
    Path("mine.toml").write_text('model = "mine.c"\n[run]\nsteps = 2\n[[action]]\nid = "action"\ntick = 1\n')
    assert "warning" not in drove(f"run mine.toml --out out.h5 --backend {backend}").stderr
    assert read("out.h5")["Total:final"].item() == 16 * 20
