#include "job/place_ranks.h"

#include "base/number.h"
#include "mpi/launcher.h"

/* Slurm's count may be of cores or of hardware threads, so the smaller reading is taken. Without a cgroup it is the
 * only sign that the rest of the node is someone else's, and with one for each step, that the job has more. */
static int cores_allocated(struct node_cores cores)
{
    int cpus = launcher_cpus_per_node();
    return cpus ? (int)smaller((uint64_t)(cpus / cores.cpus_each), (uint64_t)cores.all) : cores.allowed;
}

/* Someone who gives --threads, or binds a lone process, has chosen to. */
static void check_binding(const struct rank_placement *share, const struct workers_options *options,
                          struct text *warnings)
{
    struct node_cores cores = share->node_cores;
    int allocated = cores_allocated(cores), each = allocated / share->node_ranks;
    bool is_chosen = options->threads && options->threads <= placement_cores(share->placement);
    if (share->node_index || launcher_rank() < 0 || share->workers == 0 || is_chosen || 2 * cores.granted > allocated)
        return;
    text_printf(warnings, "a node's ranks are bound to %d of its %d cores, so the rest will sit idle; ", cores.granted,
                allocated);
    each = each > 1 ? each : 1;
    if (launcher_is_srun())
        text_printf(warnings, "give srun --cpus-per-task=%d\n", each * cores.cpus_each);
    else
        text_printf(warnings, "give mpirun --bind-to none, or --map-by slot:PE=%d\n", each);
}

static void check_sharing(const struct rank_placement *share, struct text *warnings)
{
    for (int at = 0; at < share->seen_count; at++)
        if (share->users[at] > 1 && share->seen[at].is_gpu)
            text_printf(warnings, "ranks share a GPU, which is slower than one rank having it; start a rank for each "
                                  "GPU, or leave out --backend and --device\n");
}

static int check_room_for_a_run(const struct run_slots *slots, struct run_needs needs, struct error *err)
{
    if (!needs.cores || slots->node_count)
        return 0;
    if (slots->node_cores >= needs.cores)
        return error_at(err, NOWHERE,
                        "a run needs %d GPU%s, and no rank here has so many; the node shows this job %d. A run cannot "
                        "span nodes. To say which GPUs there are, set CUDA_VISIBLE_DEVICES or ROCR_VISIBLE_DEVICES",
                        needs.gpus, text_plural((unsigned)needs.gpus), slots->node_gpus);
    return error_at(err, NOWHERE,
                    "a run needs %d cores (cores x ranks), and this job has %d on a node. A run cannot span nodes, so "
                    "lower those%s",
                    needs.cores, slots->node_cores,
                    launcher_is_srun()     ? ", or raise srun's --cpus-per-task"
                    : launcher_rank() >= 0 ? ", or give mpirun --bind-to none"
                                           : "");
}

int place_ranks(const struct comm *comm, const struct workers_options *options, enum survey survey,
                struct rank_placement *share, struct text *warnings, struct error *err)
{
    int rc = comm_agree(comm, rank_placement_survey(share, options, survey, err), err);
    if (rc)
        return rc;
    rank_placement_agree(share, options, comm_gather_on_node);
    if ((rc = comm_agree(comm, check_room_for_a_run(&share->slots, options->needs, err), err)))
        return rc;
    check_binding(share, options, warnings);
    check_sharing(share, warnings);
    if (*share->advice.text)
        text_printf(warnings, "%s\n", share->advice.text);
    return 0;
}
