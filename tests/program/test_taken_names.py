"""A model shares one namespace with its driver, so a name that a later driver took could stop it from compiling.

The drivers may take the names in tests/released/taken_names.txt, and those that begin with drove_.
"""

import re

from harness import ROOT

RELEASED = set((ROOT / "tests/released/taken_names.txt").read_text().split())
DEFINITIONS = [
    r"^# *define (\w+)",
    r"^(?:typedef )?(?:struct|union|enum) (\w+) *[{;]",
    r"^(?:typedef [^{]*?|} )(\w+)(?: __attribute__.*)?;",
    r"^(?!typedef|_Static_assert)\w[^(\[=;{\n]*?(?:\(\(.*?\)\)[^(\[=;{\n]*?)?(?!__attribute__)\b(\w+) ?[(\[=]",
]


def names_in(source):
    source = re.sub(r"/\*.*?\*/", "", source, flags=re.DOTALL)
    names = {name for pattern in DEFINITIONS for name in re.findall(pattern, source, re.MULTILINE)}
    for constants in re.findall(r"^(?:typedef )?enum[ \w]*\{(.*?)\}", source, re.MULTILINE | re.DOTALL):
        names |= set(re.findall(r"(?:^|,)\s*([A-Za-z]\w*)", constants))
    return names


def test_each_sort_of_definition_is_found():
    source = (
        "#define A(x) x\nstruct b {\n    int no;\n};\ntypedef struct {\n} C;\ntypedef int D __attribute__((x));\n"
        "enum e { F = 1, /* no, no */\n    G };\nINLINE struct b *h(int no)\n{\n    no(1);\n}\n"
        "static __attribute__((noinline)) void i(void)\nCONSTANT int j[2] = {0};\nstatic const struct b k = {\n"
    )
    assert names_in(source) == set("AbCDeFGhijk")


def test_the_drivers_take_no_new_name():
    apart = {"models", "templates", "probe", "reduce", "reducers"}
    files = [path for path in (ROOT / "kernels").glob("*/*") if path.parent.name not in apart]
    names = set().union(*(names_in(path.read_text()) for path in files))
    assert {"draw_uniform", "Word", "LANES"} <= names
    assert sorted(name for name in names - RELEASED if not name.lower().startswith("drove_")) == []
