#include "tests/unit/quest.h"

#include <stdlib.h>

struct search *quest_run(const struct study *study, quest_function *function)
{
    struct search *search = search_create(&study->search);
    uint64_t replicates = study->plan.replicates;
    for (struct range batch; (batch = search_awaited(search)).count;) {
        uint64_t runs = batch.count * replicates;
        double *table = alloc_zeroed(OUTPUTS * runs, sizeof *table);
        for (uint64_t run = 0; run < runs; run++) {
            uint64_t config = batch.first + run / replicates;
            const struct candidate *candidate = &search->history.candidates[config];
            double outputs[OUTPUTS] = {0};
            function(candidate->values, search->history.factors,
                     plan_seed(&study->plan, config, candidate->replicate_offset + run % replicates), outputs);
            for (size_t output = 0; output < OUTPUTS; output++)
                table[output * runs + run] = outputs[output];
        }
        search_tell(search, (const double *const[]){table, table + runs, table + 2 * runs});
        free(table);
    }
    return search;
}
