/* From a spec to a study, and back. docs/reference/spec.md lists the keys. */
#ifndef IO_SPEC_SPEC_H
#define IO_SPEC_SPEC_H

#include "base/tree.h"
#include "io/inputs/dataset_request.h"
#include "run/study.h"

struct kept_input {
    const char *name, *text;
    const char *path; /* of a file to read in place of a text, or NULL */
    struct place place;
};

struct spec_source {
    const struct node *root;
    const char *path; /* of the spec file, which other paths are relative to; NULL for options */
    const char *out;  /* a file that is about to be written and so may not be read, or NULL */
    enum isa isa;
    unsigned other_isas; /* a bit for each that a user's model must also be compiled for */
    /* If set, the inputs are taken from this list, which ends in a blank, and no other file is opened. The study then
     * has its folder already, and its bundle if the model is a user's. */
    const struct kept_input *kept_inputs;
    dataset_reader *read_dataset; /* or NULL, if only text can be read */
    /* Whether a worker may be started to describe itself, the most seconds for its trial run or 0, and the spec of the
     * file that is being resumed or NULL. */
    bool starts_worker;
    double timeout_s;
    const struct node *resumed;
};

/* Fill a zeroed study, which the tree must outlive. Destroy the study whether or not this fails. */
int spec_read(const struct spec_source *source, struct study *study, struct error *err);

/* The path of a file that `node` names, or of the spec itself if that is NULL. */
int spec_locate(const struct spec_source *source, const struct node *node, struct arena *arena, const char **path,
                struct error *err);

/* Read that file too. */
int spec_read_file(const struct spec_source *source, const struct node *node, struct arena *arena, const char **path,
                   char **text, struct error *err);

/* The CSV that `table` has under exactly one of the keys file and table_text, and where its first line is. `what` names
 * the table in errors. */
int spec_read_table_text(const struct spec_source *source, const struct node *table, const char *what,
                         struct arena *arena, char **text, struct place *start, struct error *err);

/* Fill the measure's list of stats from the model's. */
void spec_list_stats(struct study *study);

/* Those of that list that a name stands for: a stat, a whole vector, or one element such as Infected[65+]. Where a
 * model has NAME.magnitude, the bare NAME means that. */
struct stat_range {
    int first, count;
    bool is_vector;
};
int spec_find_stats(struct study *study, const char *name, struct place place, struct stat_range *found,
                    struct error *err);
/* The same, but a whole vector is refused. */
int spec_find_stat(struct study *study, const char *name, struct place place, int *stat, struct error *err);

/* Whether a results file has a use of its own for this name. */
bool spec_name_is_taken(const char *name, const struct node *root);

/* A parameter of the model, or a variable that formulas use. */
int spec_find_param(const struct plan *plan, const char *name, struct place place, int *column, struct error *err);

int spec_find_input(const struct study *study, const char *name, struct place place, int *index, struct error *err);

/* The parts of spec_read() that have files of their own. */
int spec_read_length(const struct node *root, struct study *study, struct error *err);
/* After the actions, and then once the blocks have been read. */
int spec_read_formulas(const struct node *root, struct study *study, struct error *err);
int spec_check_formulas(const struct node *root, const struct plan *plan, struct error *err);
void spec_write_formulas(const struct plan *plan, struct text *out);
int spec_read_actions(const struct node *actions, struct study *study, struct error *err);
void spec_write_actions(const struct study *study, struct text *out);
/* Once the blocks have been read. */
int spec_read_inputs(const struct spec_source *source, struct study *study, struct error *err);
int spec_read_measure(const struct node *root, struct study *study, struct error *err);
/* Once observed data have had their say on the stop, and every reducer is known. */
void spec_warn_of_early_stops(struct study *study);
/* Once the plan is finished. */
int spec_read_snapshots(const struct node *root, struct study *study, struct error *err);
int spec_read_comparison(const struct node *root, struct study *study, struct error *err);
int spec_read_observed(const struct spec_source *source, struct study *study, struct error *err);
void spec_write_observed(const struct study *study, struct text *out);
int spec_read_blocks(const struct spec_source *source, struct study *study, struct error *err);
int spec_read_factors(const struct node *factors, struct block *block, struct study *study, struct error *err);
int spec_read_search(const struct node *root, struct study *study, struct error *err);
int spec_read_adaptive(const struct node *root, struct study *study, struct error *err);
/* The kind's check of the finished plan, for each combination of input files. */
int spec_check_model(struct study *study, struct error *err);
/* The reducer that a table's `column` names. It is added to the study's if it is not among them. */
int spec_read_column(const struct node *table, struct study *study, const struct reducer **reducer, struct error *err);

void spec_write_seed(const char *key, uint64_t seed, struct text *out);
void spec_write_factors(const struct plan *plan, const char *key, const struct block *block, struct text *out);
/* `objectives` and `require`, which follow the method and the objective. */
int spec_read_criteria(const struct node *search, struct study *study, struct error *err);
void spec_write_criteria(const struct search_options *options, struct text *out);
void spec_write_search(const struct study *study, struct text *out);
void spec_write_comparison(const struct study *study, struct text *out);
void spec_write_adaptive(const struct precision *precision, struct text *out);
void spec_write_resolved(const struct study *study, struct text *out);

#endif
