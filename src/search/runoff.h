/* Once every config of a space has been tried, a search that re-evaluates spends its budget on telling the best apart.
 */
#ifndef SEARCH_RUNOFF_H
#define SEARCH_RUNOFF_H

#include "search/history.h"

enum { MAX_CONTENDERS = 64 };

struct runoff {
    uint64_t contenders[MAX_CONTENDERS]; /* first evaluations, as they were ranked when it began */
    size_t count;
};

/* Choose one to evaluate again. There is none if the best is clear, or if results must come in first. */
bool runoff_choose(const struct runoff *runoff, const struct history *history, uint64_t *first);

#endif
