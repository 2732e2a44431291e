/* `drove show`, in its two forms. */
#ifndef CLI_SHOW_SHOW_H
#define CLI_SHOW_SHOW_H

#include "cli/json.h"
#include "cli/table.h"
#include "io/results/overview.h"

struct view {
    struct results *results;
    struct overview overview;
    uint64_t rows;               /* the most configs, notes and ranks to list */
    struct summarised *reducers; /* those to list */
    int reducer_count;
    bool has_more_elements; /* of a vector, than are listed */
    bool rows_are_given, columns_are_given;
    const struct verdicts *verdicts; /* on sensitivity, or NULL */
};

void show_as_text(const struct view *view);
void show_as_json(const struct view *view);

/* In place of those: the spec, or a new folder with it and the files that it names. */
int show_spec(struct results *results, struct error *err);
int show_unpack(struct results *results, const char *folder, struct error *err);

/* Their parts that have a file of their own, and what those share. */
void show_unmet_stops_as_text(const struct view *view);
void show_differences_as_text(const struct view *view);
void show_differences_as_json(const struct view *view, struct json *json);
void show_search_as_text(const struct view *view);
void show_search_as_json(struct json *json, const struct view *view);
void show_write_value(struct array *array, uint64_t index, struct text *out);
/* The mean, to the precision that its interval deserves, and how many runs it rests on if that is not all. */
void show_add_estimate(struct table *table, const struct view *view, const struct summarised *reducer, uint64_t config);
/* The share of runs that have a first-passage time, or 1 for any other reducer. */
double show_share_reached(const struct summarised *reducer, uint64_t config);
/* Its number, and the values that differ between configs. */
void show_add_config_headings(struct table *table, const struct view *view);
void show_add_config(struct table *table, const struct view *view, uint64_t config);
/* Say where the rest are, if only `rows` of `total` were listed. */
void show_print_rest(uint64_t total, uint64_t rows, const char *where);
void show_add_cell(struct json *json, struct array *array, uint64_t index);

/* These do nothing unless the file has sensitivity indices. Gather once the reducers are chosen. */
int show_sensitivity_gather(struct view *view, struct error *err);
void show_sensitivity_as_text(const struct view *view);
void show_sensitivity_as_json(const struct view *view, struct json *json);
struct sensitivity;
void show_interactions_as_text(const struct view *view, const struct sensitivity *sensitivity, const char *reducer,
                               const char *const *factors);
void show_interactions_as_json(struct json *json, const struct sensitivity *sensitivity, const char *reducer,
                               const char *const *factors);

/* The folder of a failed run's logs, or NULL if it has none. */
const char *show_logs_of(const struct results *results, uint64_t run, struct arena *arena);
void show_logs_as_text(const struct view *view);

#endif
