"""The sequential test models, which are compiled as a user's are, behind the declarations that a test chooses."""

from pathlib import Path

import pytest
from harness import FULL, ROOT, drove, notes, run

CELL_FIELDS = 'CELL_FIELDS FIELD(int, unused, "")'
only_in_full = pytest.mark.skipif(not FULL, reason="only in the full run")


def write_model(name, declarations=""):
    """Declarations are separated by semicolons. Returns the file's name."""
    lines = "".join(f"#define {line.strip()}\n" for line in declarations.split(";") if line)
    Path(f"{name}.c").write_text(lines + (ROOT / f"tests/models/{name}.c").read_text())
    return f"{name}.c"


def run_soundly(study, **how):
    """A model that checks itself says what was wrong in its notes."""
    results = run(study, code=None, **how)
    assert (results["status"] == 1).all(), notes(how.get("out", "out.h5"))
    return results


def assert_same(study, layout, code=0, **how):
    """Compares a layout's results with one thread's, and returns them."""
    if not Path("reference.h5").exists():
        drove(f"run {study} --out reference.h5 --backend cpu --threads 1", code=code)
    results = run(f"{study} {layout}", code=code, **how)
    assert drove("diff reference.h5 out.h5").stdout.startswith("identical")
    assert notes() == notes("reference.h5")
    return results
