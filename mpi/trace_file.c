#include "mpi/trace_file.h"

#include "base/number.h"
#include "trace/chrome.h"

/* Rank 0 takes about this much text at a time from all the ranks together. */
enum { ROUND_BYTES = 1 << 20, LEAST_PIECE_BYTES = 1 << 12 };

/* Returns how many events were dropped, on all ranks. `file` is rank 0's alone. */
static uint64_t write_events(const struct comm *comm, double origin, FILE *file)
{
    struct chrome_reader reader = chrome_reader_for(comm ? comm->rank : 0, origin);
    size_t length = larger(ROUND_BYTES / (comm ? (size_t)comm->size : 1), LEAST_PIECE_BYTES);
    struct text piece = {0}, all = {0}, *written = comm ? &all : &piece;
    do {
        text_clear(&piece);
        chrome_read(&reader, &piece, length);
        if (comm)
            comm_gather_text(comm, &piece, &all);
        if (file)
            fwrite(text_string(written), 1, written->length, file);
    } while (comm ? comm_sum(reader.thread != NULL) : reader.thread != NULL);
    text_free(&piece);
    text_free(&all);
    return comm ? comm_sum(reader.dropped) : reader.dropped;
}

int trace_file_write(const struct comm *comm, const struct side_file *trace, double began, struct text *warnings,
                     struct error *err)
{
    FILE *file = NULL;
    int rc = comm && comm->rank ? 0 : side_file_open(trace, &file, err);
    double offset = clock_offset_to_calendar(), origin = began + offset;
    if (comm)
        comm_broadcast(&origin, sizeof origin);
    if (file)
        fputs(CHROME_OPENING, file);
    uint64_t dropped = write_events(comm, origin - offset, file);
    trace_end();
    if (file) {
        fputs(CHROME_CLOSING, file);
        rc = side_file_close(trace, file, err);
        if (dropped)
            text_printf(warnings, "%s lacks the last %s events, as a thread keeps only %s\n", trace->path,
                        number_as_count(dropped).text, number_as_count(TRACE_MAX_EVENTS).text);
    }
    return comm ? comm_agree(comm, rc, err) : rc;
}
