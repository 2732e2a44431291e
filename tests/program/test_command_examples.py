"""The examples that run real programs, against values from theory."""

import itertools
import shutil
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, execute, full_only, run

EXAMPLES = ROOT / "jobs/examples"


def lattice_energy(density, cutoff=2.5):
    """Of each atom in a perfect face-centred cubic Lennard-Jones crystal."""
    sites = np.array([at for at in itertools.product(range(-5, 6), repeat=3) if sum(at) % 2 == 0 and any(at)])
    distances = np.linalg.norm(sites, axis=1) * (4 / density) ** (1 / 3) / 2
    near = distances[distances < cutoff]
    return (2 * (near**-12 - near**-6)).sum()


@full_only
def test_lammps_starts_from_the_lattice_sum_keeps_its_energy_and_melts():
    found = run(str(EXAMPLES / "lammps/melt.toml"), ranks=1)
    assert found["PotEng"][:, 0, 0] == pytest.approx([lattice_energy(0.8442)] * 4, rel=1e-6)
    assert found["Temp"][:, 0, 0] == pytest.approx([0.2, 0.8, 1.6, 3.0])
    assert np.ptp(found["TotEng"][:, 0], axis=1).max() < 0.03
    moved = found["c_moved[4]:final"].ravel()
    assert moved[0] < 0.02
    assert moved[-1] > 1
    assert f"Loop time of {found['seconds:final'][3, 0]:g} on 2 procs" in Path("out.h5.runs/3/0/log.lammps").read_text()


@full_only
def test_ngspice_overshoots_as_a_damped_oscillator_does():
    found = run(str(EXAMPLES / "ngspice/rlc.toml"), ranks=2)
    resistance, capacitance = found["resistance"], found["capacitance"]
    damping = resistance / 2 * np.sqrt(capacitance / 1e-3)
    ringing = np.sqrt(1 - damping**2)
    assert found["peak:final"].ravel() == pytest.approx(1 + np.exp(-np.pi * damping / ringing), rel=1e-4)
    rise_time = (np.pi - np.arccos(damping)) * np.sqrt(1e-3 * capacitance) / ringing
    assert found["rise_time:final"].ravel() == pytest.approx(rise_time, rel=1e-3)


def test_a_fortran_program_is_calibrated_through_its_namelist():
    shutil.copytree(EXAMPLES / "fortran", "fortran")
    execute(["gfortran", "fortran/reservoir.f90", "-o", "fortran/reservoir"])
    found = run("fortran/reservoir.toml")
    best = np.nanargmin(found["distance"][:, 0])
    assert [found["residence_days"][best], found["runoff_share"][best]] == pytest.approx([4, 0.35], rel=0.01)
