"""The check of includes passes this tree, and fails a small one with any one fault."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from harness import ROOT

SOUND = {
    "src/base/alloc.h": "",
    "src/base/tree.h": '#include "base/alloc.h"',
    "src/plan/plan.h": '#include "base/tree.h"',
    "src/gpu/opencl.h": "#include <CL/cl.h>",
    "io/results/h5.h": "#include <hdf5.h>",
    "io/results/layout.h": "",
    "mpi/comm.h": '#include "io/results/layout.h"',
}


def check(root):
    return subprocess.run([sys.executable, ROOT / ".ci/includes.py", root], capture_output=True, text=True)


def plant_sound_tree():
    page = (ROOT / "docs/architecture.md").read_text()
    for folder in ["docs", *re.findall(r"^\| `([\w/]+)` \|", page, re.MULTILINE)]:
        Path(folder).mkdir(parents=True, exist_ok=True)
    for path, text in {**SOUND, "docs/architecture.md": page}.items():
        Path(path).write_text(text)


@pytest.mark.parametrize("root", [ROOT, "."], ids=["ours", "small"])
def test_a_sound_tree_passes(root):
    plant_sound_tree()
    done = check(root)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.parametrize(
    ("file", "header", "fault"),
    [
        ("src/base/new.c", '"plan/plan.h"', "src/base/new.c:1: src/plan/plan.h is not in src/base"),
        ("src/base/new.c", '"../plan/plan.h"', "src/plan/plan.h is not in src/base"),
        ("mpi/coordinator/new.c", "<mpi/comm.h>", "mpi/comm.h is not in mpi/coordinator"),
        ("src/new/new.c", "<stdio.h>", "src/new/new.c: its folder has no row"),
        ("src/base/alloc.h", '"base/tree.h"', "these include each other"),
        ("mpi/coordinator/new.c", "<mpi.h>", "brings MPI out"),
        ("src/cli/new.c", "<hdf5_hl.h>", "brings HDF5 out"),
        ("src/cpu/new.c", "<hwloc.h>", "brings hwloc out"),
        ("io/spec/new.cpp", "<toml++/toml.h>", "brings toml++ out"),
        ("src/search/new.cpp", '"boost/random/sobol.hpp"', "brings Boost out"),
        ("src/workers/new.c", '"gpu/opencl.h"', "gpu/opencl.h brings OpenCL out"),
        ("io/results/layout.h", '"io/results/h5.h"', "io/results/layout.h brings HDF5 out"),
    ],
)
def test_a_fault_is_found(file, header, fault):
    plant_sound_tree()
    Path(file).parent.mkdir(exist_ok=True)
    Path(file).write_text(f"#include {header}\n")
    done = check(".")
    assert done.returncode == 1
    assert fault in done.stdout
