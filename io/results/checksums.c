#include "io/results/checksums.h"

#include "base/hash.h"
#include "base/number.h"
#include "io/results/search.h"
#include "io/results/snapshots.h"
#include "io/results/write.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* The trailer is a word for each run, and then these. */
enum footer { FOOTER_STAMP, FOOTER_TABLES, FOOTER_FIXED, FOOTER_MAGIC, FOOTER_WORDS };
/* That of a compacted file, which no job writes, is only these. */
enum { COMPACT_SUM, COMPACT_MAGIC, COMPACT_WORDS };
enum { WORD = sizeof(uint64_t), PIECE_BYTES = 1 << 20, PIECE_RUNS = 1 << 13, SMALL_SERIES_BYTES = 1 << 28 };

#define MAGIC 0x316D7573766F7264U            /* "drovsum1" */
#define MAGIC_OF_COMPACT 0x316B6170766F7264U /* "drovpak1" */
#define GOLDEN 0x9E3779B97F4A7C15U
#define LOW_HALF 0xFFFFFFFFU

static int damaged(const struct results *results, const char *what, struct error *err)
{
    return error_at(err, NOWHERE,
                    "%s is damaged: %s; restore a copy of it, or run the study again with --overwrite. To read it "
                    "as it is, copy it with h5repack, which drops the checksums",
                    results->path, what);
}

static int move_words(struct results *results, uint64_t first, uint64_t count, uint64_t *to, const uint64_t *from,
                      struct error *err)
{
    return raw_move(&results->raw, results->path, (struct range){results->end + first * WORD, count * WORD}, to, from,
                    err);
}

static int read_footer(struct results *results, enum footer word, uint64_t *value, struct error *err)
{
    return move_words(results, results->runs + word, 1, value, NULL, err);
}

/* A sum over words, each mixed with its place in the file, so that any process may take any part. */
static uint64_t sum_words(const void *bytes, size_t length, uint64_t offset)
{
    uint64_t sum = 0, word;
    size_t at = 0;
    for (; at + WORD <= length; at += WORD) {
        memcpy(&word, (const char *)bytes + at, WORD);
        sum += drove_hash_mix(word + (offset + at) * GOLDEN);
    }
    for (; at < length; at++)
        sum += drove_hash_mix(((const uint8_t *)bytes)[at] + (offset + at) * GOLDEN);
    return sum;
}

static struct range extent_of(const struct array *array)
{
    return (struct range){array->offset, array->cells * cell_size(array->type)};
}

/* Adds piece number `rank` of some bytes, and every `ranks`th one after it. */
static int sum_bytes(struct results *results, struct range bytes, int rank, int ranks, uint64_t *sum, struct error *err)
{
    char *piece = alloc_resize(NULL, smaller(bytes.count, PIECE_BYTES) + 1, 1);
    int rc = 0;
    for (uint64_t at = (uint64_t)rank * PIECE_BYTES; at < bytes.count && rc == 0; at += (uint64_t)ranks * PIECE_BYTES) {
        struct range part = {bytes.first + at, smaller(PIECE_BYTES, bytes.count - at)};
        rc = raw_move(&results->raw, results->path, part, piece, NULL, err);
        *sum += rc ? 0 : sum_words(piece, part.count, part.first);
    }
    free(piece);
    return rc;
}

/* Whether no job writes it. A search fills in its configs as it goes. */
static bool is_fixed(const struct results *results, const struct array *array, bool is_search)
{
    return array->type == CELL_STRING || !array->is_in_place ||
           (results_in_group(array, "") && !is_search && !results_is_by_run(results, array));
}

static int by_start(const void *a, const void *b)
{
    uint64_t first = ((const struct range *)a)->first, second = ((const struct range *)b)->first;
    return (first > second) - (first < second);
}

