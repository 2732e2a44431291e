#include "io/results/write.h"

#include "base/number.h"
#include "io/results/checksums.h"
#include "io/results/snapshots.h"

#include <stdlib.h>
#include <string.h>

/* Rows are turned into columns through a buffer of about this size. */
enum { STAGE_BYTES = 1 << 20, WRITE_BEHIND_BYTES = 4 << 20 };

/* A gap of up to this much costs less to read and write again than another write would. */
enum { GAP_BYTES = 8 << 10 };

/* The row of a run that is saved is one that no rank writes, so putting its bytes back as they are disturbs nobody. */
static void find_saved_gaps(struct results *results, const struct new_rows *rows)
{
    struct array statuses = *results->status;
    statuses.chunk = NULL; /* of its own, so that they are read afresh. One that cannot be read counts as pending */
    for (size_t at = 1; at < rows->count; at++) {
        uint64_t run = rows->runs[at - 1] + 1, end = rows->runs[at];
        while (run < end && end - run <= GAP_BYTES / sizeof(double) &&
               status_is_of_a_run(array_at(&statuses, run).bits))
            run++;
        rows->follows_saved[at] = run == end;
    }
    free(statuses.chunk);
}

size_t results_stretch(const struct new_rows *rows, size_t first, size_t row_bytes)
{
    const uint64_t *runs = rows->runs, most = STAGE_BYTES / row_bytes, gap = GAP_BYTES / row_bytes + 1;
    size_t end = first + 1;
    while (end < rows->count && rows->follows_saved[end] && runs[end] - runs[first] < most &&
           runs[end] - runs[end - 1] <= gap)
        end++;
    return end - first;
}

static inline void gather(const struct new_rows *rows, struct range stretch, size_t place, size_t bytes, char *stage)
{
    struct outcome *const *outcomes = rows->outcomes + stretch.first;
    const uint64_t *runs = rows->runs + stretch.first, first = runs[0];
    for (size_t at = 0; at < stretch.count; at++)
        memcpy(stage + (runs[at] - first) * bytes, (const char *)outcomes[at] + place, bytes);
}

static int write_column(struct results *results, const struct field *field, const struct new_rows *rows,
                        size_t *written, struct error *err)
{
    struct array *array;
    int rc = results_require(results, field->path, &array, err);
    if (rc)
        return rc;
    uint64_t cells = array->cells / results->runs, reach = rows->runs[rows->count - 1] - rows->runs[0] + 1;
    size_t bytes = cells * cell_size(field->type);
    char *stage = alloc_resize(NULL, smaller(reach, larger(1, STAGE_BYTES / bytes)), bytes);
    for (struct range stretch = {0}; stretch.first < rows->count && rc == 0; stretch.first += stretch.count) {
        stretch.count = results_stretch(rows, stretch.first, bytes);
        uint64_t first = rows->runs[stretch.first], length = rows->runs[stretch.first + stretch.count - 1] - first + 1;
        if (length > stretch.count && (rc = array_read(array, first * cells, length * cells, field->type, stage, err)))
            break;
        /* Most columns have one number for each run, which then takes no call to copy. */
        if (bytes == sizeof(double))
            gather(rows, stretch, field->outcome_offset, sizeof(double), stage);
        else
            gather(rows, stretch, field->outcome_offset, bytes, stage);
        checksums_add_column(results, array, rows, stretch, stage);
        rc = array_write(array, first * cells, length * cells, field->type, stage, err);
        if ((*written += length * bytes) >= WRITE_BEHIND_BYTES) {
            *written = 0;
            results_write_behind(results);
        }
    }
    free(stage);
    return rc;
}

int results_write_rows(struct results *results, const struct layout *layout, struct outcome *const *outcomes,
                       size_t count, struct error *err)
{
    struct new_rows rows = {outcomes, count, alloc_resize(NULL, count, sizeof *rows.runs),
                            alloc_zeroed(count, sizeof *rows.follows_saved), alloc_zeroed(count, sizeof *rows.sums)};
    for (size_t at = 0; at < count; at++)
        rows.runs[at] = outcomes[at]->run;
    find_saved_gaps(results, &rows);
    int rc = 0;
    size_t written = 0;
    for (const struct field *field = layout->first; field && count && rc == 0; field = field->next)
        if (field->outcome_offset)
            rc = write_column(results, field, &rows, &written, err);
    if (rc == 0 && (rc = snapshots_write(results, layout, outcomes, count, err)) == 0)
        rc = checksums_write_runs(results, layout, &rows, err);
    free(rows.runs);
    free(rows.follows_saved);
    free(rows.sums);
    return rc;
}

static int by_first_run(const void *a, const void *b)
{
    uint64_t first = ((const struct status_span *)a)->runs.first, second = ((const struct status_span *)b)->runs.first;
    return (first > second) - (first < second);
}

static uint64_t end_of(const struct status_span *span)
{
    return span->runs.first + span->runs.count;
}

/* Only rank 0 writes statuses, so it can put back unchanged those that lie between. */
static int write_span(struct results *results, const struct status_span *spans, size_t count, struct error *err)
{
    uint64_t first = spans->runs.first, length = end_of(&spans[count - 1]) - first;
    uint8_t *cells = alloc_resize(NULL, length, 1);
    int rc = count > 1 ? array_read(results->status, first, length, CELL_U8, cells, err) : 0;
    for (const struct status_span *span = spans; span < spans + count; span++)
        memset(cells + (span->runs.first - first), (int)span->status, span->runs.count);
    if (rc == 0)
        rc = array_write(results->status, first, length, CELL_U8, cells, err);
    free(cells);
    return rc;
}

