/* One file of an input, from the node that names it: a path, or a table that has one under the key file. */
#ifndef IO_SPEC_INPUT_FILE_H
#define IO_SPEC_INPUT_FILE_H

#include "io/spec/spec.h"

struct input_file {
    int index; /* of the input */
    const struct node *node;
    const char *name;            /* its key in the resolved spec */
    const char *label;           /* that the resolved spec must give it, or NULL */
    const struct input *members; /* for an edge list: the file of its nodes, or NULL */
};

struct input_use input_use_of(const struct drove_model *model, int index);

/* Its numbers are the study's, but for those of data, which the caller frees unless it then calls input_file_keep(). */
int input_file_read(const struct spec_source *source, const struct input_file *file, struct study *study,
                    struct input *input, struct error *err);

/* Add one to the study's files. It must last as long as the study. */
void input_file_keep(struct study *study, struct input *input);

/* Which file of an input each config has. `files` has one for each level of the input's column, or else one, or none.
 */
struct input_files {
    struct input_file *files;
    int count;
    int column; /* or -1, if the input is no factor */
};

/* List them, and complete the input's factors and column. */
int input_files_list(const struct node *root, int index, struct study *study, struct input_files *list,
                     struct error *err);

/* Whether some config has both of these files. */
bool input_files_meet(const struct plan *plan, const struct input_files *a, int a_level, const struct input_files *b,
                      int b_level);

#endif