static int sum_fixed(struct results *results, uint64_t *sum, struct error *err)
{
    struct range *written = alloc_zeroed(results->array_count + 1, sizeof *written);
    bool is_search = results_find(results, SEARCH_ALGORITHM);
    size_t count = 0;
    for (const struct array *array = results->first; array; array = array->next)
        if (!is_fixed(results, array, is_search))
            written[count++] = extent_of(array);
    qsort(written, count, sizeof *written, by_start);
    written[count++] = (struct range){results->end, 0};
    int rc = 0;
    *sum = 0;
    for (uint64_t at = 0, start = 0; at < count && rc == 0; at++) {
        if (written[at].first > start)
            rc = sum_bytes(results, (struct range){start, written[at].first - start}, 0, 1, sum, err);
        start = written[at].first + written[at].count;
    }
    free(written);
    return rc;
}

/* An unwritten summary is passed over, and so are a shard's statuses: both may be large, and mostly holes. */
int checksums_share_of_tables(struct results *results, int rank, int ranks, uint64_t *share, struct error *err)
{
    uint64_t has_summary = 0;
    bool is_search = results_find(results, SEARCH_ALGORITHM);
    *share = 0;
    int rc = results->has_trailer ? results_read_counter(results, SUMMARY_DONE, &has_summary, err) : 0;
    for (const struct array *array = results->first; results->has_trailer && array && rc == 0; array = array->next) {
        bool is_table = array == results->status
                            ? results->shard.count == 1
                            : !is_fixed(results, array, is_search) && !results_is_by_run(results, array) &&
                                  !results_is_snapshot(results, array);
        if (is_table && (has_summary || array->axes == 0 || !results_in_group(array, SUMMARY_GROUP)))
            rc = sum_bytes(results, extent_of(array), rank, ranks, share, err);
    }
    return rc;
}

int checksums_seal(struct results *results, uint64_t sum, struct error *err)
{
    return results->has_trailer ? move_words(results, results->runs + FOOTER_TABLES, 1, NULL, &sum, err) : 0;
}

static bool is_series(const struct array *array)
{
    return array_rank(array) > 2;
}

/* A run's word has its series in the high half, so that the low half can be checked without them. */
static uint64_t sum_row(const struct array *array, uint64_t run, const void *row, size_t bytes)
{
    uint64_t sum = sum_words(row, bytes, array->offset + run * bytes);
    return is_series(array) ? sum & ~(uint64_t)LOW_HALF : sum & LOW_HALF;
}

static uint64_t sum_own_snapshots(const struct results *results, const struct layout *layout,
                                  const struct outcome *outcome)
{
    int64_t row = outcome->snapshots ? snapshots_row_of_run(results, outcome->run) : -1;
    uint64_t sum = 0;
    for (const struct field *field = row < 0 ? NULL : layout->first; field; field = field->next) {
        const struct array *array = field->snapshot ? results_find(results, field->path) : NULL;
        if (array)
            sum ^= sum_row(array, (uint64_t)row, outcome->snapshots + field->snapshot->offset,
                           extent_of(array).count / snapshots_rows(results));
    }
    return sum;
}

static inline void add_rows(struct array array, const uint64_t *runs, size_t count, const char *cells, size_t bytes,
                            uint64_t *sums)
{
    for (size_t at = 0; at < count; at++)
        sums[at] ^= sum_row(&array, runs[at], cells + (runs[at] - runs[0]) * bytes, bytes);
}

void checksums_add_column(const struct results *results, const struct array *array, const struct new_rows *rows,
                          struct range stretch, const char *cells)
{
    if (!results->has_trailer || !results_is_by_run(results, array))
        return;
    size_t bytes = extent_of(array).count / results->runs;
    if (bytes == WORD) /* a constant, which leaves no inner loop */
        add_rows(*array, rows->runs + stretch.first, stretch.count, cells, WORD, rows->sums + stretch.first);
    else
        add_rows(*array, rows->runs + stretch.first, stretch.count, cells, bytes, rows->sums + stretch.first);
}

