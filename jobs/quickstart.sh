#!/usr/bin/env bash
# Installs what is missing, builds build/drove, runs an example sweep under mpirun, and shows the result.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/setup.sh"
cd "$root"

need_for_build
# Only `drove plot` uses these, so they are no reason to ask for root.
want python3-h5py /usr/bin/python3 -c "import h5py"
want python3-matplotlib /usr/bin/python3 -c "import matplotlib"
install_missing
build build drove

# Unbound, the two ranks share out all the cores. Oversubscribing lets them start on a machine with one.
sweep=(mpirun -np 2 --bind-to none --oversubscribe
    build/drove run jobs/examples/sir_sweep.toml --out build/sir_sweep.h5 --overwrite)
printf '\n$ %s\n' "${sweep[*]}"
"${sweep[@]}"
printf '\n$ %s\n' "build/drove show build/sir_sweep.h5"
build/drove show build/sir_sweep.h5
