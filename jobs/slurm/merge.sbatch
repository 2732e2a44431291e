#!/usr/bin/env bash
# Joins the shards that array.sbatch left in the folder OUT.shards.
#
#   sbatch --dependency=afterany:ARRAY merge.sbatch OUT.h5 [--overwrite]
#
# With afterok, one task that was cut off would hold this job back. With afterany the merge says what is missing and
# exits 3, and cpu.sbatch can finish OUT.h5. That work would be in no shard, so OUT.h5 is replaced only on request.
# DROVE names the program, in place of the one on the PATH or beside this script.
#
#SBATCH --job-name=drove-merge
#SBATCH --ntasks=1
#SBATCH --time=00:30:00
set -euo pipefail

if (($# < 1)); then
    echo "usage: sbatch merge.sbatch OUT.h5 [--overwrite]" >&2
    exit 2
fi
out=$1
shift

# Slurm runs a copy of this script, so only it can say which installation or checkout the original is part of.
drove=${DROVE:-$(command -v drove || true)}
if [[ -z $drove ]]; then
    original=$(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%o)
    drove=$(PATH=${original%%/jobs/slurm/*}/../../bin:${original%%/jobs/slurm/*}/build command -v drove) ||
        { echo "Cannot find drove: put it on the PATH, or set DROVE to its path." >&2 && exit 2; }
fi

exec "$drove" merge "${out%.h5}.shards"/*.h5 --out "$out" "$@"
