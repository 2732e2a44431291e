#!/usr/bin/env bash
# Runs a study that is longer than one job may be: each time that Drove saves and stops, the job goes back in the queue.
# It gives up when a turn saves no new run and no checkpoint, since the next would do no better.
#
#   sbatch [SBATCH OPTION...] requeue.sbatch SPEC.toml OUT.h5 [DROVE OPTION...]
#
# DROVE names the program, in place of the one on the PATH or beside this script.
# DROVE_LAUNCHER is mpirun (the default) or srun, whose --mpi is SLURM_MPI_TYPE or else pmix.
# To end this turn early: scancel --batch --signal=USR2 JOB. To end the job for good: scancel JOB
#
#SBATCH --job-name=drove
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
# This gives the site's default memory. For all of it, submit with --mem=0.
#SBATCH --exclusive
# The length of a turn, which must fit any run that has no checkpoints. Drove stops ahead of it.
#SBATCH --time=01:00:00
# Every turn writes to the same log.
#SBATCH --open-mode=append
#SBATCH --requeue
# The job goes on if a node other than its first is lost.
#SBATCH --no-kill
# shellcheck disable=SC2034,SC2154 # Variables go to and from the functions that Drove prints.
set -euo pipefail

if (($# < 2)); then
    echo "usage: sbatch requeue.sbatch SPEC.toml OUT.h5 [DROVE OPTION...]" >&2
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

measure
at_first=$progress
echo "Turn $((${SLURM_RESTART_COUNT:-0} + 1)) starts with ${progress%% *} runs done." >&2
launch "$spec" "$@"

# No run is pending and all are ok (0) or not (3), or the study was refused (2): another turn would change nothing.
case $status in 0 | 2 | 3) exit "$status" ;; esac
# Slurm itself is ending the job, and requeues it if that is due, as after preemption.
if $is_cancelled; then
    exit "$status"
fi

measure
if ! has_advanced "$at_first"; then
    why="Drove failed with exit code $status, as told above"
    if ((status == 75)); then
        why="Drove stopped before any run finished. If runs were failing, it says why above. If they need longer, raise sbatch's --time, or --timeout"
    fi
    echo "Giving up, as this turn committed nothing new: $why." >&2
    exit 1
fi
echo "Requeueing, with ${progress%% *} runs done and $(count pending) pending." >&2
scontrol requeue "$SLURM_JOB_ID"
