"""A common mistake in a model gets one plain message, in place of the compiler's."""

import shutil
from pathlib import Path

import pytest
from harness import ROOT, drove, errors, full_only, run

MODEL = """#define ABOUT "Does little"
#define SPACE PLANE
#define BOUNDARY TORUS
#define NUM_AGENTS 3
#define FIELDS FIELD(double, size, "")
#define PARAMS INTEGER(sides, 6, 1, 9, "")
#define STATS STAT(n, "N", "")
#define EVENTS EVENT(act)
#include "drove/sequential.h"
enum { MEET, THROW };
RULE void act(const Params *p, Agent *me, Run *run) { BODY; }
RULE void setup(const Params *p, Run *run) {}
RULE void measure(const Params *p, Stats *stats, Run *run) {}
"""
COMPILERS = ["cc", pytest.param("clang", marks=full_only)]


def plan(source, code, compiler="cc"):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    Path("mine.c").write_text(source)
    return drove("plan mine.c", code=code, env={"DROVE_CFLAGS": "-O0", "DROVE_CC": compiler})


def refusal(source, compiler="cc"):
    """Nothing but Drove's own message is printed."""
    done = plan(source, 2, compiler)
    assert done.stderr.splitlines() == errors(done)
    return done.stderr


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("me->size = draw_bernoulli(run, 0.3, MEET)", "so two arguments may be swapped"),
        ("draw_near(run, me->size, me, MEET, ANY)", "a draw's name comes straight after run"),
        ("me->size = draw_gamma(run, 2.5, 1, MEET)", "a draw's name comes straight after run"),
        ("me->size = atan2(me->y, me->x)", "in place of atan2, use arc_tangent2\n"),
        ("me->size = abs(me->x)", "drops the fraction of any other number; use absolute"),
        ("me->x += 1", "move an agent with move_to or move_by"),
        ("SCHEDULE(run, setup, me, 1)", "which EVENTS does not list; add EVENT(setup) there"),
    ],
)
def test_a_mistake_in_a_rule_is_named_with_its_line(body, message, compiler):
    said = refusal(MODEL.replace("BODY", body), compiler)
    assert "mine.c:11: " in said
    assert message in said


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_field_cannot_be_a_vector(compiler):
    source = MODEL.replace("BODY", "").replace("double, size", "Vector, heading")
    assert "mine.c:5: a field cannot be a Vector; declare ARRAY(double, heading, 3" in refusal(source, compiler)


def test_a_draw_with_no_name_is_told_so():
    said = refusal(MODEL.replace("BODY", "me->size = draw_integer(run, p->sides)"))
    assert "mine.c:11: draw_integer is given too few arguments" in said


def test_abs_of_a_real_number_is_refused_though_it_compiles():
    assert "use absolute" in refusal("#include <stdlib.h>\n" + MODEL.replace("BODY", "me->size = abs(me->x)"))


def test_any_other_error_is_the_compilers_and_blames_no_instruction_set():
    done = plan(MODEL.replace("BODY", "Vector v, *w = &v; w->x = me->sise"), 2)
    assert "sise" in done.stderr
    assert errors(done)[0].endswith("mine.c does not compile: cc ended with exit code 1")


def test_doubtful_calls_are_warned_of_and_sound_ones_are_not():
    body = (
        "me->size = acos(me->x) + log10f(2) + fabs(me->y) + abs(me->id) + erf(1) + draw_integer(run, p->sides, THROW)"
    )
    said = plan("#include <math.h>\n#include <stdlib.h>\n" + MODEL.replace("BODY", body), 0).stderr.splitlines()
    advice = [
        "use arc_cosine",
        "use natural_log(x) / natural_log(10)",
        "from Drove's maths functions",
        "may be swapped",
    ]
    assert [line.endswith(end) for line, end in zip(said, advice, strict=True)] == [True] * 4


@pytest.mark.parametrize(
    ("call", "header"), [("arc_sine(1)", "trigonometry"), ("draw_beta(run, 0, 1, 1)", "distributions")]
)
def test_another_kind_is_told_which_header_to_include(call, header):
    source = (ROOT / "kernels/templates/serial.c").read_text().replace("double landed = ", f"double landed = {call} + ")
    assert f'needs #include "drove/{header}.h", after drove/serial.h' in refusal(source)


def test_show_counts_the_runs_that_never_met_the_stop_condition():
    study = "sir --set grid_width=16 --set grid_height=16 --steps 12 --reps 20 --set infection_rate=0.01"
    reasons = run(f"{study} --set recovery_rate=0.2 --stop 'Infected <= 0'")["stop_reason"]
    assert 1 < (reasons == 1).sum() < 20
    line = f"\n{(reasons == 1).sum()} runs reached the last tick without meeting the stop condition, Infected <= 0.\n"
    assert line in drove("show out.h5").stdout
    run(study)
    assert "stop condition" not in drove("show out.h5").stdout
