/* What a search is told of its runs, and what the ranks are told of its configs. */
#include "io/results/search.h"

#include <math.h>
#include <stdlib.h>

/* The last sample of a reducer's stat, or NULL if the file lacks it. */
static struct array *find_final(const struct results *results, const struct reducer *reducer)
{
    struct text name = {0};
    text_printf(&name, "%.*s:final", (int)strcspn(reducer->name, ":"), reducer->name);
    struct array *final = results_find(results, name.chars);
    text_free(&name);
    return final;
}

/* A stat that ends undefined may have diverged, and what came before that must not win. Other stats do not matter. */
static int read_output(struct results *results, const struct reducer *reducer, struct range runs, double *values,
                       struct error *err)
{
    struct array *array, *final = find_final(results, reducer);
    int rc = results_require(results, reducer->name, &array, err);
    for (uint64_t run = runs.first; run < runs.first + runs.count && rc == 0; run++) {
        uint64_t status = array_at(results->status, run).bits;
        bool has_diverged = status == STATUS_NON_FINITE && final && !isfinite(array_real_at(final, run));
        values[run - runs.first] = status_has_values(status) && !has_diverged ? array_real_at(array, run) : NAN;
    }
    return rc;
}

int search_tell_from(struct results *results, struct search *search, struct range runs, struct error *err)
{
    const struct search_options *options = search->history.options;
    double *outputs[OUTPUTS] = {0};
    int rc = 0;
    for (enum output output = 0; output < OUTPUTS && rc == 0; output++) {
        if (!options->outputs[output].reducer)
            continue;
        outputs[output] = alloc_zeroed(runs.count, sizeof(double));
        rc = read_output(results, options->outputs[output].reducer, runs, outputs[output], err);
    }
    if (rc == 0 && (rc = results_check(results, err)) == 0)
        search_tell(search, (const double *const *)outputs);
    for (enum output output = 0; output < OUTPUTS; output++)
        free(outputs[output]);
    return rc;
}

void search_fill_entry(const struct search *search, const struct plan *plan, uint64_t config,
                       struct proposals_entry *entry)
{
    const struct candidate *candidate = search_candidate(search, config);
    *entry = (struct proposals_entry){config, candidate->replicate_offset};
    memcpy(entry->values, candidate->values, plan->proposals.entry_bytes - sizeof *entry);
}
