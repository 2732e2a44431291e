"""The programs that a device is given, compiled by Clang for the instruction sets of real GPUs. Nothing is run."""

import re
import shutil
import sys
from pathlib import Path

import pytest
from harness import BUILD, FULL, ROOT, drove, execute, preload

NVIDIA = ["-target", "nvptx64-nvidia-nvcl", "-march=sm_80"]
AMD = ["-target", "amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib"]
NO_EXTENSIONS = ["-target", "spir64", "-emit-llvm", "-Xclang", "-cl-ext=-all"]
# OpenCL C reserves these, though Clang lets them pass.
RESERVED = "#pragma GCC poison uniform pipe quad complex imaginary\n"
# NVIDIA's assembler may also fuse a sum or a product that does not name its rounding.
INEXACT = re.compile(r"\b(?:fma\.|mad\.\S*f(?:32|64)|(?:add|sub|mul)\.f(?:32|64)|div\.full|\w+\.approx|\S+\.ftz)\S*")

AUTOMATA = {"sir": "Infected", "ising": "Energy", "forest_fire": "Burnt", "rivals": "Ash"}
OTHERS = ["moss", "gray_scott", "boids", "ants", "wolf_sheep", "virus_network", "herd", "gossip"]
MODELS = [*AUTOMATA, *OTHERS] if FULL else OTHERS[:1]

pytestmark = pytest.mark.skipif(not shutil.which("clang"), reason="Clang is not installed")


def source_of(study, build=2, **faults):
    """The probe is built first, and then the study's kernels."""
    env = preload("faulty_opencl", FAULT_SHOWS_SOURCE=build, FAULT_REFUSES_BINARIES=1, **faults)
    source = drove(f"run {study} --out out.h5 --overwrite --backend opencl", env=env).stdout
    assert "__kernel" in source
    return source


def compiled(source, target):
    Path("program.cl").write_text(source)
    options = ["-cl-std=CL1.2", "-cl-fp32-correctly-rounded-divide-sqrt", "-D__OPENCL_VERSION__=120"]
    # Unrolling is a hint, which Clang may decline for the rules of some models.
    warnings = ["-Wall", "-Werror", "-Wno-constant-logical-operand", "-Wno-pass-failed"]
    return execute(["clang", *options, *warnings, *target, "-O3", "-S", "program.cl", "-o", "-"]).stdout


@pytest.mark.parametrize("model", MODELS)
def test_kernels_compile_for_nvidia_and_amd_with_nothing_fused(model):
    """A stop condition brings an automaton's own file in."""
    source = source_of(model) if model in OTHERS else source_of(f"{model} --stop '{AUTOMATA[model]} < 0'")
    source += "struct names_in_c { int generic, read_only, local, half; };\n"
    assert INEXACT.findall(compiled(source, NVIDIA)) == []
    assert ".amdhsa_kernel" in compiled(source, AMD)


@pytest.mark.parametrize("model", ["boom", "blunders", "turns", "mosaic", "quilt/network"] if FULL else [])
def test_a_users_models_kernels_compile_for_nvidia_and_amd_with_nothing_fused(model):
    source = source_of(ROOT / f"tests/models/{model}.c")
    assert INEXACT.findall(compiled(source, NVIDIA)) == []
    assert ".amdhsa_kernel" in compiled(source, AMD)


def test_nothing_is_fused_before_a_model_includes_its_header():
    opening, _ = source_of("moss").split('#line 1 "moss.c"')
    assert INEXACT.findall(compiled(opening + "double early(double a, double b) { return a * b + a; }", NVIDIA)) == []


def test_without_the_pragma_the_probe_would_be_fused():
    source = source_of("sir", build=1)
    assert INEXACT.findall(compiled(source, NVIDIA)) == []
    assert INEXACT.findall(compiled(source.replace("#pragma OPENCL FP_CONTRACT OFF", ""), NVIDIA))


@pytest.mark.parametrize("build", [1, 2])
def test_an_automaton_needs_no_doubles_extension_or_reserved_word(build):
    source = source_of("rivals" if FULL else "sir", build, FAULT_HAS_NO_DOUBLES=1)
    assert "spir_kernel" in compiled(RESERVED + source, [*NO_EXTENSIONS, "-Xclang", "-disable-llvm-passes"])


def test_the_kernels_fit_half_an_h100_without_spilling():
    if not shutil.which("nvcc"):
        pytest.skip("the CUDA toolkit is not installed")
    script = [sys.executable, "-B", ROOT / "benchmarks/kernels.py", "--drove", BUILD / "drove"]
    rows = [line.split() for line in execute([*script, *([] if FULL else ["sir"])]).stdout.splitlines()[1:]]
    assert {"drove_step", "drove_persistent", "reduce"} <= {row[1] for row in rows}
    assert all(int(row[2]) > 0 and row[3] == "0" for row in rows)
    if FULL:
        assert "38%" in execute([*script, "--no-limit", "ants"], code=1).stdout
