"""Stages, messages, occupancy, edges and slices give the same bits everywhere. tests/unit/tiles.c cuts the same models
into tiles, and tests/device/phases.c takes them through both sorts of kernel."""

import re
import shutil
from pathlib import Path

import pytest
from harness import ROOT, command, drove, execute, full_only
from sequential_models import assert_same

# In each, the last config is too large for the persistent kernel.
STUDIES = {
    "couriers": "--steps 2 --act thin@1 --vary max_agents=200,4000",
    "ties": "--steps 2 --act gather@1 --zip --vary max_mean_degree=40,40,400 --vary directed=0,1,0",
    "visitors": "--steps 3 --vary max_mean_messages=1,400",
    "crystal": "--steps 1 --act lift@1 --set grid_width=2 --set grid_height=2 --vary grid_depth=3,1700",
}
KERNELS = {
    "couriers": "copy_members order_inboxes resolve compact count_occupants cells",
    "ties": "edges list_edits count_links scan resize compact",
    "visitors": "copy_members fill_inboxes clear_occupants",
    "crystal": "cells act",
}


pytestmark = full_only


@pytest.mark.parametrize("isa", ["avx2", "avx512"])
@pytest.mark.parametrize("model", STUDIES)
def test_instruction_sets_change_nothing(model, isa):
    if "lacks" in drove(f"plan sir --isa {isa}", code=None).stderr:
        pytest.skip(f"this processor lacks {isa}")
    study = f"{ROOT}/tests/models/{model}.c {STUDIES[model]}"
    drove(f"run {study} --out reference.h5 --backend cpu --isa baseline")
    assert_same(study, f"--backend cpu --isa {isa}")


@pytest.mark.parametrize("model", STUDIES)
def test_a_second_opencl_finds_no_race_or_overrun(model):
    if not shutil.which("oclgrind"):
        pytest.skip("Oclgrind is not installed")
    study = f"{model} {STUDIES[model]}"
    checks = ["--data-races", "--uniform-writes", "--check-api", "--inst-counts", "--log", "found.log"]
    words = command(f"run {study} --out out.h5 --backend opencl --concurrent 2")
    done = execute(["oclgrind", *checks, "--max-wgsize", "16", "--compute-units", "2", *words])
    assert Path("found.log").read_text() == ""
    launched = set(re.findall(r"Instructions executed for kernel 'drove_(\w+)'", done.stdout))
    assert launched >= {"persistent", *KERNELS[model].split()}
    drove(f"run {study} --out reference.h5 --backend cpu")
    assert drove("diff reference.h5 out.h5").stdout.startswith("identical")


def test_agents_in_a_box_are_the_same_through_both_sorts_of_kernel():
    crowds = "--zip --vary num_agents=1,300,9000 --vary world_depth=1,3,40 --vary world_height=8,2.5,11"
    study = f"{ROOT}/jobs/examples/models/vicsek_3d.c {crowds} --steps 5"
    assert (assert_same(study, "--backend opencl --concurrent 1")["execution/backend"] == 2).all()


@pytest.mark.parametrize("model", ["visitors", "crystal"])
def test_a_model_passes_its_check(model):
    assert "FAILED" not in drove(f"model check {ROOT}/tests/models/{model}.c").stdout