/* For one stretch of runs. */
static int write_sums(struct results *results, const uint64_t *runs, const uint64_t *sums, size_t count,
                      struct error *err)
{
    uint64_t first = runs[0], length = runs[count - 1] - first + 1;
    uint64_t *words = alloc_resize(NULL, length, WORD);
    int rc = length > count ? move_words(results, first, length, words, NULL, err) : 0;
    for (size_t at = 0; at < count; at++)
        words[runs[at] - first] = sums[at];
    if (rc == 0)
        rc = move_words(results, first, length, NULL, words, err);
    free(words);
    return rc;
}

int checksums_write_runs(struct results *results, const struct layout *layout, const struct new_rows *rows,
                         struct error *err)
{
    if (!results->has_trailer)
        return 0;
    for (size_t at = 0; at < rows->count; at++)
        rows->sums[at] ^= sum_row(results->status, rows->runs[at], &rows->outcomes[at]->status, 1) ^
                          sum_own_snapshots(results, layout, rows->outcomes[at]);
    int rc = 0;
    for (size_t first = 0, length; first < rows->count && rc == 0; first += length) {
        length = results_stretch(rows, first, WORD);
        rc = write_sums(results, rows->runs + first, rows->sums + first, length, err);
    }
    return rc;
}

/* Up to PIECE_RUNS runs as the file has them. */
struct piece {
    struct range runs;
    bool has_any; /* that have been made */
    uint8_t statuses[PIECE_RUNS];
    uint64_t sums[PIECE_RUNS], stored[PIECE_RUNS];
};

static int sum_column(struct results *results, const struct array *array, struct piece *piece, struct error *err)
{
    uint64_t cells = array->cells / results->runs, bytes = cells * cell_size(array->type);
    uint64_t most = smaller(larger(PIECE_BYTES / bytes, 1), piece->runs.count);
    char *rows = alloc_resize(NULL, most, bytes);
    int rc = 0;
    for (uint64_t done = 0; done < piece->runs.count && rc == 0; done += most) {
        uint64_t first = piece->runs.first + done, count = smaller(most, piece->runs.count - done);
        bool has_any = false;
        for (uint64_t at = 0; at < count && !has_any; at++)
            has_any = status_is_of_a_run(piece->statuses[done + at]);
        rc = has_any ? array_read(array, first * cells, count * cells, array->type, rows, err) : 0;
        for (uint64_t at = 0; has_any && at < count && rc == 0; at++)
            piece->sums[done + at] ^= sum_row(array, first + at, rows + at * bytes, bytes);
    }
    free(rows);
    return rc;
}

static int sum_snapshots(struct results *results, const struct array *array, struct piece *piece, struct error *err)
{
    uint64_t bytes = extent_of(array).count / snapshots_rows(results);
    int rc = 0;
    for (uint64_t at = 0; at < piece->runs.count && rc == 0; at++) {
        int64_t row = snapshots_row_of_run(results, piece->runs.first + at);
        uint64_t sum = 0;
        if (row >= 0 && status_is_of_a_run(piece->statuses[at]))
            rc = sum_bytes(results, (struct range){array->offset + (uint64_t)row * bytes, bytes}, 0, 1, &sum, err);
        piece->sums[at] ^= sum & ~(uint64_t)LOW_HALF;
    }
    return rc;
}

/* Statuses are read first, since a job writes them last. */
static int sum_piece(struct results *results, struct piece *piece, bool with_series, struct error *err)
{
    int rc = array_read(results->status, piece->runs.first, piece->runs.count, CELL_U8, piece->statuses, err);
    piece->has_any = false;
    for (uint64_t at = 0; at < piece->runs.count && rc == 0; at++)
        piece->has_any |= status_is_of_a_run(piece->statuses[at]);
    for (uint64_t at = 0; piece->has_any && at < piece->runs.count; at++)
        piece->sums[at] = sum_row(results->status, piece->runs.first + at, &piece->statuses[at], 1);
    for (const struct array *array = results->first; piece->has_any && array && rc == 0; array = array->next)
        if (array != results->status && results_is_by_run(results, array) && (with_series || !is_series(array)))
            rc = sum_column(results, array, piece, err);
        else if (with_series && results_is_snapshot(results, array))
            rc = sum_snapshots(results, array, piece, err);
    return rc;
}

