#!/usr/bin/env bash
# Installs what is missing, builds build/drove and runs the tests.
#
#   tests/run.sh [--full] [CTEST OPTION...]
#
# Slow checks run a small seeded sample unless --full is given. DROVE_PYTHON names a Python that has the packages below.
# The tests of Oclgrind and Slurm are skipped where those are missing, unless DROVE_OCLGRIND or DROVE_SLURM is "need".
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/../jobs/setup.sh"
cd "$root"
source tests/full_option.sh

python=${DROVE_PYTHON:-/usr/bin/python3}

has_opencl_device() {
    compgen -G "${OCL_ICD_VENDORS:-/etc/OpenCL/vendors}/*.icd"
}

need_for_build
need libcunit1-dev pkg-config --exists cunit
need libgsl-dev pkg-config --exists gsl
need librandom123-dev has_header Random123/philox.h
need libsimde-dev has_header simde/simde-arch.h
need pocl-opencl-icd has_opencl_device
# Debian 13 has no Oclgrind, so only CI insists on it.
"${DROVE_OCLGRIND:-want}" oclgrind command -v oclgrind
need hdf5-tools command -v h5dump
need clang command -v clang
need gfortran command -v gfortran
need strace command -v strace
need spin command -v spin
need graphviz command -v dot
need golly command -v bgolly
need r-cran-ncdf4 Rscript -e "library(ncdf4)"
need r-cran-jsonlite Rscript -e "library(jsonlite)"
need r-cran-desolve Rscript -e "library(deSolve)"
need man-db command -v man
need dpkg-dev command -v dpkg-shlibdeps
need file command -v file
need git command -v git
need time test -x /usr/bin/time
for module in pytest matplotlib h5py scipy pandas xarray h5netcdf netCDF4 networkx tqdm; do
    need "python3-${module,,}" "$python" -c "import $module"
done
need python3-tomli-w "$python" -c "import tomli_w"
# Debian has neither Mesa nor SALib, which the sensitivity indices are checked against, but it has all that they import.
need python3-multiprocess "$python" -c "import multiprocess"
need python3-pip "$python" -m pip --version
if ((DROVE_FULL)); then
    need lammps command -v lmp
    need ngspice command -v ngspice
    need parallel parallel --minversion 0
    need python3-venv "$python" -c "import ensurepip"
fi
# The tests start a private Slurm, which takes root and namespaces, so only CI insists on it.
if [[ $EUID == 0 ]]; then
    "${DROVE_SLURM:-want}" munge command -v munged
    "${DROVE_SLURM:-want}" slurmctld command -v slurmctld
    "${DROVE_SLURM:-want}" slurmd command -v slurmd
    "${DROVE_SLURM:-want}" slurm-client command -v sbatch
    "${DROVE_SLURM:-want}" iproute2 command -v ip
fi
new_services=()
for service in munge slurmctld slurmd sysstat; do
    [[ -e /etc/init.d/$service ]] || new_services+=("$service")
done
install_missing
# Debian starts and enables what it installs, but the tests use no daemon of the system's.
for service in "${new_services[@]}"; do
    if [[ -e /etc/init.d/$service ]]; then
        invoke-rc.d --quiet "$service" stop >/dev/null 2>&1 || true
        update-rc.d "$service" disable >/dev/null 2>&1
    fi
done
if ! PYTHONPATH=build/python "$python" -B -c "import SALib" 2>/dev/null; then
    salib=SALib==$("$python" -c "import numpy; print('1.4.8' if numpy.__version__.startswith('1.') else '1.5.1')")
    echo "Installing in build/python: $salib"
    PIP_ROOT_USER_ACTION=ignore "$python" -m pip install --quiet --no-deps --upgrade --target build/python "$salib"
fi
if [[ ! -d build/python/mesa ]]; then
    echo "Installing in build/python: mesa"
    PIP_ROOT_USER_ACTION=ignore "$python" -m pip install --quiet --no-deps --target build/python "mesa<4"
fi
if ((DROVE_FULL)) && ! build/mesa/bin/python -c "import mesa.discrete_space" 2>/dev/null; then
    echo "Installing in build/mesa: mesa networkx"
    "$python" -m venv build/mesa
    build/mesa/bin/pip install --quiet "mesa<4" networkx
fi

variants='^(cyclic|rivals|moss|herd)_avx|sir_emulated|cyclic_portable' sample=(--label-exclude full)
((DROVE_FULL == 0)) || variants=. sample=()
build build all -DDROVE_TESTS=ON -DDROVE_WERROR="${DROVE_WERROR:-OFF}" -DDROVE_TEST_VARIANTS="$variants" \
    -DPython3_EXECUTABLE="$python"
cd build
ctest --parallel 2 --output-on-failure --no-tests=error "${sample[@]}" "$@"
# CTest hides the output of a script that passes, and with it what that script had to skip.
grep -h '^SKIPPED' Testing/Temporary/LastTest.log | grep -v 'only in the full run' || true
