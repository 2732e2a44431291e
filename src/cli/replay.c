/* `drove replay`. */
#include "replay/replay.h"

#include "base/number.h"
#include "base/terminal.h"
#include "cli/commands.h"
#include "cli/option_values.h"
#include "cli/say.h"

#include <string.h>

static void print_saved(const char *out, uint32_t last_tick, uint64_t frames, bool has_digest)
{
    terminal_printf(stdout, "replayed to tick %u%s; %s has %s tick%s\n", last_tick,
                    has_digest ? " with the recorded digest" : "", out, number_as_count(frames).text,
                    text_plural(frames));
    fflush(stdout);
}

static struct given_file file_of(const struct option_given *option)
{
    return option ? (struct given_file){.path = option->value, .place = option->place} : (struct given_file){0};
}

static int read_inputs(const struct arguments *arguments, struct arena *arena, struct recorded_options *options,
                       struct error *err)
{
    struct given_file *inputs = arena_zeroed(arena, (size_t)arguments->option_count, sizeof *inputs);
    options->inputs = inputs;
    for (const struct option_given *at = arguments->options; at < arguments->options + arguments->option_count; at++) {
        if (at->id != OPTION_REPLAY_INPUT)
            continue;
        const char *equals = strchr(at->value, '=');
        if (!equals)
            return error_at(err, at->place, "this needs %s", at->form);
        inputs[options->input_count++] = (struct given_file){
            arena_printf(arena, "%.*s", (int)(equals - at->value), at->value), equals + 1, at->place};
    }
    return 0;
}

static int replay_as_asked(const struct arguments *arguments, struct results *results, struct error *err)
{
    struct replay_options options = {.out = file_of(arguments_find(arguments, OPTION_REPLAY_OUT)),
                                     .overwrite = arguments_find(arguments, OPTION_REPLAY_OVERWRITE) != NULL,
                                     .recorded = {.model = file_of(arguments_find(arguments, OPTION_MODEL)),
                                                  .is_trusted = arguments_find(arguments, OPTION_TRUST) != NULL},
                                     .warn = say_warning,
                                     .saved = print_saved};
    const struct option_given *config = arguments_find(arguments, OPTION_CONFIG);
    const struct option_given *replicate = arguments_find(arguments, OPTION_REPLICATE);
    uint64_t every = MAX_TICK;
    int rc;
    if ((rc = option_count(config, 0, results->configs - 1, &options.config, err)) ||
        (rc = option_count(replicate, 0, results->replicates - 1, &options.replicate, err)) ||
        (rc = option_count(arguments_find(arguments, OPTION_EVERY), 1, MAX_TICK, &every, err)) ||
        (rc = read_inputs(arguments, &results->arena, &options.recorded, err)))
        return rc;
    options.every = (uint32_t)every;
    return replay_run(results, &options, err);
}

int command_replay(const struct arguments *arguments, struct error *err)
{
    if (!arguments_find(arguments, OPTION_REPLAY_OUT))
        return error_at(err, NOWHERE, "say where the states go, with --out STATES.h5");
    struct results *results;
    int rc = results_open(arguments->operands[0], &results, err);
    if (rc == 0)
        rc = replay_as_asked(arguments, results, err);
    results_close(results);
    return rc;
}
