#include "cli/options.h"

#include "base/names.h"
#include "measure/reducer.h"
#include "plan/design.h"

#include <string.h>

static const struct option_row options[OPTIONS] = {
    [OPTION_OUT] = {"--out", "FILE.h5", GROUP_OUTPUT, "the results file"},
    [OPTION_RESUME] = {"--resume", NULL, GROUP_OUTPUT, "run what is pending in it, or start it if it is not there"},
    [OPTION_RETRY_FAILED] = {"--retry-failed", NULL, GROUP_OUTPUT, "resume, and do the failed runs again too"},
    [OPTION_OVERWRITE] = {"--overwrite", NULL, GROUP_OUTPUT, "replace it"},
    [OPTION_REUSE] = {"--reuse", "OLD.h5", GROUP_OUTPUT, "take the runs that another study has done; may be repeated"},
    [OPTION_SHARD] = {"--shard", "I/N", GROUP_OUTPUT, "do only part I, from 0, of N; 'drove merge' joins them"},
    [OPTION_SET] = {"--set", "ID=VALUE", GROUP_STUDY, "fix a parameter"},
    [OPTION_VARY] = {"--vary", "ID=LEVELS", GROUP_STUDY,
                     "vary one, or action.NAME: a,b,c, min:max:step, min:max or all"},
    [OPTION_ZIP] = {"--zip", NULL, GROUP_STUDY, "pair the levels off, rather than trying every combination"},
    [OPTION_SAMPLE] = {"--sample", "DESIGN:N", GROUP_STUDY, "draw N samples by"},
    [OPTION_DESIGN_SEED] = {"--design-seed", "N", GROUP_STUDY, "seed of that draw (from --seed)"},
    [OPTION_DESIGN] = {"--design", "FILE.csv", GROUP_STUDY, "take a config from each row of a table"},
    [OPTION_ACT] = {"--act", "ID@TICK", GROUP_STUDY, "fire one of the model's actions"},
    [OPTION_INPUT] = {"--input", "NAME=FILE", GROUP_STUDY,
                      "give the model a file, or with NAME.KEY=VALUE a key beside it"},
    [OPTION_STEPS] = {"--steps", "N", GROUP_STUDY, "ticks to measure (1000)"},
    [OPTION_WARMUP] = {"--warmup", "N", GROUP_STUDY, "ticks before those (0)"},
    [OPTION_REPS] = {"--reps", "N", GROUP_STUDY, "replicates of each config (1)"},
    [OPTION_SEED] = {"--seed", "N", GROUP_STUDY, "root seed (0)"},
    [OPTION_INDEPENDENT_SEEDS] = {"--independent-seeds", NULL, GROUP_STUDY, "do not share seeds between configs"},
    [OPTION_STATS_EVERY] = {"--stats-every", "N", GROUP_STUDY, "ticks between samples (1)"},
    [OPTION_SERIES_EVERY] = {"--series-every", "N", GROUP_STUDY, "ticks between the samples kept; 0 keeps none"},
    [OPTION_REDUCE] = {"--reduce", "STAT:KIND", GROUP_STUDY, "add one of"},
    [OPTION_NO_DEFAULT_REDUCERS] = {"--no-default-reducers", NULL, GROUP_STUDY, "drop final, min, max and mean"},
    [OPTION_STOP] = {"--stop", "'STAT <= 0'", GROUP_STUDY, "end a run at the first sample where this holds"},
    [OPTION_BACKEND] = {"--backend", "NAME", GROUP_PLACE, "auto (the cores and any real GPUs), cpu, opencl or both"},
    [OPTION_DEVICE] = {"--device", "N|NAME", GROUP_PLACE, "one OpenCL device, by index or part of its name"},
    [OPTION_THREADS] = {"--threads", "N", GROUP_PLACE, "workers on each rank (one per core that it was granted)"},
    [OPTION_CONCURRENT] = {"--concurrent", "N", GROUP_MACHINE,
                           "most runs at once on the CPU, and tracks on each device"},
    [OPTION_PACK] = {"--pack", "N", GROUP_MACHINE, "runs on one track (as many as fill the device)"},
    [OPTION_MEMORY] = {"--memory", "SIZE", GROUP_MACHINE, "most memory for a rank's runs, such as 4G"},
    [OPTION_GPU_MEMORY] = {"--gpu-memory", "SIZE", GROUP_MACHINE, "the same on each device (half of what it has)"},
    [OPTION_ISA] = {"--isa", "NAME", GROUP_MACHINE, "auto, baseline, avx2 or avx512"},
    [OPTION_NO_PIN] = {"--no-pin", NULL, GROUP_PLACE, "leave workers free to move between cores"},
    [OPTION_POLICY] = {"--policy", "NAME", GROUP_MACHINE, "async (no rank waits for another), cadence or sync"},
    [OPTION_SLOW] = {"--slow", "RANKS:FACTOR", GROUP_MACHINE,
                     "for benchmarks, slow some ranks' CPUs, as in 1:3 or 4-7:2"},
    [OPTION_WATCH] = {"--watch", "STAT:KIND", GROUP_MACHINE, "show this reducer's mean in the progress line"},
    [OPTION_SAVE_EVERY] = {"--save-every", "TIME", GROUP_MACHINE,
                           "how often finished runs and checkpoints are saved (30s)"},
    [OPTION_TIME_LIMIT] = {"--time-limit", "TIME", GROUP_MACHINE,
                           "save and stop after this long, with exit code 75 (ahead of Slurm's limit)"},
    [OPTION_TIMEOUT] = {"--timeout", "TIME", GROUP_MACHINE, "give up on a run after this long"},
    [OPTION_TRACE] = {"--trace", "FILE.json", GROUP_MACHINE,
                      "record what every thread of every rank did, for Perfetto"},
    [OPTION_QUIET] = {"--quiet", NULL, GROUP_MACHINE, "print only warnings and errors"},
    [OPTION_PROGRESS] = {"--progress", "text|json", GROUP_MACHINE, "json prints an object a line on standard output"},
    [OPTION_PRESET] = {"--preset", "NAME", GROUP_LOAD, "chain, chains, independent, trees, mesh or bursts (bursts)"},
    [OPTION_NODES] = {"--nodes", "N", GROUP_LOAD, "jobs in the graph (10000)"},
    [OPTION_LOAD_SEED] = {"--seed", "N", GROUP_LOAD, "seed of the graph (0)"},
    [OPTION_GRAPHS] = {"--graphs", "N", GROUP_LOAD, "check this many seeds in a row, and report on the last (1)"},
    [OPTION_WIDTH] = {"--width", "N", GROUP_LOAD, "most jobs in a level"},
    [OPTION_SEEDING] = {"--seeding", "CHANCE:MOST", GROUP_LOAD, "that a level starts up to MOST new chains"},
    [OPTION_EXPANSION] = {"--expansion", "CHANCE:MOST", GROUP_LOAD, "that a job has up to MOST more successors"},
    [OPTION_REDUCTION] = {"--reduction", "CHANCE:MOST", GROUP_LOAD, "that a job has up to MOST more predecessors"},
    [OPTION_PRUNING] = {"--pruning", "CHANCE", GROUP_LOAD, "that a job has no successor"},
    [OPTION_WEIGHT] = {"--weight", "CHANCE:MOST", GROUP_LOAD, "that a job has up to MOST more units of work"},
    [OPTION_JOB_TIME] = {"--job-time", "TIME", GROUP_LOAD, "one unit of work (10us)"},
    [OPTION_SPACING] = {"--spacing", "TIME", GROUP_LOAD, "keep a timetable, with this long between levels"},
    [OPTION_PRE_ROLL] = {"--pre-roll", "TIME", GROUP_LOAD, "how far planning runs ahead of the timetable (1ms)"},
    [OPTION_CHUNK] = {"--chunk", "N", GROUP_LOAD, "jobs planned at a time (256)"},
    [OPTION_BREAKING_POINT] = {"--breaking-point", NULL, GROUP_LOAD, "find the tightest spacing that holds"},
    [OPTION_LOAD_THREADS] = {"--threads", "N", GROUP_LOAD, "workers (one per core)"},
    [OPTION_LOAD_NO_PIN] = {"--no-pin", NULL, GROUP_LOAD, "leave them free to move"},
    [OPTION_DOT] = {"--dot", "FILE.dot", GROUP_LOAD, "write the graph, for Graphviz"},
    [OPTION_LOAD_TRACE] = {"--trace", "FILE.json", GROUP_LOAD, "record what every thread did, for Perfetto"},
    [OPTION_JSON] = {"--json", NULL, GROUP_JSON, "print JSON, for scripts"},
    [OPTION_COLUMN] = {"--column", "STAT:KIND", GROUP_SHOW, "a reducer to list in the summary; may be repeated"},
    [OPTION_ROWS] = {"--rows", "N", GROUP_SHOW, "most configs, notes and ranks to list (24)"},
    [OPTION_SPEC] = {"--spec", NULL, GROUP_SHOW, "print only a spec that makes the same results again"},
    [OPTION_UNPACK] = {"--unpack", "FOLDER", GROUP_SHOW,
                       "write that spec, with its model and inputs, into a new folder"},
    [OPTION_TABLE] = {"--table", "NAME", GROUP_EXPORT,
                      "runs (the default), series, summary, compare, configs, execution, notes, ledger, observed, "
                      "sensitivity, interactions, sensitivity_series, left_out, search, best, front, archive, "
                      "posterior, generations, snapshots, snapshot_cells or snapshot_edges"},
    [OPTION_CONFIG] = {"--config", "C", GROUP_REPLAY, "the run's config (0)"},
    [OPTION_REPLICATE] = {"--replicate", "R", GROUP_REPLAY, "and its replicate (0)"},
    [OPTION_EVERY] = {"--every", "N", GROUP_REPLAY, "ticks between states (only the first and the last)"},
    [OPTION_REPLAY_OUT] = {"--out", "STATES.h5", GROUP_REPLAY, "the file of states"},
    [OPTION_REPLAY_OVERWRITE] = {"--overwrite", NULL, GROUP_REPLAY, "replace it"},
    [OPTION_MODEL] = {"--model", "FILE.c", GROUP_REPLAY, "your own copy of the model, if it is not built in"},
    [OPTION_TRUST] = {"--trust", NULL, GROUP_REPLAY,
                      "compile the C, or start the command, that the results file holds"},
    [OPTION_REPLAY_INPUT] = {"--input", "NAME=FILE", GROUP_REPLAY, "an input that was too large to be kept"},
    [OPTION_MERGE_OUT] = {"--out", "FILE.h5", GROUP_MERGE, "the merged results"},
    [OPTION_MERGE_OVERWRITE] = {"--overwrite", NULL, GROUP_MERGE, "replace that file"},
    [OPTION_COMPACT_OUT] = {"--out", "NEW.h5", GROUP_COMPACT, "write a copy, and leave the file as it is"},
    [OPTION_COMPACT_OVERWRITE] = {"--overwrite", NULL, GROUP_COMPACT, "replace that copy"},
    [OPTION_PLOT_OUT] = {"--out", "REPORT.html", GROUP_PLOT, "the report, which needs no other file"},
    [OPTION_FIGURES] = {"--figures", "FOLDER", GROUP_PLOT, "write each figure to a file in this folder"},
    [OPTION_FORMAT] = {"--format", "png|svg", GROUP_PLOT, "of those files (png); an animation is a GIF"},
    [OPTION_PLOT_COLUMN] = {"--column", "NAME", GROUP_PLOT,
                            "a reducer, a stat or a replay's field to draw; may be repeated"},
    [OPTION_PLOT_OVERWRITE] = {"--overwrite", NULL, GROUP_PLOT, "replace an earlier report and its figures"},
};

