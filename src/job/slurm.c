#include "job/slurm.h"

#include "base/number.h"
#include "base/process.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* For the last commit and the summary: this share of the time left, within these bounds. */
#define MARGIN_SHARE 0.02
enum { LEAST_MARGIN_S = 20, MAX_MARGIN_S = 300 };

enum { SQUEUE_PATIENCE_MS = 15000 };

/* A busy controller may never answer. */
static void ask_squeue(const char *job, char *answer, size_t size)
{
    int ends[2], sink = open("/dev/null", O_WRONLY | O_CLOEXEC);
    pid_t child;
    if (pipe2(ends, O_CLOEXEC) == 0) {
        const char *words[] = {"squeue", "-h", "-j", job, "-o", "%A %L", NULL};
        int cause = process_start(&(struct process_options){.words = words, .descriptors = {0, ends[1], sink}}, &child);
        close(ends[1]);
        size_t length = 0;
        for (ssize_t got = 1;
             !cause && got > 0 && poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, SQUEUE_PATIENCE_MS) > 0;)
            length += (got = read(ends[0], answer + length, size - 1 - length)) > 0 ? (size_t)got : 0;
        if (!cause) {
            kill(child, SIGKILL);
            process_wait(child);
        }
        close(ends[0]);
    }
    if (sink >= 0)
        close(sink);
}

/* The id of an array's last task is also the array's, and then squeue lists every task. */
static bool time_left_from_squeue(const char *job, double *left_s)
{
    enum { MAX_BYTES = 1 << 20 };
    char *answer = calloc(MAX_BYTES, 1), *rest = answer;
    bool is_known = false;
    if (answer)
        ask_squeue(job, answer, MAX_BYTES);
    for (char *line; !is_known && (line = strsep(&rest, "\n"));) {
        const char *id = strsep(&line, " ");
        *left_s = INFINITY;
        is_known =
            id && line && strcmp(id, job) == 0 && (strcmp(line, "UNLIMITED") == 0 || number_parse_time(line, left_s));
    }
    free(answer);
    return is_known;
}

double slurm_time_to_stop_s(struct text *warnings)
{
    const char *job = getenv("SLURM_JOB_ID"), *end_text = getenv("SLURM_JOB_END_TIME");
    uint64_t end = 0;
    if (!job || !*job)
        return 0;
    double left_s = end_text && number_parse_count(end_text, &end) ? (double)end - (double)time(NULL) : 0;
    /* An end that is past belongs to a limit that has since been raised. */
    if (left_s <= 0 && !time_left_from_squeue(job, &left_s)) {
        text_puts(warnings, "cannot learn this Slurm job's time limit, so only --time-limit can stop ahead of it\n");
        return 0;
    }
    double margin_s = fmin(fmax(MARGIN_SHARE * left_s, LEAST_MARGIN_S), MAX_MARGIN_S);
    return isinf(left_s) ? 0 : fmax(fmax(left_s - margin_s, left_s / 2), 1e-3);
}