/* `*bad` is the first run that fails, or UINT64_MAX. */
static int compare_piece(struct results *results, struct piece *piece, bool with_series, uint64_t *bad,
                         struct error *err)
{
    *bad = UINT64_MAX;
    int rc = sum_piece(results, piece, with_series, err);
    if (rc || !piece->has_any)
        return rc;
    rc = move_words(results, piece->runs.first, piece->runs.count, piece->stored, NULL, err);
    uint64_t mask = with_series ? UINT64_MAX : LOW_HALF;
    for (uint64_t at = piece->runs.count; rc == 0 && at--;)
        if (status_is_of_a_run(piece->statuses[at]) && ((piece->sums[at] ^ piece->stored[at]) & mask))
            *bad = piece->runs.first + at;
    return rc;
}

static int check_runs(struct results *results, bool with_series, struct error *err)
{
    struct piece *piece = alloc_zeroed(1, sizeof *piece);
    uint64_t bad = UINT64_MAX;
    int rc = 0;
    for (uint64_t done = 0; rc == 0 && bad == UINT64_MAX &&
                            (piece->runs = shard_range(results->shard, results->runs, done, PIECE_RUNS)).count;
         done += piece->runs.count) {
        /* A job may reopen a run between the reading of its status and of its row, so it must fail twice. */
        uint64_t before;
        do {
            before = bad;
            rc = compare_piece(results, piece, with_series, &bad, err);
        } while (rc == 0 && bad != before);
    }
    free(piece);
    if (rc || bad == UINT64_MAX)
        return rc;
    return damaged(results,
                   arena_printf(&results->arena, "config %" PRIu64 ", replicate %" PRIu64 " fails its checksum",
                                bad / results->replicates, bad % results->replicates),
                   err);
}

static int check_tables(struct results *results, struct error *err)
{
    uint64_t sealed = UNSEALED, sum = 0, still_sealed = UNSEALED;
    int rc = read_footer(results, FOOTER_TABLES, &sealed, err);
    if (rc || sealed == UNSEALED || (rc = checksums_share_of_tables(results, 0, 1, &sum, err)))
        return rc;
    /* A job may have begun meanwhile. */
    rc = read_footer(results, FOOTER_TABLES, &still_sealed, err);
    if (rc || sum == sealed || still_sealed != sealed)
        return rc;
    return damaged(results, "its statuses, summary or other tables fail their checksum", err);
}

int checksums_check_data(struct results *results, bool reads_series, struct error *err)
{
    if (!results->has_trailer || results->is_compact)
        return 0;
    uint64_t series_bytes = 0;
    for (const struct array *array = results->first; array; array = array->next)
        series_bytes += is_series(array) ? extent_of(array).count / results->shard.count : 0;
    int rc = check_runs(results, reads_series || series_bytes <= SMALL_SERIES_BYTES, err);
    return rc ? rc : check_tables(results, err);
}

static int check_compact(struct results *results, struct error *err)
{
    uint64_t words[COMPACT_WORDS], sum = 0;
    int rc = move_words(results, 0, COMPACT_WORDS, words, NULL, err);
    if (rc || (rc = sum_bytes(results, (struct range){0, results->end}, 0, 1, &sum, err)))
        return rc;
    return words[COMPACT_MAGIC] == MAGIC_OF_COMPACT && words[COMPACT_SUM] == sum
               ? 0
               : damaged(results, "it fails its checksum", err);
}

int checksums_append_to_compact(const char *draft, const char *path, struct error *err)
{
    struct results *results;
    uint64_t words[COMPACT_WORDS] = {[COMPACT_MAGIC] = MAGIC_OF_COMPACT};
    int rc = results_open_raw_draft(draft, path, &results, err);
    if (rc == 0 && (rc = sum_bytes(results, (struct range){0, results->end}, 0, 1, &words[COMPACT_SUM], err)) == 0)
        rc = move_words(results, 0, COMPACT_WORDS, NULL, words, err);
    results_close(results);
    return rc;
}

