#!/usr/bin/env bash
# Runs one shard of a study in each task of an array, into the folder OUT.shards. merge.sbatch then joins them:
#
#   array=$(sbatch --parsable --array=0-15 array.sbatch SPEC.toml OUT.h5 [DROVE OPTION...])
#   sbatch --dependency=afterany:$array merge.sbatch OUT.h5
#
# Submit it again to carry on; finished shards end at once. To submit only some, say how many there are in all:
#
#   DROVE_SHARDS=16 sbatch --array=3,7 array.sbatch SPEC.toml OUT.h5
#
# DROVE names the program, in place of the one on the PATH or beside this script.
# DROVE_LAUNCHER is mpirun (the default) or srun, whose --mpi is SLURM_MPI_TYPE or else pmix.
# To save and stop early: scancel --batch --signal=USR2 JOB
#
#SBATCH --job-name=drove
#SBATCH --array=0-3
#SBATCH --time=01:00:00
# Small tasks fit the gaps in a busy queue. No two write the same file, so any shared file system will do.
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=8
# shellcheck disable=SC2034,SC2154 # Variables go to and from the functions that Drove prints.
set -euo pipefail

if (($# < 2)); then
    echo "usage: sbatch array.sbatch SPEC.toml OUT.h5 [DROVE OPTION...]" >&2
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

shard=$SLURM_ARRAY_TASK_ID shards=${DROVE_SHARDS:-$SLURM_ARRAY_TASK_COUNT}
if ((SLURM_ARRAY_TASK_MAX >= shards)); then
    echo "Number the tasks from 0 with no gaps, or set DROVE_SHARDS to the number of shards in all." >&2
    exit 2
fi
folder=${out%.h5}.shards
mkdir -p "$folder"

# The node is shared, so the rank keeps to the cores that Slurm gave the task, and has a worker on each.
case ${DROVE_LAUNCHER:-mpirun} in
mpirun) launcher=(mpirun --bind-to none) ;;
# Without --mpi the ranks cannot find each other, and without --wait they could outlive one that crashed.
srun) launcher=(srun --mpi="${SLURM_MPI_TYPE:-pmix}" --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" --wait=60) ;;
*) echo "DROVE_LAUNCHER must be mpirun or srun, not $DROVE_LAUNCHER" >&2 && exit 2 ;;
esac

# These pass signals on, and start Drove again if a rank or a node dies. The text is in jobs/slurm/functions.sh.
functions=$("$drove" --slurm-functions)
eval "$functions"
out=$folder/$shard-of-$shards.h5
launch "$spec" --shard "$shard/$shards" "$@"
exit "$status"
