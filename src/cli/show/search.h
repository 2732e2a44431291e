/* The parts of a search's answer in `drove show`. */
#ifndef CLI_SHOW_SEARCH_H
#define CLI_SHOW_SEARCH_H

#include "base/number.h"
#include "cli/show/show.h"

struct digits show_rounded(double value);
uint64_t show_answer_rows(const struct view *view);
/* A config's number, and then its factors. */
void show_add_factor_headings(struct table *table, const struct answer *answer);
void show_add_factor_cells(struct table *table, const struct answer *answer, uint64_t config);
void show_add_factor_values(struct json *json, const struct answer *answer, uint64_t config);

void show_front_as_text(const struct view *view);
/* How the best config fares, or else the nearest. */
void show_requirements_as_text(const struct answer *answer);
void show_unmet_requirements_as_text(const struct answer *answer);
/* The front and the requirements, if there are any. */
void show_criteria_as_json(struct json *json, const struct answer *answer);

#endif
