/* Every dataset of a study's results file, in one table that creating, sizing and writing all follow.
 * docs/reference/results-file.md describes the same for readers. */
#ifndef IO_RESULTS_LAYOUT_H
#define IO_RESULTS_LAYOUT_H

#include "io/results/array.h"
#include "plan/shard.h"
#include "run/study.h"

/* A file has the lowest format whose readers would not misread it. Those of format 1 take a vector for a series, and
 * know of no second-order design. */
enum { FORMAT_OF_SCALARS = 1, FORMAT_OF_VECTORS = 2, RESULTS_FORMAT = FORMAT_OF_VECTORS };
enum { MAX_NOTES = 1000 };

/* Attributes. */
#define FORMAT_ATTRIBUTE "drove_format"
#define FEATURED_ATTRIBUTE "featured"
#define FILLED_ATTRIBUTE "pending_series_are_nan"

/* Datasets that the program looks for by name. */
#define SUMMARY_GROUP "summary/"
#define SUMMARY_REACHED "reached" /* the last part of a first-passage time */
#define SUMMARY_DONE "summary/done"
#define OBSERVED_GROUP "observed/"
#define OBSERVED_TICK "observed/tick"
#define NOTE_COUNT "execution/note_count"
#define NOTE_RUN "execution/note_run"
#define NOTE_STATUS "execution/note_status"
#define NOTE_TEXT "execution/note_text"
#define SHARD_INDEX "execution/shard_index"
#define SHARD_COUNT "execution/shard_count"
#define SHARD_GRAIN "execution/shard_grain"
#define JOB_COUNT "provenance/job_count"
#define RESOLVED_SPEC "provenance/spec"
#define MODEL_SOURCE "provenance/model_source"

/* What is recorded of each job that wrote to the file. */
enum job_fact { JOB_VERSION, JOB_STARTED, JOB_COMMAND, JOB_HOSTS, JOB_DEVICES, JOB_FACTS };

struct job_fact_field {
    const char *name, *path;
    uint64_t width;
};

extern const struct job_fact_field job_facts[JOB_FACTS];

/* What a dataset holds when the file is created. */
enum content {
    CONTENT_BLANK,    /* NaN, or zeros */
    CONTENT_UNFILLED, /* reserved space only */
    CONTENT_WIDTH,    /* nothing: an axis that only gives text its length */
    CONTENT_INDEX,    /* an axis: 0, 1, 2, ... */
    CONTENT_TICKS,    /* an axis */
    CONTENT_COLUMN,   /* a value of each config, or its block for column -1 */
    CONTENT_NUMBER,
    CONTENT_VALUES, /* a double for each cell */
    CONTENT_TEXT,
    CONTENT_NAMES /* an axis */
};

struct field {
    const char *path, *about, *labels, *text;
    enum cell_type type;
    enum content content;
    int column;
    size_t outcome_offset; /* where an outcome holds this run's cells; 0 for what ranks do not write */
    const struct snapshot_dataset *snapshot; /* or where its snapshots do */
    int axes;
    const struct field *scales[MAX_AXES]; /* an axis is its own */
    uint64_t length;                      /* of an axis */
    uint64_t number;
    const double *values;
    const char *const *names;
    const struct drove_named_axis *vector_axis; /* one more after the scales that are given, or NULL */
    bool has_coordinates, is_by_run;
    bool starts_as_zeros; /* if nothing is written in it */
    bool is_sparse;       /* in a shard's file: only the shard's own runs take room */
    int index;
    struct field *next;
};

struct layout {
    struct arena arena;
    const struct study *study;
    struct shard shard;
    struct field *first, *last;
    int count;
    bool series_filled, needs_format_2;
    double bytes;
};

/* Fails if two of the model's names, or one and a fixed name, clash. Free the layout either way.
 * `ranks` sizes only the ledger. */
int layout_build(struct layout *layout, const struct study *study, struct shard shard, int ranks, struct error *err);
void layout_free(struct layout *layout);

/* The length of a path's group with its slash, or 0. Any later slash is part of a name, and is stored as STORED_SLASH,
 * which no name has. */
size_t layout_group_length(const char *path);
#define STORED_SLASH '|'

/* For the parts of layout_build() that have files of their own. A group is made for the first field in it. */
#define AXES(...) .scales = {__VA_ARGS__}
const struct field *layout_add(struct layout *layout, struct field described);
const struct field *layout_add_axis(struct layout *layout, const char *path, enum content content, uint64_t length);
void layout_add_number(struct layout *layout, const char *path, const char *about, uint64_t number);
void layout_add_string(struct layout *layout, const char *path, const char *about, const char *text);
/* The name and the vector axis of the dataset that starts with this reducer. */
struct field layout_reducer(const struct layout *layout, const struct reducer *reducer);
/* The config axis of a group, and the values that label it. */
const struct field *layout_add_configs(struct layout *layout, const char *group);
/* An axis of names, and one of a block's factors. */
const struct field *layout_add_names(struct layout *layout, const char *path, const char *const *names, uint64_t count);
const struct field *layout_add_factors(struct layout *layout, const char *path, const struct block *block);
const char *layout_labels(struct layout *layout, const char *const *names, int count);

#endif