int results_write_statuses(struct results *results, struct status_span *spans, size_t count, struct error *err)
{
    int rc = 0;
    qsort(spans, count, sizeof *spans, by_first_run);
    for (size_t first = 0, end; first < count && rc == 0; first = end) {
        for (end = first + 1; end < count && end_of(&spans[end]) - spans[first].runs.first <= STAGE_BYTES &&
                              spans[end].runs.first - end_of(&spans[end - 1]) <= ARRAY_CHUNK;)
            end++;
        rc = write_span(results, spans + first, end - first, err);
    }
    return rc;
}

static int write_text_row(struct array *array, uint64_t row, const char *text, struct error *err)
{
    uint64_t width = array->lengths[1];
    char *cells = alloc_zeroed(width, 1);
    text_fit(cells, width, text);
    int rc = array_write(array, row * width, width, CELL_CHAR, cells, err);
    free(cells);
    return rc;
}

static int write_note(struct results *results, struct array *texts, uint64_t row, const struct run_note *note,
                      struct error *err)
{
    int rc = write_text_row(texts, row, note->note.text, err);
    if (rc)
        return rc;
    if ((rc = results_write_cells(results, NOTE_RUN, row, 1, CELL_U64, &note->run, err)))
        return rc;
    return results_write_cells(results, NOTE_STATUS, row, 1, CELL_U64, &note->status, err);
}

/* The rows of notes that have been made. */
struct note_rows {
    uint64_t made, count, runs[MAX_NOTES];
    uint8_t statuses[MAX_NOTES];
};

static int read_note_rows(struct results *results, struct note_rows *rows, struct error *err)
{
    struct array *runs = NULL, *statuses = NULL;
    int rc = results_read_counter(results, NOTE_COUNT, &rows->made, err);
    if (rc)
        return rc;
    if ((rc = results_require(results, NOTE_RUN, &runs, err)))
        return rc;
    if ((rc = results_require(results, NOTE_STATUS, &statuses, err)))
        return rc;
    rows->count = smaller(smaller(rows->made, runs->cells), MAX_NOTES);
    rc = array_read(runs, 0, rows->count, CELL_U64, rows->runs, err);
    return rc ? rc : array_read(statuses, 0, rows->count, CELL_U8, rows->statuses, err);
}

/* A row whose status is pending has been freed, and is used first. */
int results_write_notes(struct results *results, const struct run_note *notes, size_t count, uint64_t made,
                        struct error *err)
{
    struct array *texts = NULL;
    struct note_rows rows = {0};
    int rc = read_note_rows(results, &rows, err);
    if (rc)
        return rc;
    if ((rc = results_require(results, NOTE_TEXT, &texts, err)))
        return rc;
    made += rows.made;
    for (size_t at = 0, row = 0; rc == 0 && at < count && row < texts->lengths[0]; row++) {
        if (row < rows.count && rows.statuses[row] != STATUS_PENDING)
            continue;
        made -= row < rows.count;
        rc = write_note(results, texts, row, &notes[at++], err);
    }
    return rc ? rc : results_write_cells(results, NOTE_COUNT, 0, 1, CELL_U64, &made, err);
}

int results_find_runs(struct results *results, unsigned statuses, struct ranges *runs, struct error *err)
{
    struct range piece;
    int rc = 0;
    for (uint64_t done = 0; rc == 0 && (piece = shard_range(results->shard, results->runs, done, ARRAY_CHUNK)).count;
         done += piece.count) {
        uint8_t cells[ARRAY_CHUNK];
        rc = array_read(results->status, piece.first, piece.count, CELL_U8, cells, err);
        for (uint64_t at = 0; at < piece.count && rc == 0; at++)
            if (cells[at] < STATUSES && (statuses >> cells[at] & 1U))
                ranges_add(runs, (struct range){piece.first + at, 1});
    }
    return rc;
}

int results_set_status(struct results *results, const struct ranges *runs, enum status status, struct error *err)
{
    size_t count = runs->end - runs->start;
    struct status_span *spans = alloc_zeroed(count + 1, sizeof *spans);
    for (size_t at = 0; at < count; at++)
        spans[at] = (struct status_span){runs->items[runs->start + at], status};
    int rc = results_write_statuses(results, spans, count, err);
    free(spans);
    return rc;
}

int results_forget_runs(struct results *results, const struct ranges *runs, struct error *err)
{
    struct note_rows rows = {0};
    int rc = read_note_rows(results, &rows, err);
    for (size_t at = runs->start; at < runs->end && rc == 0; at++) {
        struct range range = runs->items[at];
        for (size_t row = 0; row < rows.count; row++)
            rows.statuses[row] = rows.runs[row] - range.first < range.count ? STATUS_PENDING : rows.statuses[row];
        for (const struct array *array = results->first; array && rc == 0; array = array->next) {
            uint64_t cells = array->cells / results->runs;
            if (array != results->status && results_is_by_run(results, array))
                rc = array_blank(array, range.first * cells, range.count * cells, err);
        }
        if (rc == 0)
            rc = snapshots_blank(results, range, err);
    }
    return rc ? rc : results_write_cells(results, NOTE_STATUS, 0, rows.count, CELL_U8, rows.statuses, err);
}

int results_write_job(struct results *results, const char *const facts[JOB_FACTS], struct error *err)
{
    uint64_t jobs = 0;
    int rc = results_read_counter(results, JOB_COUNT, &jobs, err);
    for (int fact = 0; fact < JOB_FACTS && rc == 0; fact++) {
        struct array *array;
        if ((rc = results_require(results, job_facts[fact].path, &array, err)) == 0)
            rc = write_text_row(array, smaller(jobs, array->lengths[0] - 1), facts[fact], err);
    }
    jobs++;
    return rc ? rc : results_write_cells(results, JOB_COUNT, 0, 1, CELL_U64, &jobs, err);
}
