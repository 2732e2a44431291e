/* The command kind: the program has finished by the time that a run has started, and its rows are the run's ticks. */
#include "io/command/command.h"

#include "base/number.h"
#include "io/text/csv.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

/* Nothing is known of it. */
enum { EFFORT_NS = 1000000 };
/* Room that a note leaves for what is put before it. */
enum { TIMEOUT_WORDS = 48 };

struct command_world {
    const struct command *command;
    struct command_run run;
    struct leash leash;
    enum halt halt;
    int stat_count;
    struct command_rows rows;
    size_t next;
};

/* Where the header has each stat, and `tick`; -1 if it has none. */
struct columns {
    int stats[MAX_STATS], tick, count;
};

static struct command_world *command_of(struct world *world)
{
    return (struct command_world *)world;
}

static uint64_t command_memory(const struct model *model, const struct input *inputs, const double *values)
{
    (void)inputs, (void)model, (void)values;
    return 0;
}

static uint64_t command_effort(const struct model *model, const struct input *inputs, const double *values)
{
    (void)model, (void)inputs, (void)values;
    return EFFORT_NS;
}

static struct world *command_create(const struct model *model, const struct plan *plan, const struct input *inputs)
{
    (void)plan, (void)inputs;
    struct command_world *world = alloc_zeroed(1, sizeof *world);
    world->command = model->driver;
    world->stat_count = model->schema.stat_count;
    return (struct world *)world;
}

/* In any case, unless one has it exactly. */
static int find_column(const struct csv *csv, const char *name)
{
    int column = names_find(NAMES(csv->cells, csv->count), name);
    for (int at = 0; at < csv->count && column < 0; at++)
        column = strcasecmp(csv->cells[at], name) == 0 ? at : -1;
    return column;
}

static int read_header(const struct schema *schema, struct csv *csv, struct columns *columns, struct error *err)
{
    int rc = csv_next(csv, err);
    if (rc || csv->count == 0)
        return rc ? rc : error_at(err, NOWHERE, "the program wrote no CSV");
    columns->count = csv->count;
    columns->tick = find_column(csv, "tick");
    for (int stat = 0; stat < schema->stat_count; stat++)
        if ((columns->stats[stat] = find_column(csv, schema->stats[stat].name)) < 0)
            return error_at(err, csv->place, "the header has no column %s; it starts '%.40s'", schema->stats[stat].name,
                            csv->cells[0]);
    return 0;
}

/* Languages differ in how they write what is not a finite number. */
static int read_number(const struct csv *csv, int column, double *value, struct error *err)
{
    static const char *const missing[] = {"", "nan", "na"}, *const endless[] = {"inf", "infinity"};
    char none[] = "", *cell = column < csv->count ? csv->cells[column] : none;
    const char *bare = cell + (*cell == '-' || *cell == '+');
    for (int at = 0; at < COUNT_OF(missing); at++) {
        bool is_endless = at < COUNT_OF(endless) && strcasecmp(bare, endless[at]) == 0;
        *value = is_endless ? (*cell == '-' ? -INFINITY : INFINITY) : NAN;
        if (is_endless || strcasecmp(bare, missing[at]) == 0)
            return 0;
    }
    int rc = csv_mend_number(csv, cell, err);
    return rc || number_parse(cell, value) ? rc : error_at(err, csv->place, "'%.40s' is not a number", cell);
}

static int read_tick(const struct command_rows *rows, const struct csv *csv, int column, uint32_t last_tick,
                     uint32_t *tick, struct error *err)
{
    double least = rows->count ? rows->items[rows->count - 1].tick + 1.0 : 0, found = least;
    int rc = column < 0 ? 0 : read_number(csv, column, &found, err);
    if (rc == 0 && !(found >= least && found == floor(found)))
        return error_at(err, csv->place, "ticks must be whole numbers that rise from row to row");
    if (rc == 0 && found > last_tick)
        return error_at(err, csv->place, "tick %.0f is past the last, which is %u; raise steps", found, last_tick);
    *tick = rc ? 0 : (uint32_t)found;
    return rc;
}

