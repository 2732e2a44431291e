#include "job/rank_list.h"

#include <string.h>
#include <unistd.h>

static void add_workers(struct text *out, const char *workers, int first, int count)
{
    if (count == 1)
        text_printf(out, "rank %d: %s\n", first, workers);
    else
        text_printf(out, "ranks %d-%d, each: %s\n", first, first + count - 1, workers);
}

static void add_host(struct text *out, const char *host, int first, int count)
{
    text_printf(out, "%s%s (%d)", first ? ", " : "", host, count);
}

/* Collective. Calls `add` on rank 0 for each stretch of ranks that gave the same string. */
static void gather_alike(const struct comm *comm, const char *string, struct text *out,
                         void (*add)(struct text *out, const char *string, int first, int count))
{
    struct text mine = {0}, all = {0};
    text_add(&mine, string, strlen(string) + 1);
    comm_gather_text(comm, &mine, &all);
    const char *next = all.chars;
    for (int first = 0, count; comm->rank == 0 && first < comm->size; first += count) {
        const char *shared = next;
        for (count = 0; first + count < comm->size && strcmp(next, shared) == 0; count++)
            next += strlen(next) + 1;
        add(out, shared, first, count);
    }
    text_free(&mine);
    text_free(&all);
}

void rank_list_gather(struct rank_list *ranks, const struct comm *comm, const struct workers *workers)
{
    char host[256] = {0};
    struct text described = {0};
    gethostname(host, sizeof host - 1);
    workers_describe(workers, &described);
    gather_alike(comm, text_string(&described), &ranks->descriptions, add_workers);
    gather_alike(comm, host, &ranks->hosts, add_host);
    text_free(&described);
}

void rank_list_free(struct rank_list *ranks)
{
    text_free(&ranks->descriptions);
    text_free(&ranks->hosts);
}
