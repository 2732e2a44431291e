#include "mpi/launcher.h"

#include "base/alloc.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int launcher_rank(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"};
    for (int at = 0; at < COUNT_OF(variables); at++) {
        const char *rank = getenv(variables[at]);
        if (rank)
            return (int)strtol(rank, NULL, 10);
    }
    return -1;
}

void launcher_prepare(void)
{
    /* Prefer ROMIO. A kill while OMPIO opens a file can leave a semaphore that hangs every later open of that name;
     * where it is all there is, its other way of sharing file pointers leaves only a stray file. */
    setenv("OMPI_MCA_io_ompio_priority", "1", 0);
    setenv("OMPI_MCA_sharedfp", "^sm", 0);
    /* These plug-ins load every GPU driver just to list devices. Any list makes hwloc ignore a machine that is given to
     * it. */
    if (!getenv("HWLOC_XMLFILE") && !getenv("HWLOC_SYNTHETIC"))
        setenv("HWLOC_COMPONENTS", "-opencl,-cuda,-nvml,-rsmi,-levelzero,-gl", 0);
    /* PoCL's handler would hide a division by zero on the host. */
    setenv("POCL_SIGFPE_HANDLER", "0", 0);
    if (launcher_rank() >= 0 || getenv("SLURM_STEP_ID"))
        return;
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

bool launcher_is_srun(void)
{
    return getenv("SLURM_STEP_ID") && !getenv("OMPI_COMM_WORLD_RANK");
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