/* A row that is not sampled is kept only until the next shows that it was not the last. */
int command_read_output(const struct command *command, char *output, struct command_rows *rows, struct error *err)
{
    const struct study *study = command->study;
    struct csv csv;
    struct columns columns = {0};
    rows->count = 0;
    csv_open(&csv, output, (struct place){command->output ? command->output : "output", 1});
    int rc = read_header(&study->model->schema, &csv, &columns, err);
    while (rc == 0 && (rc = csv_next(&csv, err)) == 0 && csv.count) {
        struct row row = {0};
        rc = csv.count > columns.count
                 ? error_at(err, csv.place,
                            "this row has more cells than the header; leave out row names and decimal commas")
                 : read_tick(rows, &csv, columns.tick, study->measure.last_tick, &row.tick, err);
        for (int stat = 0; stat < study->model->schema.stat_count && rc == 0; stat++)
            rc = read_number(&csv, columns.stats[stat], &row.stats[stat], err);
        if (rows->count && !measure_is_sampled(&study->measure, rows->items[rows->count - 1].tick))
            rows->count--;
        if (rows->count == rows->room)
            rows->items = alloc_resize(rows->items, rows->room = 2 * rows->room + 16, sizeof row);
        rows->items[rows->count++] = row;
    }
    csv_close(&csv);
    return rc || rows->count ? rc : error_at(err, NOWHERE, "the program wrote a header, but no row");
}

/* The problem, and as much of the end of standard error as then fits. */
static void write_note(struct command_report *report, struct note *note)
{
    char *said = report->last_words;
    for (char *at = said; *at; at++)
        *at = (char)((unsigned char)*at < ' ' ? ' ' : *at);
    said = text_trim(said);
    size_t used = strlen(report->problem.text) + TIMEOUT_WORDS, length = strlen(said);
    size_t skipped = length - smaller(length, sizeof note->text - smaller(used, sizeof note->text));
    while ((said[skipped] & 0xC0) == 0x80)
        skipped++;
    struct text whole = {0};
    text_puts(&whole, report->problem.text);
    if (said[skipped])
        text_printf(&whole, "%s%s%s", whole.length ? ": " : "", skipped ? "..." : "", said + skipped);
    text_fit(note->text, sizeof note->text, text_string(&whole));
    text_free(&whole);
}

static enum start command_start(struct world *any, const double *values, uint64_t seed, struct note *note)
{
    struct command_world *world = command_of(any);
    struct arena arena = {0};
    struct command_report report = {0};
    world->run.values = values;
    world->run.seed = seed;
    world->rows.count = world->next = 0;
    world->halt = command_launch(world->command, &world->run, world->leash, &arena, &report);
    if (world->halt == HALT_NONE && command_read_output(world->command, report.output, &world->rows, &report.problem))
        world->halt = HALT_FAILED;
    if (world->halt != HALT_NONE)
        write_note(&report, note);
    arena_free(&arena);
    return world->halt == HALT_FAILED ? START_FAILED : START_OK;
}

static const struct row *command_next_row(struct world *any)
{
    struct command_world *world = command_of(any);
    return world->next < world->rows.count ? &world->rows.items[world->next++] : NULL;
}

static uint64_t command_digest(const struct world *any)
{
    const struct command_world *world = (const struct command_world *)any;
    return world->next ? kind_digest_stats(world->rows.items[world->next - 1].stats, world->stat_count) : 0;
}

static void command_destroy(struct world *world)
{
    if (world)
        free(command_of(world)->rows.items);
    free(world);
}

static void command_introduce(struct world *world, uint64_t config, uint64_t replicate)
{
    command_of(world)->run = (struct command_run){.config = config, .replicate = replicate};
}

static void command_heed(struct world *world, struct leash leash)
{
    command_of(world)->leash = leash;
}

static enum halt command_halt(const struct world *world)
{
    return ((const struct command_world *)world)->halt;
}

const struct kind command_kind = {
    .name = COMMAND_MODEL,
    .memory = command_memory,
    .effort = command_effort,
    .create = command_create,
    .start = command_start,
    .digest = command_digest,
    .destroy = command_destroy,
    .heed = command_heed,
    .halt = command_halt,
    .introduce = command_introduce,
    .next_row = command_next_row,
};
