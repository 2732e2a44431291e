#!/usr/bin/env bash
# Joins the shards that array.sbatch left in the folder OUT.shards.
#
#   sbatch --dependency=afterany:ARRAY merge.sbatch OUT.h5 [--overwrite]
#
# With afterok, one task that was cut off would hold this job back. With afterany the merge says what is missing and
# exits 3, and cpu.sbatch can finish OUT.h5. That work would be in no shard, so OUT.h5 is replaced only on request.
# DROVE names the program if it is not on the PATH.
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

exec "${DROVE:-drove}" merge "${out%.h5}.shards"/*.h5 --out "$out" "$@"
