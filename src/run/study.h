/* A study is a spec, checked and resolved: everything that results depend on. It is read-only once loaded, but for a
 * search's proposals, a command's files, and the states that its runs leave. */
#ifndef RUN_STUDY_H
#define RUN_STUDY_H

#include "base/parcel.h"
#include "measure/measure.h"
#include "measure/precision.h"
#include "model/catalogue.h"
#include "model/kind.h"
#include "plan/baselines.h"
#include "run/depends.h"
#include "run/snapshots.h"
#include "search/options.h"

enum { MAX_CONCURRENT = 4096 };

/* What a spec may say about how to run. None of it changes a result, and 0 means that it said nothing. */
struct limits {
    double timeout_s;
    uint64_t concurrent, memory, gpu_memory;
};

struct study {
    struct arena arena;
    const struct catalogue_entry *entry;
    const struct drove_model *model;
    struct text bundle;      /* a user's model, or empty */
    const char *folder;      /* the spec's, as an absolute path */
    bool expects_no_time;    /* and so keeps no series, but a run that gets past tick 0 proves that wrong */
    struct depends *depends; /* in a job, a command's files or a model's shared libraries; or NULL */
    struct checkpoint_folder *checkpoints; /* while a job does its runs; or NULL */
    struct beginnings *beginnings;         /* likewise, if they can share any */
    /* What a user's model has from outside its C file: lines as depends_write() gives them, and a path on each line. */
    struct text build_deps, shared_libraries;
    struct plan plan;
    struct measure measure;
    struct snapshots snapshots;
    struct search_options search;
    struct precision precision;
    struct baselines baselines;
    struct input inputs[MAX_INPUTS];
    struct input *files;  /* the first of a list, with every file of each input that is a factor */
    uint64_t data_length; /* the numbers in those that are data */
    int shared_data;      /* a descriptor, as run/shared_data.h says, or 0 */
    double *mapped_data;  /* in a subprocess that has been given one */
    struct limits limits;
    struct text resolved; /* a spec that spells out every default; equal values mean equal results */
    struct text warnings; /* a line each */
};

/* Bytes that the largest run holds while it goes. */
uint64_t study_run_memory(const struct study *study);

/* A world of the study's model. It reads `inputs`, which is filled here and must outlive it. Call inputs_choose() on
 * that before each start. */
struct world *study_create_world(const struct study *study, struct input inputs[MAX_INPUTS]);

/* Describe a lack of that memory. */
int study_out_of_memory(const struct study *study, struct error *err);

/* All that another process needs to load the same study, as a parcel of these, and then a name and a text for each
 * input file. */
enum { SERIALIZED_SPEC, SERIALIZED_FOLDER, SERIALIZED_BUNDLE, SERIALIZED_PARTS };
void study_serialize(const struct study *study, struct text *serialized);

void study_destroy(struct study *study);

#endif