/* Commands may give one name different meanings. */
static int find_option(const char *name, const char *command, unsigned groups, int *id, struct error *err)
{
    const char *allowed[OPTIONS];
    int ids[OPTIONS], count = 0, index;
    for (int at = 0; at < OPTIONS; at++) {
        if (options[at].group & groups) {
            ids[count] = at;
            allowed[count++] = options[at].name;
        }
    }
    if (names_find(NAMES_OF(options), name) >= 0 && names_find(NAMES(allowed, count), name) < 0)
        return error_at(err, NOWHERE, "'drove %s' does not take %s", command, name);
    int rc = names_require(NAMES(allowed, count), name, "option", NOWHERE, &index, err);
    *id = rc ? OPTIONS : ids[index];
    return rc;
}

/* Parse the option at `*word`, and leave that at the last word that it took. */
static int parse_option(struct arguments *arguments, char *const **word, unsigned groups, struct error *err)
{
    const char *typed = **word, *equals = strchr(typed, '='), *value = equals ? equals + 1 : NULL;
    const char *name = arena_printf(&arguments->arena, "%.*s", (int)strcspn(typed, "="), typed);
    int id, rc = find_option(name, arguments->words[1], groups, &id, err);
    if (rc)
        return rc;
    const struct option_row *option = &options[id];
    if (option->form && !value && (*word)[1] && strncmp((*word)[1], "--", 2) != 0)
        value = *++*word;
    if (option->form && (!value || !*value))
        return error_at(err, NOWHERE, "%s needs a value: %s %s", name, name, option->form);
    if (!option->form && value)
        return error_at(err, NOWHERE, "%s takes no value", name);
    struct place place = {value ? arena_printf(&arguments->arena, "%s %.120s", name, value) : name, 0};
    arguments->options[arguments->option_count++] =
        (struct option_given){(enum option_id)id, option->group, option->name, option->form, value, place};
    return 0;
}

