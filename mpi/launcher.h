/* What can be learnt from, and arranged with, mpirun or srun before MPI starts. */
#ifndef MPI_LAUNCHER_H
#define MPI_LAUNCHER_H

#include <stdbool.h>

/* This process's rank, or -1 if no launcher started it. */
int launcher_rank(void);

/* At least this many ranks were started, or 0 if no launcher started any. */
int launcher_size(void);

/* Whether this is one of several tasks that srun started with no --mpi, which few MPI libraries can join. */
bool launcher_is_plain_srun(void);

/* Set the environment for MPI and the libraries beside it. Their settings are left alone if the user has made them.
 * Call before any thread starts. */
void launcher_prepare(void);

/* Whether what goes to standard error ends up on a terminal. */
bool launcher_shows_terminal(void);

/* Whether the ranks were started by srun itself, and not by an mpirun inside an allocation. */
bool launcher_is_srun(void);

/* Whether Open MPI 4 has bound this rank although nobody asked it to. */
bool launcher_bound_by_default(void);

/* The fewest CPUs that Slurm gave the job on any node, or 0 outside Slurm. A CPU is a core or a hardware thread. */
int launcher_cpus_per_node(void);

#endif
