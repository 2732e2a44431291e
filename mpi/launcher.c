#include "mpi/launcher.h"

#include "base/alloc.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct launcher {
    const char *rank, *size; /* its variables */
};

/* An mpirun may start its daemons with srun, so its own word comes first. */
static const struct launcher launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"}, {"PMI_RANK", "PMI_SIZE"}, {"PMIX_RANK", "SLURM_STEP_NUM_TASKS"}};

/* Looked for once, since MPI may set such variables as it starts. */
static const struct launcher *find_launcher(void)
{
    static const struct launcher *found;
    static int tried;
    for (; !found && tried < COUNT_OF(launchers); tried++)
        found = getenv(launchers[tried].rank) ? &launchers[tried] : NULL;
    return found;
}

static int number_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? (int)strtol(text, NULL, 10) : 0;
}

int launcher_rank(void)
{
    const struct launcher *launcher = find_launcher();
    return launcher ? number_in(launcher->rank) : -1;
}

int launcher_size(void)
{
    const struct launcher *launcher = find_launcher();
    int size = launcher ? number_in(launcher->size) : 0;
    return size > launcher_rank() ? size : launcher_rank() + 1;
}

/* A task has a terminal only under --pty, and is then the only one with a shell to start Drove from. */
bool launcher_is_plain_srun(void)
{
    return !find_launcher() && number_in("SLURM_STEP_NUM_TASKS") > 1 && !isatty(STDIN_FILENO);
}

void launcher_prepare(void)
{
    /* These plug-ins load every GPU driver just to list devices. Any list makes hwloc ignore a machine that is given to
     * it. */
    if (!getenv("HWLOC_XMLFILE") && !getenv("HWLOC_SYNTHETIC"))
        setenv("HWLOC_COMPONENTS", "-opencl,-cuda,-nvml,-rsmi,-levelzero,-gl", 0);
    /* PoCL's handler would hide a division by zero on the host. */
    setenv("POCL_SIGFPE_HANDLER", "0", 0);
    if (find_launcher() || launcher_is_plain_srun())
        return;
    /* In a Slurm step, such as an interactive shell, Open MPI 4 would abort for want of srun's PMI. */
    unsetenv("SLURM_STEP_ID");
    /* Alone, there is no need for a daemon (which wants ssh) or a search for networks: ten times the rest of start-up.
     */
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    /* Every lone process would have the same folder, and one that ends removes it from under one that starts. */
    setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
    setenv("OMPI_MCA_pml", "ob1", 0);
    setenv("OMPI_MCA_btl", "self", 0);
    setenv("OMPI_MCA_osc", "^ucx", 0);
}

/* mpirun gives its ranks a pipe, whatever it has itself. On its own node it is their parent, so look at its own. */
bool launcher_shows_terminal(void)
{
    const char *terminal = getenv("TERM");
    if (terminal && strcmp(terminal, "dumb") == 0)
        return false;
    if (isatty(STDERR_FILENO) || !getenv("OMPI_COMM_WORLD_RANK"))
        return isatty(STDERR_FILENO);
    char link[64], target[64] = {0};
    snprintf(link, sizeof link, "/proc/%ld/fd/2", (long)getppid());
    return readlink(link, target, sizeof target - 1) > 0 &&
           (strncmp(target, "/dev/pts/", 9) == 0 || strncmp(target, "/dev/tty", 8) == 0);
}

/* The mpiruns of Open MPI and MPICH each have a variable of their own. */
bool launcher_is_srun(void)
{
    return getenv("SLURM_STEP_ID") && !getenv("OMPI_COMM_WORLD_RANK") && !getenv("MPI_LOCALRANKID");
}

bool launcher_bound_by_default(void)
{
    static const char *const requests[] = {"OMPI_MCA_hwloc_base_binding_policy", "OMPI_MCA_rmaps_base_mapping_policy",
                                           "OMPI_MCA_hwloc_base_cpu_set",        "OMPI_MCA_hwloc_base_cpu_list",
                                           "OMPI_MCA_rmaps_base_cpus_per_proc",  "OMPI_MCA_rmaps_base_cpus_per_rank",
                                           "OMPI_MCA_rmaps_rank_file_path",      "OMPI_MCA_orte_rankfile"};
    for (int at = 0; at < COUNT_OF(requests); at++)
        if (getenv(requests[at]))
            return false;
    return getenv("OMPI_MCA_orte_bound_at_launch");
}

/* The list is like "72(x2),36". */
int launcher_cpus_per_node(void)
{
    long fewest = 0;
    for (const char *at = getenv("SLURM_JOB_CPUS_PER_NODE"); at; at = strchr(at, ',')) {
        at += *at == ',';
        long cpus = strtol(at, NULL, 10);
        fewest = cpus > 0 && (fewest == 0 || cpus < fewest) ? cpus : fewest;
    }
    return fewest < INT_MAX ? (int)fewest : 0;
}
