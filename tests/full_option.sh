#!/usr/bin/env bash
# Takes --full from the arguments of the script that sources this file, and sets the tests' environment to suit.

export DROVE_FULL=0
if [[ ${1:-} == --full ]]; then
    DROVE_FULL=1
    shift
else
    # PoCL then compiles each kernel once, and not again for each size of work-group. Its work-group method is
    # left alone, since with "loops" PoCL 3.1 does not finish compiling the largest agent kernels.
    export POCL_WORK_GROUP_SPECIALIZATION=0
fi