int checksums_check_fixed(struct results *results, struct error *err)
{
    struct stat facts;
    uint64_t footer[FOOTER_WORDS] = {0}, sum = 0;
    if (fstat(results->raw.descriptor, &facts))
        return error_of_machine(err, "cannot read %s: %s", results->path, strerror(errno));
    results->has_trailer = (uint64_t)facts.st_size > results->end;
    if (!results->has_trailer)
        return 0;
    results->is_compact =
        !results->status->is_in_place && (uint64_t)facts.st_size >= results->end + (uint64_t)COMPACT_WORDS * WORD;
    if (results->is_compact)
        return check_compact(results, err);
    bool is_whole = (uint64_t)facts.st_size >= results->end + (results->runs + FOOTER_WORDS) * WORD;
    int rc = is_whole ? move_words(results, results->runs, FOOTER_WORDS, footer, NULL, err) : 0;
    if (rc == 0 && footer[FOOTER_MAGIC] != MAGIC)
        return damaged(results, is_whole ? "its end has been overwritten" : "it has been truncated", err);
    if (rc || (rc = sum_fixed(results, &sum, err)))
        return rc;
    return sum == footer[FOOTER_FIXED] ? 0
                                       : damaged(results, "its structure, spec or configs fail their checksum", err);
}

static int write_trailer(struct results *results, bool seals, struct error *err)
{
    uint64_t footer[FOOTER_WORDS] = {[FOOTER_MAGIC] = MAGIC};
    struct piece *piece = alloc_zeroed(1, sizeof *piece);
    results->has_trailer = true;
    int rc = sum_fixed(results, &footer[FOOTER_FIXED], err);
    if (rc == 0 && seals)
        rc = checksums_share_of_tables(results, 0, 1, &footer[FOOTER_TABLES], err);
    for (uint64_t done = 0;
         rc == 0 && (piece->runs = shard_range(results->shard, results->runs, done, PIECE_RUNS)).count;
         done += piece->runs.count) {
        rc = sum_piece(results, piece, true, err);
        if (rc == 0 && piece->has_any)
            rc = move_words(results, piece->runs.first, piece->runs.count, NULL, piece->sums, err);
    }
    free(piece);
    return rc ? rc : move_words(results, results->runs, FOOTER_WORDS, NULL, footer, err);
}

int checksums_append(const char *draft, const char *path, bool seals, struct error *err)
{
    struct results *results;
    int rc = results_open_raw_draft(draft, path, &results, err);
    if (rc == 0)
        rc = write_trailer(results, seals, err);
    results_close(results);
    return rc;
}

int checksums_stamp(struct results *results, struct error *err)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t stamp = hash_bytes(results->stamp + (uint64_t)getpid(), &now, sizeof now) | 1;
    int rc = results->has_trailer ? move_words(results, results->runs + FOOTER_STAMP, 1, NULL, &stamp, err) : 0;
    results->stamp = rc == 0 && results->has_trailer ? stamp : results->stamp;
    return rc;
}

int checksums_check_stamp(struct results *results, struct error *err)
{
    struct stat facts;
    uint64_t found = 0, size = results->end + (results->has_trailer ? (results->runs + FOOTER_WORDS) * WORD : 0);
    if (fstat(results->raw.descriptor, &facts))
        return error_of_machine(err, "cannot write %s: %s", results->path, strerror(errno));
    bool is_whole = (uint64_t)facts.st_size >= size;
    int rc = is_whole && results->stamp ? read_footer(results, FOOTER_STAMP, &found, err) : 0;
    if (rc || (is_whole && found == results->stamp))
        return rc;
    return error_of_machine(err,
                            "another program or job wrote to %s while this job ran, so it has stopped; "
                            "'drove show' says what the file holds now, and --resume does the runs that it lacks",
                            results->path);
}
