# shellcheck shell=bash
# What the batch scripts share. Slurm runs a copy of a script, away from this folder, so the program carries this text,
# and `drove --slurm-functions` prints it. A script sets $drove, $out and the array $launcher, and then calls launch.
# shellcheck disable=SC2034,SC2154

# count NAME: the number of that name in the results file when measure was last called, or 0 if there was no file.
count() {
    local number
    number=$(sed -n "/^ \{2,4\}\"$1\": [0-9]/ { s/.*: //; s/,//; p; q; }" <<<"$shown")
    echo "${number:-0}"
}

# Sets $progress to the runs that are settled, those that are ok, and the time of the newest checkpoint.
# --resume takes up timed_out and gpu_error runs again, so those are not settled.
measure() {
    local saved_at
    shown=$("$drove" show "$out" --json 2>/dev/null) || true
    saved_at=$(find "$(realpath -m -- "$out").checkpoints" -mindepth 1 -maxdepth 1 ! -name '*.partial' -printf '%C@\n' 2>/dev/null |
        sort -n | tail -n 1) || true
    saved_at=${saved_at:-0.0}000
    progress="$(($(count "done") - $(count timed_out) - $(count gpu_error))) $(count ok) ${saved_at%.*}"
    saved_at=${saved_at#*.}
    progress+=${saved_at:0:3}
}

# has_advanced BEFORE: whether any part of $progress has risen. Under --retry-failed, fewer runs may be settled although
# more are ok.
has_advanced() {
    local before now
    read -ra before <<<"$1"
    read -ra now <<<"$progress"
    ((now[0] > before[0] || now[1] > before[1] || 10#${now[2]} > 10#${before[2]}))
}

# expand LIST: Slurm's "2(x3),1" as the lines 2, 2, 2 and 1.
expand() {
    tr , '\n' <<<"$1" | awk -F '[(x)]+' '{ for (n = $2 ? $2 : 1; n > 0; n--) print $1 }'
}

# answers NODE...: whether a step can start on all of them. Slurm takes minutes to notice that a node is down.
answers() {
    local IFS=,
    timeout --foreground --kill-after=2 "${DROVE_NODE_PATIENCE:-30}" srun --quiet --mpi=none --nodes=$# --ntasks=$# \
        --ntasks-per-node=1 --nodelist="$*" true </dev/null &>/dev/null
}

# Leaves the nodes that do not answer out of the variables that the launchers read, and sets $lost to their names.
drop_lost_nodes() {
    local nodes node tasks cpus at alive=() alive_tasks=() alive_cpus=() probes=() total=0 IFS=,
    lost=()
    mapfile -t nodes < <(scontrol show hostnames "$SLURM_JOB_NODELIST")
    if answers "${nodes[@]}"; then
        return
    fi
    mapfile -t tasks < <(expand "$SLURM_TASKS_PER_NODE")
    mapfile -t cpus < <(expand "$SLURM_JOB_CPUS_PER_NODE")
    for at in "${!nodes[@]}"; do
        # No more than 64 are asked at once.
        if ((at % 64 == 0)); then
            for node in "${nodes[@]:at:64}"; do
                answers "$node" &
                probes+=($!)
            done
        fi
        if wait "${probes[at]}"; then
            alive+=("${nodes[at]}") alive_tasks+=("${tasks[at]}") alive_cpus+=("${cpus[at]}")
            total=$((total + tasks[at]))
        else
            lost+=("${nodes[at]}")
        fi
    done
    nodes_left=${#alive[@]}
    export SLURM_JOB_NODELIST="${alive[*]}" SLURM_NODELIST="${alive[*]}" SLURM_JOB_NUM_NODES=$nodes_left \
        SLURM_NNODES=$nodes_left SLURM_NTASKS=$total SLURM_NPROCS=$total SLURM_TASKS_PER_NODE="${alive_tasks[*]}" \
        SLURM_JOB_CPUS_PER_NODE="${alive_cpus[*]}"
    if [[ ${launcher[0]} == srun ]]; then
        narrowed=(--nodelist="${alive[*]}" --nodes="$nodes_left" --ntasks="$total")
    fi
}

# Ranks that outlived the launcher would keep the results file locked. A step on a lost node never ends, so later ones
# must not wait for its cores.
end_old_steps() {
    squeue --noheader --steps --jobs="$SLURM_JOB_ID" --format=%i 2>/dev/null | grep '\.[0-9]*$' |
        xargs --no-run-if-empty timeout 30 scancel --signal=KILL &>/dev/null || true
    export SLURM_OVERLAP=1
}

# A shell handles signals only while its command is in the background.
launch_once() {
    "${launcher[@]}" "${narrowed[@]}" "$drove" run "$1" --out "$out" --resume "${@:2}" &
    launched=$!
    # A signal ends a wait early, and it may come twice.
    while kill -0 $launched 2>/dev/null; do
        wait $launched || true
    done
    status=0
    wait $launched || status=$?
    launched=
}

# launch SPEC [DROVE OPTION...]: run Drove, and start it again on the nodes that are left whenever a rank or a node
# dies. Sets $status to the last exit code, and $is_cancelled if Slurm is ending the job.
launch() {
    local before is_stopping=false barren=0 nodes_left=1 narrowed=() lost stop=USR2
    # Open MPI's mpirun may swallow USR1, and USR2 kills MPICH's.
    if [[ $("${launcher[0]}" --version) == *HYDRA* ]]; then
        stop=USR1
    fi
    is_cancelled=false status=75 launched=
    trap 'is_stopping=true; kill -$stop $launched 2>/dev/null || true' USR1 USR2
    trap 'is_stopping=true is_cancelled=true; kill -$stop $launched 2>/dev/null || true' TERM
    measure
    until $is_stopping; do
        before=$progress
        launch_once "$@"
        # Drove has finished (0 and 3), refused the study (2), or saved and stopped (75).
        if [[ $status =~ ^(0|2|3|75)$ ]] || $is_stopping; then
            break
        fi
        end_old_steps
        drop_lost_nodes
        measure
        # 1 is how Drove reports an error, which would only come again. A death may be chance, and gets one more try.
        if has_advanced "$before" || ((${#lost[@]})); then
            barren=0
        else
            barren=$((barren + (status == 1 ? 2 : 1)))
        fi
        if ((barren > 1 || nodes_left == 0)); then
            echo "Not starting Drove again: it ended with exit code $status, and is making no progress." >&2
            break
        fi
        echo "Drove ended with exit code $status${lost[*]:+, and ${lost[*]} did not answer}." \
            "Starting it again on $SLURM_JOB_NODELIST, with ${progress%% *} runs done." >&2
    done
    trap '' USR1 USR2
    trap - TERM
}
