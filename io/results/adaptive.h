/* What a results file keeps of adaptive replicates. */
#ifndef IO_RESULTS_ADAPTIVE_H
#define IO_RESULTS_ADAPTIVE_H

#include "io/results/layout.h"
#include "io/results/results.h"

#define ADAPTIVE_SETTLED "execution/replicates_settled"

void adaptive_lay_out(struct layout *layout);

/* Whether no run is left that has been done and is still to become not_needed. Always so in other studies. */
bool adaptive_is_settled(const struct results *results);

/* Of a file with a summary. */
struct adaptive_account {
    const char *column; /* or NULL if the study is not adaptive */
    struct precision precision;
    uint64_t configs_met, first_unmet;
    uint64_t fewest, most; /* replicates that a config has */
};

int adaptive_read_account(struct results *results, struct adaptive_account *account, struct error *err);

#endif
