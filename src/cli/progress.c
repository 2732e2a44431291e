#include "cli/progress.h"

#include "base/number.h"
#include "base/terminal.h"

#include <limits.h>
#include <math.h>
#include <sys/ioctl.h>

#define REDRAW_S 0.2

/* A log gets a line each time the job's age has grown by half, within these bounds. */
#define SHORTEST_GAP_S 10
#define LONGEST_GAP_S 600

static void schedule(struct progress *progress, double now)
{
    double gap_s = fmin(fmax((now - progress->began) / 2, SHORTEST_GAP_S), LONGEST_GAP_S);
    progress->next_at = now + (progress->is_terminal ? REDRAW_S : gap_s);
}

void progress_begin(struct progress *progress, double now)
{
    progress->began = now;
    schedule(progress, now);
}

uint64_t progress_done(const struct progress *progress)
{
    return smaller(progress->done_before + progress->latest.done + progress->latest.spared, progress->runs);
}

static void describe(const struct progress *progress, double now, struct text *line)
{
    const struct job_progress *latest = &progress->latest;
    uint64_t all_done = progress_done(progress);
    double rate = (double)latest->done / (now - progress->began);
    text_printf(line, "%s/%s runs (%.0f%%)", number_as_count(all_done).text, number_as_count(progress->runs).text,
                floor(100 * (double)all_done / (double)progress->runs));
    if (latest->done)
        text_printf(line, ", %s runs/s", number_as_rate(rate).text);
    if (latest->done && all_done < progress->runs)
        text_printf(line, ", %s%s left", progress->may_end_early ? "at most " : "",
                    number_as_time((double)(progress->runs - all_done) / rate).text);
    text_printf(line, ", %s failed", number_as_count(progress->not_ok_before + latest->not_ok).text);
    if (!progress->watched)
        return;
    text_puts(line, latest->watched.count ? ", " : ", no ");
    terminal_escape(line, progress->watched);
    if (latest->watched.count)
        text_printf(line, " %.6g (lately %.6g)", latest->watched.value, latest->watched_lately.value);
    else
        text_puts(line, " yet");
}

/* A line that wrapped could not be drawn over. */
static int terminal_columns(FILE *out)
{
    struct winsize size;
    return ioctl(fileno(out), TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : INT_MAX;
}

static void print_line(struct progress *progress, bool is_redrawn, double now)
{
    struct text line = {0};
    describe(progress, now, &line);
    if (is_redrawn) {
        int length = (int)smaller(line.length, (uint64_t)terminal_columns(progress->out) - 1);
        fprintf(progress->out, "\r%-*.*s", progress->drawn, length, line.chars);
        progress->drawn = length;
    } else {
        fprintf(progress->out, "[%s] %s\n", number_as_time(now - progress->began).text, line.chars);
    }
    fflush(progress->out);
    text_free(&line);
}

void progress_update(struct progress *progress, const struct job_progress *latest, double now)
{
    progress->latest = *latest;
    if (!progress->out || now < progress->next_at)
        return;
    schedule(progress, now);
    print_line(progress, progress->is_terminal, now);
}

void progress_end(struct progress *progress, double now)
{
    if (progress->drawn)
        fprintf(progress->out, "\r%*s\r", progress->drawn, "");
    progress->drawn = 0;
    if (progress->out && progress->watched && progress->latest.windows)
        print_line(progress, false, now);
}
