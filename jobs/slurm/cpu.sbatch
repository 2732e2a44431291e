#!/usr/bin/env bash
# Runs a study on whole CPU nodes. If time runs out, Drove saves and exits 75: submit the same line again to carry on.
#
#   sbatch [SBATCH OPTION...] cpu.sbatch SPEC.toml OUT.h5 [DROVE OPTION...]
#
# DROVE names the program if it is not on the PATH. DROVE_LAUNCHER is mpirun (the default) or srun.
# To save and stop early: scancel --batch --signal=USR2 JOB
#
#SBATCH --job-name=drove
#SBATCH --nodes=2
#SBATCH --time=01:00:00
# A rank has a worker on each of its cores, so one can fill a node. On large nodes, ask for one for each NUMA node.
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
set -euo pipefail

if (($# < 2)); then
    echo "usage: sbatch cpu.sbatch SPEC.toml OUT.h5 [DROVE OPTION...]" >&2
    exit 2
fi
spec=$1 out=$2
shift 2

# Ranks are left unbound: Drove shares out each node's cores among them, and pins its own workers.
case ${DROVE_LAUNCHER:-mpirun} in
mpirun) launcher=(mpirun --bind-to none) ;;
# Without --mpi=pmix the ranks cannot find each other, and without --wait they could outlive one that crashed.
srun) launcher=(srun --mpi=pmix --cpu-bind=none --wait=60) ;;
*) echo "DROVE_LAUNCHER must be mpirun or srun, not $DROVE_LAUNCHER" >&2 && exit 2 ;;
esac

# With exec, a signal to this script reaches the launcher, which passes it on. --resume starts afresh if it must.
exec "${launcher[@]}" "${DROVE:-drove}" run "$spec" --out "$out" --resume --backend cpu "$@"
