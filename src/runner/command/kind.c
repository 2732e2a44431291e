/* The command kind: the program has finished by the time that a run has started, and its rows are the run's ticks. */
#include "runner/command/command.h"

#include "base/number.h"
#include "base/terminal.h"

#include <stdlib.h>

/* Nothing is known of it. */
enum { EFFORT_NS = 1000000 };
/* Room that a note leaves for what is put before it. */
enum { TIMEOUT_WORDS = 48 };

struct command_world {
    const struct command *command;
    struct command_run run;
    struct drove_cancellation cancellation;
    enum drove_halt halt;
    int stat_count;
    struct command_rows rows;
    size_t next;
    struct row held;
};

static struct command_world *command_of(struct world *world)
{
    return (struct command_world *)world;
}

static uint64_t command_memory(const struct drove_model *model, const struct input *inputs, const double *values)
{
    (void)inputs, (void)model, (void)values;
    return 0;
}

static uint64_t command_effort(const struct drove_model *model, const struct input *inputs, const double *values)
{
    (void)model, (void)inputs, (void)values;
    return EFFORT_NS;
}

static struct world *command_create(const struct drove_model *model, const struct plan *plan,
                                    const struct input *inputs)
{
    (void)plan, (void)inputs;
    struct command_world *world = alloc_zeroed(1, sizeof *world);
    world->command = model->driver;
    world->stat_count = model->schema.stat_count;
    return (struct world *)world;
}

/* Runs of blanks and control characters become one blank each, since room is short. */
static const char *on_one_line(char *words, struct text *line)
{
    char *to = words;
    for (const char *at = words; *at; at++)
        if ((unsigned char)*at > ' ' || (to > words && to[-1] != ' '))
            *to++ = (char)((unsigned char)*at > ' ' ? *at : ' ');
    *to = 0;
    while ((*words & 0xC0) == 0x80)
        words++;
    terminal_escape(line, text_trim(words));
    return text_string(line);
}

static void add_end(struct text *note, const char *lead, const char *words, size_t room)
{
    size_t skipped = strlen(words) - smaller(strlen(words), room);
    while ((words[skipped] & 0xC0) == 0x80)
        skipped++;
    if (words[skipped])
        text_printf(note, "%s%s%s", lead, skipped ? "..." : "", words + skipped);
}

/* The problem, and then the ends of standard error and standard output, which share what room is left. */
static void write_note(struct command_report *report, enum drove_halt halt, struct note *note)
{
    struct text lines[2] = {{0}}, whole = {0};
    const char *printed = on_one_line(report->last_words[0], &lines[0]);
    const char *errors = on_one_line(report->last_words[1], &lines[1]);
    size_t used =
        strlen(report->problem.text) + sizeof ": ...; output: ..." + (halt == DROVE_HALT_FAILED ? 0 : TIMEOUT_WORDS);
    size_t room = sizeof note->text - smaller(used, sizeof note->text);
    size_t for_errors = smaller(strlen(errors), room - smaller(strlen(printed), room / 2));
    text_puts(&whole, report->problem.text);
    add_end(&whole, whole.length ? ": " : "", errors, for_errors);
    add_end(&whole, whole.length ? "; output: " : "output: ", printed, room - for_errors);
    text_fit(note->text, sizeof note->text, text_string(&whole));
    text_free(&whole);
    text_free(&lines[0]);
    text_free(&lines[1]);
}

static enum start command_start(struct world *any, const double *values, uint64_t seed, struct note *note)
{
    struct command_world *world = command_of(any);
    struct arena arena = {0};
    struct command_report report = {0};
    world->run.values = values;
    world->run.seed = seed;
    world->rows.count = world->next = 0;
    world->halt = command_launch(world->command, &world->run, world->cancellation, &arena, &report);
    if (world->halt == DROVE_HALT_NONE &&
        command_read_output(world->command, report.output, &world->rows, &report.problem))
        world->halt = DROVE_HALT_FAILED;
    if (world->halt != DROVE_HALT_NONE)
        write_note(&report, world->halt, note);
    arena_free(&arena);
    return world->halt == DROVE_HALT_FAILED ? START_FAILED : START_OK;
}

/* With ends_early, the last row stands for each sample that is left. */
static const struct row *command_next_row(struct world *any)
{
    struct command_world *world = command_of(any);
    const struct measure *measure = &world->command->study->measure;
    struct row *held = &world->held;
    if (world->next < world->rows.count) {
        *held = world->rows.items[world->next++];
        /* Samples are then evenly spaced to the end, as a mean needs. */
        held->is_between_samples = world->command->ends_early && !measure_is_sampled(measure, held->tick);
        return held;
    }
    if (!world->command->ends_early || !world->next || held->tick == measure->last_tick)
        return NULL;
    uint32_t late = held->tick < measure->warmup ? 0 : (held->tick - measure->warmup) % measure->stats_every;
    held->tick = held->tick < measure->warmup ? measure->warmup : measure_next_sample(measure, held->tick - late);
    held->is_held = true;
    held->is_between_samples = false;
    return held;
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

static void command_heed(struct world *world, struct drove_cancellation cancellation)
{
    command_of(world)->cancellation = cancellation;
}

static enum drove_halt command_halt(const struct world *world)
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
    .set_cancellation = command_heed,
    .halt = command_halt,
    .set_run = command_introduce,
    .next_row = command_next_row,
};
