#include "cli/progress.h"

#include "base/number.h"
#include "base/text.h"

#include <math.h>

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

void progress_update(struct progress *progress, uint64_t done, uint64_t not_ok, double now)
{
    if (!progress->out || now < progress->next_at)
        return;
    schedule(progress, now);
    uint64_t all_done = progress->done_before + done;
    double rate = (double)done / (now - progress->began);
    struct text line = {0};
    text_printf(&line, "%s/%s runs (%.0f%%)", number_as_count(all_done).text, number_as_count(progress->runs).text,
                floor(100 * (double)all_done / (double)progress->runs));
    if (done && rate < 100)
        text_printf(&line, ", %.3g runs/s", rate);
    else if (done)
        text_printf(&line, ", %s runs/s", number_as_count((uint64_t)rate).text);
    if (done)
        text_printf(&line, ", %s left", number_as_time((double)(progress->runs - all_done) / rate).text);
    text_printf(&line, ", %s failed", number_as_count(progress->not_ok_before + not_ok).text);
    if (progress->is_terminal) {
        fprintf(progress->out, "\r%-*s", progress->drawn, line.chars);
        progress->drawn = (int)line.length;
    } else {
        fprintf(progress->out, "[%s] %s\n", number_as_time(now - progress->began).text, line.chars);
    }
    fflush(progress->out);
    text_free(&line);
}

void progress_end(struct progress *progress)
{
    if (progress->drawn)
        fprintf(progress->out, "\r%*s\r", progress->drawn, "");
    progress->drawn = 0;
}
