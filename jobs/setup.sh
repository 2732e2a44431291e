#!/usr/bin/env bash
# Installs what is missing on Debian or Ubuntu, and builds Drove. The other scripts source this file.
# Each need is probed for itself, so nothing is installed where a cluster's modules already supply it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
missing=()
wanted=()

if [[ $EUID == 0 ]]; then
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
fi

# need PACKAGE PROBE...: note the package as missing unless the probe succeeds.
need() {
    "${@:2}" >/dev/null 2>&1 || missing+=("$1")
}

# want PACKAGE PROBE...: the same for a package that not every release has. It is installed only along with others.
want() {
    "${@:2}" >/dev/null 2>&1 || wanted+=("$1")
}

has_header() {
    echo "#include <$1>" | "${CXX:-c++}" -std=c++17 -E -x c++ -
}

has_parallel_hdf5() {
    command -v h5pcc || pkg-config --exists hdf5-openmpi
}

need_for_build() {
    need gcc command -v "${CC:-cc}"
    need g++ command -v "${CXX:-c++}"
    need make command -v make
    need cmake command -v cmake
    need pkg-config command -v pkg-config
    need openmpi-bin command -v mpirun
    need libopenmpi-dev mpicc -E -include mpi.h -x c /dev/null
    need libhdf5-openmpi-dev has_parallel_hdf5
    need libhwloc-dev pkg-config --exists hwloc
    need ocl-icd-opencl-dev pkg-config --exists OpenCL
    need libtomlplusplus-dev has_header toml++/toml.h
    need libicu-dev has_header unicode/ucsdet.h
    need libjansson-dev pkg-config --exists jansson
    need libpcre2-dev pkg-config --exists libpcre2-8
    need libboost-dev has_header boost/random/sobol.hpp
}

install_missing() {
    ((${#missing[@]})) || return 0
    local as_root=() package
    [[ $EUID == 0 ]] || as_root=(sudo)
    if ! command -v apt-get >/dev/null || ! command -v "${as_root[0]:-env}" >/dev/null; then
        echo "Install these, or load modules that supply them (Debian's names): ${missing[*]}" >&2
        return 1
    fi
    "${as_root[@]}" apt-get update -qq
    for package in "${wanted[@]}"; do
        if apt-get install --simulate "$package" >/dev/null 2>&1; then
            missing+=("$package")
        fi
    done
    echo "Installing: ${missing[*]}"
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
        "${missing[@]}" >/dev/null
    missing=()
}

# build FOLDER TARGET [CMAKE OPTION...]
build() {
    echo "Building in $1"
    cmake -S "$root" -B "$1" --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF -DCMAKE_TARGET_MESSAGES=OFF "${@:3}"
    cmake --build "$1" --target "$2" --parallel "$(nproc)"
}
