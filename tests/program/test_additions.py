"""No file mixes two versions of what $DROVE_CFLAGS adds to a model."""

import os
import shutil
from pathlib import Path

import h5py
import pytest
from harness import drove, errors, execute, read, run

MODEL = """#define ABOUT "Reports a number from outside its file"
#define STATS STAT(value, "Value", "")
#include "drove/serial.h"
%s
double value(void);
struct State { double value; };
static void create(const Params *p, State *s, Run *run) { s->value = %s; }
static void step(const Params *p, State *s, Run *run) {}
static void measure(const Params *p, const State *s, Stats *stats) { stats->value = s->value; }
static void destroy(State *s) {}
"""
FORTRAN = """real(8) function value() bind(c, name="value")
include "value.inc"
end function
"""
STUDY = "mine.c --steps 1 --backend cpu --threads 1"
OBJECT = "cc -fPIC -c value.c"
SHARED = "cc -fPIC -shared value.c -o lib/libvalue.so"


def build(number, recipe="true"):
    Path("lib").mkdir(exist_ok=True)
    Path("lib/my value.h").write_text(f"#define VALUE {number}\n")
    Path("value.inc").write_text(f"value = {number}\n")
    Path("value.c").write_text('#include "lib/my value.h"\ndouble value(void) { return VALUE; }\n')
    Path("value.f90").write_text(FORTRAN)
    Path("options").write_text(f"-DVALUE={number}\n")
    execute(["sh", "-c", recipe])


def flags(text):
    return {"DROVE_CFLAGS": text}


def refusal(line, text):
    (message,) = errors(drove(line, code=2, env=flags(text)))
    return message


@pytest.mark.parametrize(
    ("given", "recipe", "head", "named"),
    [
        ("@options", "true", "", "-DVALUE=2 is new, -DVALUE=1 is missing"),
        ("-isystem lib", "true", "#include <my value.h>", "my value.h has changed"),
        ("", "true", '#include "HERE/lib/my value.h"', "my value.h has changed"),
        ("value.c", "true", None, "my value.h has changed"),
        ("value.f90", "true", None, "value.inc has changed"),
        ("value.o", OBJECT, None, "value.o has changed"),
        ("-Llib -l value", f"{OBJECT} && ar rcs lib/libvalue.a value.o", None, "libvalue.a has changed"),
        ("-Llib -lvalue -Wl,-rpath,HERE/lib", SHARED, None, "libvalue.so has changed"),
    ],
)
def test_resuming_refuses_a_change_by_name(given, recipe, head, named):
    if "f90" in given and not shutil.which("gfortran"):
        pytest.skip("gfortran is not installed")
    source = MODEL % (("", "value()") if head is None else (head, "VALUE"))
    Path("mine.c").write_text(source.replace("HERE", os.getcwd()))
    given = given.replace("HERE", os.getcwd())
    build(1, recipe)
    assert run(STUDY, env=flags(given))["Value:final"] == 1
    build(2, recipe)
    assert named in refusal(f"run {STUDY} --reps 2 --out out.h5 --resume", given)


@pytest.mark.parametrize("variable", ["CPATH", "C_INCLUDE_PATH"])
def test_a_header_that_the_environment_leads_to_is_neither_cached_nor_mixed(variable):
    Path("mine.c").write_text(MODEL % ("#include <my value.h>", "VALUE"))
    env = {variable: f"nowhere:{os.getcwd()}/lib"}
    for number in [1, 2]:
        build(number)
        assert run(STUDY, out=f"{number}.h5", env=env)["Value:final"] == number
    (message,) = errors(drove(f"run {STUDY} --reps 2 --out 1.h5 --resume", code=2, env=env))
    assert "my value.h has changed" in message
    assert "does not compile" in drove(f"run {STUDY} --out 3.h5", code=2).stderr


def test_so_do_merging_and_replaying_but_not_what_changes_no_result():
    Path("mine.c").write_text(MODEL % ("", "value() + MORE"))
    build(1, OBJECT)
    shards = f"run {STUDY} --reps 2 --shard"
    drove(f"{shards} 0/2 --out first.h5", env=flags("-DMORE=1 value.o"))
    Path("value.o").rename("lib/moved.o")
    harmless = flags("-g -O1 -Wall -Wno-unused -fopt-info-vec -I lib -DMORE=7 -UMORE -D MORE=1 lib/moved.o -lm")
    drove(f"{shards} 1/2 --out same.h5", env=harmless)
    drove("merge first.h5 same.h5 --out out.h5")
    drove(f"run {STUDY} --reps 3 --out out.h5 --resume", env=harmless)
    assert list(read("out.h5")["Value:final"].flat) == [2, 2, 2]
    drove("replay out.h5 --trust --out states.h5", env=harmless)

    build(2, OBJECT)
    drove(f"{shards} 1/2 --out other.h5", env=flags("-DMORE=1 value.o"))
    assert "value.o has changed" in refusal("merge first.h5 other.h5 --out new.h5", "")
    assert "-ffast-math is new" in refusal("replay out.h5 --trust --out new.h5", "-DMORE=1 lib/moved.o -ffast-math")


def test_a_bundle_carries_its_additions_but_its_shared_libraries_are_read_again():
    Path("mine.c").write_text(MODEL % ("", "value() + MORE"))
    build(1, SHARED)
    given = f"-DMORE=1 {Path('lib/libvalue.so').resolve()}"
    drove("model build mine.c", env=flags(given))
    run(STUDY, env=flags(given))
    resume = f"run {STUDY.replace('.c', '.bundle')} --out out.h5 --resume --reps"
    drove(f"{resume} 4", ranks=2)
    build(2, SHARED)
    assert "libvalue.so has changed" in refusal(f"{resume} 5", "")


def test_a_shared_library_that_is_replaced_stops_the_job():
    Path("mine.c").write_text(MODEL % ("#include <stdio.h>", '(rename("new.so", "lib/libvalue.so"), value())'))
    build(2, f"{SHARED} && mv lib/libvalue.so new.so")
    build(1, SHARED)
    done = drove(f"run {STUDY} --reps 9 --out out.h5", code=1, env=flags(str(Path("lib/libvalue.so").resolve())))
    assert "libvalue.so is not as it was" in errors(done)[0]


def test_no_additions_are_on_record_too_and_a_file_with_no_record_resumes():
    Path("mine.c").write_text(MODEL % ("#ifndef VALUE\n#define VALUE 1\n#endif", "VALUE"))
    run(STUDY)
    resume = f"run {STUDY} --out out.h5 --resume --reps"
    assert "-DVALUE=1 is new" in refusal(f"{resume} 2", "-DVALUE=1")
    with h5py.File("out.h5", "r+") as file:
        del file["provenance/file_hashes"], file["provenance/file_hashes_chars"]
    assert "kept no record" in drove(f"{resume} 2", env=flags("-DVALUE=1")).stderr
    assert "-DVALUE=1 is missing" in refusal(f"{resume} 3", "")
