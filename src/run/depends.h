/* The files that a command's results depend on, by their hashes. They are compared when a job resumes, and after each
 * run. What $DROVE_CFLAGS adds to a user's model is listed in the same way. */
#ifndef RUN_DEPENDS_H
#define RUN_DEPENDS_H

#include "base/alloc.h"
#include "base/names.h"
#include "base/text.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

enum { MAX_DEPENDS = 10000 };

/* What a name begins with if it is relative to the spec. Otherwise it is absolute, or a program's on the PATH. */
#define IN_SPEC_DIR "{spec_dir}/"

/* No run may change code. Data turn out to be output if runs keep writing them. Output is not compared. */
enum file_role { ROLE_CODE, ROLE_DATA, ROLE_OUTPUT, FILE_ROLES };

struct dependency {
    const char *name, *path; /* the second is found when it is first needed */
    enum file_role role;
    uint64_t hash;
    uint64_t stamp;    /* of its size and times when it had that hash, or 0 */
    double doubted_at; /* when data were seen to have changed, with the stamp of then; or 0 */
};

struct depends {
    struct arena arena;
    const char *folder;     /* the spec's */
    struct names unchecked; /* patterns of files that count as output whatever they are */
    struct dependency *items;
    int count;
    int outputs_found;  /* by depends_check() */
    bool are_libraries; /* of a user's model, and not a command's files */
    pthread_mutex_t lock;
};

struct depends *depends_create(const char *folder);
void depends_destroy(struct depends *depends);

/* The path that a name stands for. It lasts as long as the list. */
const char *depends_path(struct depends *depends, const char *name);

/* A name as people know it. */
const char *depends_shown_name(const char *name);

/* NULL if there is none. */
struct dependency *depends_find(const struct depends *depends, const char *name);

/* Add a file that is not listed yet, and hash it unless it is output. Fails if the list is full. */
int depends_add(struct depends *depends, const char *name, enum file_role role, struct error *err);

/* 0 for what cannot be read. */
uint64_t depends_hash_file(const char *path);

/* Add code that is known by its hash alone, unless that is listed. Its name is only for messages. */
void depends_add_hashed(struct depends *depends, const char *name, uint64_t hash);

/* Whether two such lists differ, and if so how. `change` starts empty. */
bool depends_describe_change(const struct depends *before, const struct depends *after, struct text *change);

/* Whether a file is there, with its hash. */
bool depends_holds(struct depends *depends, struct dependency *item);

/* Carry on from what an earlier job recorded. Returns the name of a file that has changed since, or NULL. Data may
 * differ if that job left no run with values. */
const char *depends_resume(struct depends *depends, struct depends *kept, bool has_values);

/* The name of a file that two shards had different versions of, or NULL. */
const char *depends_first_difference(const struct depends *a, const struct depends *b);

/* A line for each file: its hash, role and name. Stamps spare another rank the hashing. Safe beside depends_check().
 * Returns outputs_found. */
int depends_write(struct depends *depends, bool with_stamps, struct text *out);
int depends_outputs_found(struct depends *depends);
/* Add such lines, and pass over any other. */
void depends_read(struct depends *depends, const char *text);

/* Call after each run, from any thread. Fails if a file has been edited. Sets `*must_repeat` if data have changed and
 * it is not yet known who changed them: a run that writes a file writes it again, and an edit stays as it is. */
int depends_check(struct depends *depends, double run_began, bool *must_repeat, struct error *err);

#endif
