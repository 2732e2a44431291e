#include "cli/roster.h"

#include <string.h>
#include <unistd.h>

static void add_crew(struct text *out, const char *crew, int first, int count)
{
    if (count == 1)
        text_printf(out, "rank %d: %s\n", first, crew);
    else
        text_printf(out, "ranks %d-%d, each: %s\n", first, first + count - 1, crew);
}

static void add_host(struct text *out, const char *host, int first, int count)
{
    text_printf(out, "%s%s (%d)", first ? ", " : "", host, count);
}

/* Collective. Calls `add` on rank 0 for each stretch of ranks that gave the same string. */
static void gather_alike(const struct cohort *cohort, const char *string, struct text *out,
                         void (*add)(struct text *out, const char *string, int first, int count))
{
    struct text mine = {0}, all = {0};
    text_add(&mine, string, strlen(string) + 1);
    cohort_gather_text(cohort, &mine, &all);
    const char *next = all.chars;
    for (int first = 0, count; cohort->rank == 0 && first < cohort->size; first += count) {
        const char *shared = next;
        for (count = 0; first + count < cohort->size && strcmp(next, shared) == 0; count++)
            next += strlen(next) + 1;
        add(out, shared, first, count);
    }
    text_free(&mine);
    text_free(&all);
}

void roster_gather(struct roster *roster, const struct cohort *cohort, const struct crew *crew)
{
    char host[256] = {0};
    struct text described = {0};
    gethostname(host, sizeof host - 1);
    crew_describe(crew, &described);
    gather_alike(cohort, text_string(&described), &roster->crews, add_crew);
    gather_alike(cohort, host, &roster->hosts, add_host);
    text_free(&described);
}

void roster_free(struct roster *roster)
{
    text_free(&roster->crews);
    text_free(&roster->hosts);
}