int arguments_parse(struct arguments *arguments, char *const *words, unsigned groups, struct error *err)
{
    size_t count = 0;
    while (words[count])
        count++;
    *arguments = (struct arguments){.words = words};
    arguments->options = arena_zeroed(&arguments->arena, count, sizeof *arguments->options);
    arguments->operands = arena_zeroed(&arguments->arena, count, sizeof *arguments->operands);
    int rc = 0;
    for (char *const *word = words + 2; *word && rc == 0; word++) {
        if (**word == '-')
            rc = parse_option(arguments, &word, groups, err);
        else
            arguments->operands[arguments->operand_count++] = *word;
    }
    return rc;
}

void arguments_free(struct arguments *arguments)
{
    arena_free(&arguments->arena);
}

const struct option_given *arguments_find(const struct arguments *arguments, enum option_id id)
{
    for (int at = arguments->option_count - 1; at >= 0; at--)
        if (arguments->options[at].id == id)
            return &arguments->options[at];
    return NULL;
}

static void add_shell_word(struct text *out, const char *word)
{
    static const char safe[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_=+/.,:@%";
    const char *quote = *word && !word[strspn(word, safe)] ? "" : "'";
    text_printf(out, "%s%s", out->length ? " " : "", quote);
    for (; *word; word++)
        text_add(out, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    text_puts(out, quote);
}

const char *arguments_value(const struct arguments *arguments, enum option_id id)
{
    const struct option_given *option = arguments_find(arguments, id);
    return option ? option->value : NULL;
}

const char *arguments_as_command(struct arguments *arguments, enum option_id without)
{
    struct text line = {0};
    for (char *const *word = arguments->words; *word; word++)
        if (without == OPTIONS || strcmp(*word, options[without].name) != 0)
            add_shell_word(&line, *word);
    const char *command = arena_printf(&arguments->arena, "%s", text_string(&line));
    text_free(&line);
    return command;
}

const struct option_row *option_row(enum option_id id)
{
    return &options[id];
}

const char *option_heading(enum option_group group)
{
    if (group == GROUP_STUDY)
        return "Options that shape the results, in place of a spec";
    return group & (GROUP_MACHINE | GROUP_PLACE) ? "Options that never change the results" : "Options";
}

static void list_sampled_designs(struct text *help)
{
    for (int at = 0, listed = 0; at < design_names().count; at++)
        if (design_takes_samples(design_at(at)))
            text_printf(help, "%s %s", listed++ ? "," : "", design_at(at)->name);
}

static void list_reducer_kinds(struct text *help)
{
    for (int at = 0; at < reducer_kind_names().count; at++) {
        const char *example = reducer_kind_example(at), *quote = strpbrk(example, "<>") ? "'" : "";
        text_printf(help, "%s %s%s%s%s", at ? "," : "", quote, names_at(reducer_kind_names(), at), example, quote);
    }
    text_puts(help, "; those from min to argmax also take a window, as in mean@100..300");
}

void option_write_help(enum option_id id, struct text *help)
{
    text_clear(help);
    text_puts(help, options[id].help);
    if (id == OPTION_SAMPLE)
        list_sampled_designs(help);
    if (id == OPTION_REDUCE)
        list_reducer_kinds(help);
}

void options_print_help(FILE *out, unsigned groups)
{
    const char *heading = "";
    struct text help = {0};
    for (const struct option_row *option = options; option < options + OPTIONS; option++) {
        if (!(option->group & groups))
            continue;
        if (strcmp(heading, option_heading(option->group)) != 0) {
            heading = option_heading(option->group);
            fprintf(out, "\n%s:\n", heading);
        }
        option_write_help((enum option_id)(option - options), &help);
        fprintf(out, "  %s %-*s %s\n", option->name, 23 - (int)strlen(option->name), option->form ? option->form : "",
                help.chars);
    }
    text_free(&help);
}
