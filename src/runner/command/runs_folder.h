/* FILE.h5.runs, the folder beside a results file where commands' runs leave files. Each has CONFIG/REPLICATE there. */
#ifndef RUNNER_COMMAND_RUNS_FOLDER_H
#define RUNNER_COMMAND_RUNS_FOLDER_H

#include "base/alloc.h"
#include "base/error.h"
#include "base/text.h"

#include <stdbool.h>
#include <stdint.h>

#define RUNS_FOLDER_ENDING ".runs"

/* What a failed run's folder has beside the program's own files. */
#define KEPT_OUTPUT "drove-stdout.txt"
#define KEPT_ERRORS "drove-stderr.txt"
#define KEPT_CAUSE "drove-failure.txt"
#define KEPT_SCRIPT "drove-repeat.sh"

/* Beside the configs' folders: the adapter with which a worker's runs are repeated. */
#define KEPT_ADAPTER "adapter"

/* In each job, failed runs after this many get no folder, but an entry in their node's log. */
enum { MOST_FAILED_FOLDERS = 100 };
#define SHARED_LOG_PREFIX "failures-"
#define FAILURE_COUNT ".failures"

/* The absolute path of a results file's folder, which need not exist. */
const char *runs_folder_of(const char *results, struct arena *arena);

const char *runs_folder_of_run(const char *folder, uint64_t run, uint64_t replicates, struct arena *arena);

/* In a study that keeps files, each run with values has a folder, even if it kept none. So one without has lost them.
 */
bool runs_folder_has_run(const char *folder, uint64_t run, uint64_t replicates);

/* Remove a run's folder if it has one. */
void runs_folder_forget_run(const char *run_folder);

/* For one process of a job, before any run. Unless the job resumes, what is there belongs to another study: that is
 * removed if the job may overwrite, and otherwise renamed, with a warning. */
int runs_folder_prepare(const char *folder, bool resumes, bool overwrites, struct text *warnings, struct error *err);

/* Add the runs and logs of another such folder, which is left as it is. */
int runs_folder_join(const char *folder, const char *other, struct error *err);

/* Give a run in the folder `to` the files of one in `from`, if that has any. */
int runs_folder_copy_run(const char *from, uint64_t from_run, uint64_t from_replicates, const char *to, uint64_t to_run,
                         uint64_t to_replicates, struct error *err);

/* A draft is such a folder, made beside the draft of a results file. If there is one, put its runs in place of the
 * folder's and remove it. This may be done again after a kill. */
int runs_folder_publish(const char *draft, const char *folder, struct error *err);
void runs_folder_drop_draft(const char *draft);

#endif
