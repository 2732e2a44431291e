#include "mpi/comm.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/files.h"
#include "base/number.h"
#include "mpi/launcher.h"

#include <limits.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#define SHORTEST_SLEEP_S 20e-6
#define LONGEST_SLEEP_S 1e-3

/* A test moves a collective on by one round, so a few are made between sleeps. It also takes in only so many messages,
 * 16 in UCX, and rank 0 hears from every rank. */
enum { TESTS_PER_SLEEP = 8, MESSAGES_PER_TEST = 16 };

static int tests_per_sleep = TESTS_PER_SLEEP;

static void await(MPI_Request *request)
{
    double sleep_s = SHORTEST_SLEEP_S;
    for (int done = 0, tests = 0; MPI_Test(request, &done, MPI_STATUS_IGNORE), !done;) {
        if (++tests == tests_per_sleep) {
            clock_sleep(sleep_s);
            sleep_s = 1.5 * sleep_s < LONGEST_SLEEP_S ? 1.5 * sleep_s : LONGEST_SLEEP_S;
            tests = 0;
        }
    }
}

#if defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION >= 5
enum { LEAVES_FOLDERS = true };
#else
enum { LEAVES_FOLDERS = false };
#endif

/* With no launcher, Open MPI 5 makes folders in $TMPDIR that it neither needs nor removes, so it is lent one of ours.
 * Returns the level of support for threads. */
static int start_library(void)
{
    struct text scratch = {0}, usual = {0};
    const char *given = getenv("TMPDIR");
    text_puts(&usual, given ? given : "");
    bool is_lent = LEAVES_FOLDERS && launcher_rank() < 0 && !launcher_is_plain_srun() && scratch_make(&scratch);
    if (is_lent)
        setenv("TMPDIR", scratch.chars, 1);
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    if (is_lent && given)
        setenv("TMPDIR", text_string(&usual), 1);
    else if (is_lent)
        unsetenv("TMPDIR");
    scratch_remove(&scratch);
    text_free(&usual);
    return provided;
}

int comm_start(struct comm *comm, struct error *err)
{
    int launched = launcher_size();
    launcher_prepare();
    int provided = start_library();
    MPI_Comm_rank(MPI_COMM_WORLD, &comm->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &comm->size);
    if (comm->rank == 0)
        tests_per_sleep += comm->size / MESSAGES_PER_TEST;
    if (provided < MPI_THREAD_FUNNELED)
        return error_of_machine(err, "this MPI library does not allow threads beside it (MPI_THREAD_FUNNELED)");
    if (comm->size == 1 && launched > 1)
        return error_of_machine(err, "the ranks cannot see each other; use the mpirun that Drove was built with, or "
                                     "the srun --mpi that its MPI needs");
    return 0;
}

void comm_end(void)
{
    MPI_Finalize();
}

static void broadcast_from(int root, void *bytes, int size)
{
    MPI_Request request;
    MPI_Ibcast(bytes, size, MPI_BYTE, root, MPI_COMM_WORLD, &request);
    await(&request);
}

int comm_agree(const struct comm *comm, int rc, struct error *err)
{
    int mine = rc ? comm->rank : INT_MAX, lowest;
    MPI_Request request;
    MPI_Iallreduce(&mine, &lowest, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &request);
    await(&request);
    if (lowest == INT_MAX)
        return 0;
    broadcast_from(lowest, &rc, sizeof rc);
    broadcast_from(lowest, err, sizeof *err);
    if (lowest > 0) {
        struct error cause = *err;
        error_describe(err, NOWHERE, "on rank %d: %s", lowest, cause.text);
    }
    return rc;
}

void comm_broadcast(void *bytes, int size)
{
    broadcast_from(0, bytes, size);
}

void comm_broadcast_text(const struct comm *comm, struct text *text)
{
    uint64_t length = text->length;
    comm_broadcast(&length, sizeof length);
    if (comm->rank != 0) {
        text_free(text);
        *text = (struct text){alloc_zeroed(length + 1, 1), length, length + 1};
    }
    /* Rank 0 has arrived by now, and a long message moves fastest with no sleeps. */
    for (uint64_t sent = 0; sent < length; sent += INT_MAX)
        MPI_Bcast(text->chars + sent, (int)smaller(length - sent, INT_MAX), MPI_BYTE, 0, MPI_COMM_WORLD);
}

void comm_scatter(const void *all, void *mine, int size_each)
{
    MPI_Request request;
    MPI_Iscatter(all, size_each, MPI_BYTE, mine, size_each, MPI_BYTE, 0, MPI_COMM_WORLD, &request);
    await(&request);
}

void comm_gather(const void *mine, void *all, int size_each)
{
    MPI_Request request;
    MPI_Igather(mine, size_each, MPI_BYTE, all, size_each, MPI_BYTE, 0, MPI_COMM_WORLD, &request);
    await(&request);
}

/* Not by MPI_Igatherv, whose offsets are ints: thousands of ranks may bring over 2 GiB. */
void comm_gather_text(const struct comm *comm, const struct text *mine, struct text *all)
{
    int length = (int)mine->length, ranks = comm->rank == 0 ? comm->size : 0;
    int *lengths = alloc_zeroed((size_t)ranks, sizeof *lengths);
    MPI_Request *requests = alloc_zeroed((size_t)ranks + 1, sizeof(MPI_Request)), *next = requests;
    size_t total = 0;
    comm_gather(&length, lengths, sizeof length);
    for (int rank = 0; rank < ranks; rank++)
        total += (size_t)lengths[rank];
    text_free(all);
    *all = (struct text){alloc_zeroed(total + 1, 1), 0, total + 1};
    for (int rank = 0; rank < ranks; all->length += (size_t)lengths[rank++])
        if (lengths[rank])
            MPI_Irecv(all->chars + all->length, lengths[rank], MPI_BYTE, rank, 0, MPI_COMM_WORLD, next++);
    if (length)
        MPI_Isend(mine->chars, length, MPI_BYTE, 0, 0, MPI_COMM_WORLD, next++);
    for (MPI_Request *request = requests; request < next; request++)
        await(request);
    free(requests);
    free(lengths);
}

uint64_t comm_sum(uint64_t mine)
{
    uint64_t sum;
    MPI_Request request;
    MPI_Iallreduce(&mine, &sum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD, &request);
    await(&request);
    return sum;
}

uint64_t comm_sum_before(const struct comm *comm, uint64_t mine)
{
    uint64_t sum = 0;
    MPI_Request request;
    MPI_Iexscan(&mine, &sum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD, &request);
    await(&request);
    return comm->rank ? sum : 0;
}

void *comm_gather_on_node(const void *mine, int size_each, int *index, int *count)
{
    MPI_Comm node;
    MPI_Request request;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, index);
    MPI_Comm_size(node, count);
    void *all = alloc_zeroed((size_t)*count, (size_t)size_each);
    MPI_Iallgather(mine, size_each, MPI_BYTE, all, size_each, MPI_BYTE, node, &request);
    await(&request);
    MPI_Comm_free(&node);
    return all;
}
