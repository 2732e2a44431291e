#!/usr/bin/env bash
# Runs a study on the GPUs and cores of whole nodes. If time runs out, Drove saves and exits 75: submit the same line
# again to carry on.
#
#   sbatch --partition=NAME [SBATCH OPTION...] gpu.sbatch SPEC.toml OUT.h5 [DROVE OPTION...]
#
# DROVE names the program, in place of the one on the PATH or beside this script.
# DROVE_LAUNCHER is mpirun (the default) or srun, whose --mpi is SLURM_MPI_TYPE or else pmix.
# To save and stop early: scancel --batch --signal=USR2 JOB
#
#SBATCH --job-name=drove
#SBATCH --nodes=2
#SBATCH --time=01:00:00
# GPUs on each node. A rank drives all that it sees, and several ranks on a node deal them out among themselves.
#SBATCH --gres=gpu:4
#SBATCH --ntasks-per-node=1
# This gives the site's default memory. For all of it, submit with --mem=0.
#SBATCH --exclusive
# The job goes on if a node other than its first is lost.
#SBATCH --no-kill
# shellcheck disable=SC2034,SC2154 # Variables go to and from the functions that Drove prints.
set -euo pipefail

if (($# < 2)); then
    echo "usage: sbatch gpu.sbatch SPEC.toml OUT.h5 [DROVE OPTION...]" >&2
    exit 2
fi
spec=$1 out=$2
shift 2

# Slurm runs a copy of this script, so only it can say which installation or checkout the original is part of.
drove=${DROVE:-$(command -v drove || true)}
if [[ -z $drove ]]; then
    original=$(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%o)
    drove=$(PATH=${original%%/jobs/slurm/*}/../../bin:${original%%/jobs/slurm/*}/build command -v drove) ||
        { echo "Cannot find drove: put it on the PATH, or set DROVE to its path." >&2 && exit 2; }
fi

# Ranks are left unbound: Drove shares out each node's cores among them, and pins its own workers.
case ${DROVE_LAUNCHER:-mpirun} in
mpirun) launcher=(mpirun --bind-to none) ;;
# Without --mpi the ranks cannot find each other, and without --wait they could outlive one that crashed.
srun) launcher=(srun --mpi="${SLURM_MPI_TYPE:-pmix}" --cpu-bind=none --wait=60) ;;
*) echo "DROVE_LAUNCHER must be mpirun or srun, not $DROVE_LAUNCHER" >&2 && exit 2 ;;
esac

# These pass signals on, and start Drove again if a rank or a node dies. The text is in jobs/slurm/functions.sh.
functions=$("$drove" --slurm-functions)
eval "$functions"
# "both" fails on a node with no OpenCL device, where the default would spend the GPUs' hours on the cores alone.
launch "$spec" --backend both "$@"
exit "$status"
