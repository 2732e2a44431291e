/* What a results file keeps of a search. Only rank 0 writes it, and nothing here flushes. */
#ifndef IO_RESULTS_SEARCH_H
#define IO_RESULTS_SEARCH_H

#include "io/results/layout.h"
#include "io/results/results.h"
#include "search/search.h"

#define SEARCH_GROUP "search/"
#define SEARCH_ALGORITHM "search/algorithm"
#define SEARCH_OBJECTIVE_COLUMN "search/objective_column"
#define SEARCH_GOAL "search/goal"
#define SEARCH_AGGREGATE "search/aggregate"
#define SEARCH_X_COLUMN "search/x_column"
#define SEARCH_Y_COLUMN "search/y_column"
#define SEARCH_FACTOR "search/factor"
#define SEARCH_EVALUATIONS "search/evaluations"
#define SEARCH_ENDING "search/ending"
#define SEARCH_BEST "search/best"
#define SEARCH_BEST_OBJECTIVE "search/best_objective"
#define SEARCH_BEST_LOW "search/best_objective_ci95_low"
#define SEARCH_BEST_HIGH "search/best_objective_ci95_high"
#define SEARCH_VALIDATED "search/validated"
#define SEARCH_ORIGIN "search/origin"
#define SEARCH_REPLICATE_OFFSET "search/replicate_offset"
#define SEARCH_BEST_REPLICATES "search/best_replicates"

void search_lay_out(struct layout *layout);

/* Some configs' values and origins. The flush that opens a commit makes them durable before any of their runs is done.
 */
int search_write_candidates(struct results *results, const struct layout *layout, const struct search *search,
                            struct range configs, struct error *err);
int search_write_objectives(struct results *results, const struct search *search, struct range configs,
                            struct error *err);

/* The ranking and the method's tables, as things stand. They are derived, and a resumed job writes them afresh. */
int search_write_tables(struct results *results, const struct search *search, struct error *err);

/* How many of a file's first configs a larger one can take over: all, but for the validation of a search, which is of
 * another best config once the search has gone further. */
uint64_t search_lasting_configs(const struct results *results);

/* The proposal for a config, as the file has it. */
int search_read_entry(struct results *results, const struct plan *plan, uint64_t config, struct proposals_entry *entry,
                      struct error *err);

/* The same as the search has it. */
void search_fill_entry(const struct search *search, const struct plan *plan, uint64_t config,
                       struct proposals_entry *entry);

/* Tell the search its awaited batch, whose runs are all in the file. */
int search_tell_from(struct results *results, struct search *search, struct range runs, struct error *err);

#endif
