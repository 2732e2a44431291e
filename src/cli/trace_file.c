#include "cli/trace_file.h"

#include "base/number.h"
#include "base/terminal.h"
#include "cli/side_file.h"
#include "trace/chrome.h"

/* Rank 0 takes about this much text at a time from all the ranks together. */
enum { ROUND_BYTES = 1 << 20, LEAST_PIECE_BYTES = 1 << 12 };

/* Returns how many events were dropped, on all ranks. `file` is rank 0's alone. */
static uint64_t write_events(const struct cohort *cohort, double origin, FILE *file)
{
    struct chrome_reader reader = chrome_reader_for(cohort ? cohort->rank : 0, origin);
    size_t length = larger(ROUND_BYTES / (cohort ? (size_t)cohort->size : 1), LEAST_PIECE_BYTES);
    struct text piece = {0}, all = {0}, *written = cohort ? &all : &piece;
    do {
        text_clear(&piece);
        chrome_read(&reader, &piece, length);
        if (cohort)
            cohort_gather_text(cohort, &piece, &all);
        if (file)
            fwrite(text_string(written), 1, written->length, file);
    } while (cohort ? cohort_sum(reader.thread != NULL) : reader.thread != NULL);
    text_free(&piece);
    text_free(&all);
    return cohort ? cohort_sum(reader.dropped) : reader.dropped;
}

int trace_file_write(const struct cohort *cohort, const struct option_given *option, double began, struct error *err)
{
    FILE *file = NULL;
    int rc = cohort && cohort->rank ? 0 : side_file_open(option, CHROME_OPENING, &file, err);
    double offset = clock_offset_to_calendar(), origin = began + offset;
    if (cohort)
        cohort_broadcast(&origin, sizeof origin);
    if (file)
        fputs(CHROME_OPENING, file);
    uint64_t dropped = write_events(cohort, origin - offset, file);
    trace_end();
    if (file) {
        fputs(CHROME_CLOSING, file);
        rc = side_file_close(option, file, err);
        if (dropped)
            terminal_printf(stderr, "drove: warning: %s lacks the last %s events, as a thread keeps only %s\n",
                            option->value, number_as_count(dropped).text, number_as_count(TRACE_MAX_EVENTS).text);
    }
    return cohort ? cohort_agree(cohort, rc, err) : rc;
}
