#include "cli/placing.h"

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
static void check_binding(const struct allotment *allotment, const struct crew_orders *orders, struct text *warnings)
{
    struct node_cores cores = allotment->node_cores;
    int allocated = cores_allocated(cores), each = allocated / allotment->node_ranks;
    bool is_chosen = orders->threads && orders->threads <= placement_cores(allotment->placement);
    if (allotment->node_index || launcher_rank() < 0 || allotment->workers == 0 || is_chosen ||
        2 * cores.granted > allocated)
        return;
    text_printf(warnings, "a node's ranks are bound to %d of its %d cores, so the rest will sit idle; ", cores.granted,
                allocated);
    each = each > 1 ? each : 1;
    if (launcher_is_srun())
        text_printf(warnings, "give srun --cpus-per-task=%d\n", each * cores.cpus_each);
    else
        text_printf(warnings, "give mpirun --bind-to none, or --map-by slot:PE=%d\n", each);
}

static void check_sharing(const struct allotment *allotment, struct text *warnings)
{
    for (int at = 0; at < allotment->seen_count; at++)
        if (allotment->users[at] > 1 && allotment->seen[at].is_gpu)
            text_printf(warnings, "ranks share a GPU, which is slower than one rank having it; start a rank for each "
                                  "GPU, or leave out --backend and --device\n");
}

int placing_settle(const struct cohort *cohort, const struct crew_orders *orders, enum survey survey,
                   struct allotment *allotment, struct text *warnings, struct error *err)
{
    int rc = cohort_agree(cohort, allotment_survey(allotment, orders, survey, err), err);
    if (rc)
        return rc;
    allotment_settle(allotment, orders, cohort_gather_on_node);
    check_binding(allotment, orders, warnings);
    check_sharing(allotment, warnings);
    if (*allotment->advice.text)
        text_printf(warnings, "%s\n", allotment->advice.text);
    return 0;
}
