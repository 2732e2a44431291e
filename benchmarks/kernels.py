#!/usr/bin/env python3
"""Compile each OpenCL kernel for an H100, and report its registers, spills and occupancy. Nothing is run on a GPU.

    benchmarks/kernels.py [--keep FOLDER] [MODEL...]

The source is what `drove run` hands a device. NVIDIA's OpenCL compiler comes only with its driver, so this rewords the
source as CUDA, and gives it to the same compiler in the CUDA toolkit: nvcc, and then ptxas for sm_90. Exits with 1 if a
kernel spills, or one that steps has less than half occupancy; and with 77 if the toolkit is missing. A sequential
model's kernel holds the whole of a run, so its spills are only reported.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from timing import DEFAULT_DROVE, print_table

PRELUDE = Path(__file__).with_name("opencl_in_cuda.h")
# As src/gpu/device_study.c asks of NVIDIA's driver for a model's kernels.
MOST_REGISTERS = 64
# Each is large enough to need all of its kernels, and an automaton's stop condition brings its measure() into them.
STUDIES = {
    "sir": ["--stop", "Infected <= 0"],
    "game_of_life": [],
    "ising": [],
    "forest_fire": ["--stop", "Burning <= 0"],
    "gray_scott": [],
    "boids": [],
    "ants": [],
    "wolf_sheep": [],
    "virus_network": [],
}
# The order in which a job builds its programs.
MODEL_BUILD, REDUCE_BUILD = 2, 3

# A multiprocessor of sm_90, and the work-groups that Drove gives a large run.
REGISTERS, WARPS, SHARED_BYTES, RESERVED_BYTES_PER_GROUP, WARPS_PER_GROUP = 65536, 64, 228 << 10, 1 << 10, 8


@dataclass(frozen=True)
class Kernel:
    name: str
    registers: int
    spilled_bytes: int
    stack_bytes: int
    local_bytes: int

    @property
    def occupancy(self) -> float:
        """Registers go to each of a warp's 32 threads in eights."""
        by_registers = REGISTERS // (-(-self.registers // 8) * 8 * 32 * WARPS_PER_GROUP)
        by_memory = SHARED_BYTES // (self.local_bytes + RESERVED_BYTES_PER_GROUP)
        return min(min(by_registers, by_memory) * WARPS_PER_GROUP / WARPS, 1)


def run(words: list[str | Path], env: dict[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(words, capture_output=True, text=True, env=os.environ | (env or {}), check=False)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done


def source_of(drove: Path, study: list[str], build: int, folder: Path) -> str:
    """The tests' stand-in for the OpenCL loader prints the program, and ends the job."""
    env = {
        "LD_PRELOAD": str(drove.parent / "tests" / "libfaulty_opencl.so"),
        "FAULT_SHOWS_SOURCE": str(build),
        "FAULT_REFUSES_BINARIES": "1",
    }
    return run([drove, "run", *study, "--backend", "opencl", "--out", folder / "unused.h5"], env).stdout


def read_report(report: str) -> list[Kernel]:
    """A kernel's entry goes on to the functions that it calls, whose spills are its own too."""

    def total(pattern: str, entry: str) -> int:
        return sum(map(int, re.findall(pattern, entry)))

    return [
        Kernel(
            entry.split("'")[0],
            total(r"Used (\d+) registers", entry),
            total(r"(\d+) bytes spill stores", entry),
            total(r"(\d+) bytes stack frame", entry),
            total(r"(\d+) bytes smem", entry),
        )
        for entry in report.split("Compiling entry function '")[1:]
    ]


def as_cuda(preprocessed: str) -> str:
    for old, new in [
        (r"#pragma (OPENCL|GCC).*", ""),
        (r",\s*__local uint \*planes\)\s*\{", ") { extern __shared__ uint planes[];"),
        (r"^( +)__local (?!.*\*\w)", r"\1__shared__ "),
        (r"\b__(global|local)\b", ""),
        (r"__constant char", "const char"),
        (r"__constant ", "__constant__ const "),
        (r"__kernel", 'extern "C" __global__'),
        (r"^static ", "static __device__ "),
    ]:
        preprocessed = re.sub(old, new, preprocessed, flags=re.MULTILINE)
    return PRELUDE.read_text() + preprocessed


def compile_for_h100(source: str, stem: Path, options: list[str]) -> list[Kernel]:
    opencl, cuda, cubin = (stem.with_suffix(ending) for ending in [".cl", ".cu", ".cubin"])
    opencl.write_text(source)
    cuda.write_text(
        as_cuda(run(["cpp", "-P", "-undef", "-w", "-D__OPENCL_VERSION__=120", "-Dcl_khr_fp64", opencl]).stdout)
    )
    how = ["-w", "-std=c++20", "-arch=sm_90", "--fmad=false", "-cubin", "-Xptxas", "--verbose", *options]
    return read_report(run(["nvcc", *how, cuda, "-o", cubin]).stderr)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "models", nargs="*", metavar="MODEL", help="a built-in model or a file; by default all built-in"
    )
    parser.add_argument("--drove", type=Path, default=DEFAULT_DROVE)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the source and machine code there")
    parser.add_argument("--no-limit", action="store_true", help=f"allow more than {MOST_REGISTERS} registers")
    options = parser.parse_args()
    if not (shutil.which("nvcc") and shutil.which("ptxas")):
        print("Skipped: this needs nvcc and ptxas, from the CUDA toolkit.", file=sys.stderr)
        return 77

    programs = [
        (Path(model).stem, [model, *STUDIES.get(model, [])], MODEL_BUILD) for model in options.models or STUDIES
    ]
    found: list[tuple[str, Kernel]] = []
    may_spill: set[str] = set()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for name, study, build in [*programs, ("any", ["game_of_life"], REDUCE_BUILD)]:
            source = source_of(options.drove, study, build, Path(scratch))
            if "DROVE_SEQUENTIAL_H" in source:
                may_spill.add(name)
            limit = [] if options.no_limit or build == REDUCE_BUILD else [f"-maxrregcount={MOST_REGISTERS}"]
            found += [(name, kernel) for kernel in compile_for_h100(source, folder / name, limit)]

    rows = [["model and kernel", "registers", "spilled bytes", "stack bytes", "local bytes", "occupancy"]]
    for name, kernel in found:
        figures = [kernel.registers, kernel.spilled_bytes, kernel.stack_bytes, kernel.local_bytes]
        rows.append([f"{name} {kernel.name}", *map(str, figures), f"{kernel.occupancy:.0%}"])
    print_table(rows)
    spills = any(kernel.spilled_bytes and name not in may_spill for name, kernel in found)
    return int(spills or any(kernel.occupancy < 0.5 and kernel.name != "reduce" for _, kernel in found))


if __name__ == "__main__":
    sys.exit(main())
