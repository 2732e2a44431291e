/* Targets for specs and options, and for the tables that only make sense within a study. */
#include "tests/fuzz/fuzz.h"

#include "cli/option_spec.h"
#include "cli/option_values.h"
#include "formats/toml_tree.h"
#include "io/spec/spec.h"
#include "runner/command/command.h"
#include "search/search.h"

#include <math.h>
#include <stdlib.h>

#define COMMAND                                                                                  \
    "model = 'command'\n[command]\nargv = ['{spec_dir}/sim', '--rate={rate}', '{{{seed32}}}']\n" \
    "stats = ['Cases', 'Total']\noutput = 'out.csv'\n[command.params]\n"                         \
    "rate = { type = 'real', default = 0.5, min = 0, max = 1, help = 'Of spread' }\n"            \
    "mode = { type = 'choice', default = 'a', choices = ['a', '-O2'] }\n"                        \
    "[run]\nsteps = 20\ntimeout_s = '1:30'\n[measure]\nstats_every = 3\n"

#define SEARCH(algorithm)                                                                                \
    "model = 'probe'\n[search]\nmax_evaluations = 40\nbatch_size = 4\nlookahead = 2\n"                   \
    "objective = { column = 'Clock:max', aggregate = 'mean' }\nalgorithm = '" algorithm "'\nspace = [\n" \
    "{ param = 'ticket', range = { min = 1, max = 9 }, scale = 'log' }, { param = 'loaded', levels = 'all' }"
#define AND_NORMAL ", { param = 'offset', range = { min = -1, max = 2.5 }, normal = { mean = 3, sd = 0.5 } }]\n"

/* With kept inputs no file is opened, and with no bundle no code is loaded. NULL if the study is refused. */
static struct study *load_tree(const struct node *root, const char *input)
{
    const struct kept_input kept[] = {{.name = "initial", .text = input},
                                      {.name = "edges", .text = input},
                                      {.name = "table", .text = input},
                                      {.name = "wet", .text = input},
                                      {0}};
    struct study *study = alloc_zeroed(1, sizeof *study);
    struct error err = {{0}};
    study->folder = "/folder";
    if (fuzz_is_taken(spec_read(&(struct spec_source){.root = root, .kept_inputs = kept}, study, &err), &err))
        return study;
    study_destroy(study);
    return NULL;
}

static struct study *load_spec(const char *spec, const char *input, struct arena *arena)
{
    struct node *root;
    struct error err = {{0}};
    return fuzz_is_taken(toml_tree_parse(spec, "spec", arena, &root, &err), &err) ? load_tree(root, input) : NULL;
}

static void check_config(const struct plan *plan, const struct plan *again, uint64_t config)
{
    double values[MAX_COLUMNS], values_again[MAX_COLUMNS];
    REQUIRE(plan_example(plan, config, values) == plan_example(again, config, values_again));
    for (int at = 0; at < plan_column_count(plan); at++) {
        const struct column *column = &plan->columns[at];
        REQUIRE(values[at] == values_again[at] && values[at] >= column->low && values[at] <= column->high);
    }
}

static void check_observed(const struct measure *measure, const struct observed *again)
{
    const struct observed *observed = &measure->observed;
    REQUIRE(observed->form == again->form && observed->rows == again->rows);
    REQUIRE(observed->column_count == again->column_count && !observed->form == !observed->rows);
    for (uint32_t row = 0; row < observed->rows; row++) {
        double tick = observed->ticks[row];
        REQUIRE(tick == again->ticks[row] && (row == 0 || tick >= observed->ticks[row - 1]));
        REQUIRE(tick <= measure->last_tick && measure_is_sampled(measure, (uint32_t)tick));
        for (int at = 0; at < observed->column_count; at++) {
            double value = observed->columns[at].values[row], same = again->columns[at].values[row];
            double spread = observed->columns[at].spreads[row];
            REQUIRE(isnan(value) ? isnan(same)
                                 : value == same && distance_term(observed_form(observed), value, value, spread) == 0);
            REQUIRE(isnan(value) || distance_term(observed_form(observed), value, tick - 3, spread) >= 0);
        }
    }
}

static void tell_batch(struct search *search, struct range configs)
{
    uint64_t runs = configs.count * search->history.options->replicates;
    double *outputs = alloc_zeroed(runs, sizeof *outputs);
    for (uint64_t at = 0; at < runs; at++)
        outputs[at] = at % 7 == 3 ? NAN : search_candidate(search, configs.first + at % configs.count)->values[0];
    const double *columns[OUTPUTS];
    for (int output = 0; output < OUTPUTS; output++)
        columns[output] = outputs;
    search_tell(search, columns);
    free(outputs);
}

/* Whatever settings are taken must give a search that stays in its space, and that the resolved spec repeats. */
static void check_search(const struct study *study, const struct study *again)
{
    if (!study->search.method || plan_runs(&study->plan) > 200)
        return;
    struct search *search = search_create(&study->search), *twin = search_create(&again->search);
    for (struct range configs; (configs = search_awaited(search)).count;) {
        REQUIRE(search_awaited(twin).count == configs.count);
        for (uint64_t config = configs.first; config < configs.first + configs.count; config++) {
            for (int at = 0; at < search->history.factors; at++) {
                double value = search_candidate(search, config)->values[at];
                const struct factor *factor = &study->search.space->factors[at];
                REQUIRE(value == search_candidate(twin, config)->values[at] && value >= factor->min &&
                        value <= factor->max);
            }
        }
        REQUIRE(search->history.asked - search->history.told <= study->plan.proposals.length);
        tell_batch(search, configs);
        tell_batch(twin, configs);
    }
    REQUIRE(search->ending != ENDING_NONE);
    search_destroy(search);
    search_destroy(twin);
}

/* Other ranks get only the resolved spec, which must give them the same study. Destroys the study, if there is one. */
static bool check_study(struct study *study, const char *input, struct arena *arena)
{
    if (!study)
        return false;
    struct study *again = load_spec(study->resolved.chars, input, arena);
    REQUIRE(again && strcmp(again->resolved.chars, study->resolved.chars) == 0);
    uint64_t configs = study->plan.configs;
    REQUIRE(configs && configs == again->plan.configs && plan_runs(&study->plan) <= MAX_RUNS);
    for (uint64_t third = 0; third <= 3; third++)
        check_config(&study->plan, &again->plan, (configs - 1) * third / 3);
    check_observed(&study->measure, &again->measure.observed);
    check_search(study, again);
    study_destroy(again);
    study_destroy(study);
    return true;
}

/* A form feed may follow the spec, and then the text of its inputs. */
static bool read_spec(struct bytes bytes, struct arena *arena)
{
    char *rest = fuzz_text(bytes, arena), *spec = strsep(&rest, "\f");
    const char *input = rest ? rest : "";
    return spec && !fuzz_is_vast(input) && check_study(load_spec(spec, input, arena), input, arena);
}

static void read_as_numbers(const struct option_given *option)
{
    struct error err = {{0}};
    double seconds = 0;
    uint64_t bytes = 0, count = 1;
    REQUIRE(!fuzz_is_taken(option_time(option, false, &seconds, &err), &err) || seconds > 0);
    REQUIRE(!fuzz_is_taken(option_size(option, &bytes, &err), &err) || bytes > 0);
    REQUIRE(!fuzz_is_taken(option_count_or_auto(option, 9, &count, &err), &err) || (count >= 1 && count <= 9));
}

/* A word to a line, in any encoding or none. */
static bool read_options(struct bytes bytes, struct arena *arena)
{
    char *rest = arena_printf(arena, "drove\nrun\n%s", fuzz_string(bytes, arena));
    char **words = arena_zeroed(arena, bytes.length + 4, sizeof *words);
    for (int count = 0; rest; count++)
        words[count] = arena_printf(arena, "%s", strsep(&rest, "\n"));
    struct arguments arguments;
    struct error err = {{0}};
    struct node *root = NULL;
    bool is_taken = fuzz_is_taken(arguments_parse(&arguments, words, GROUP_STUDY | GROUP_MACHINE, &err), &err) &&
                    arguments.operand_count == 1 &&
                    fuzz_is_taken(option_spec_build(&arguments, arguments.operands[0], arena, &root, &err), &err) &&
                    check_study(load_tree(root, "01\n10"), "01\n10", arena);
    for (int at = 0; at < arguments.option_count; at++)
        if (arguments.options[at].value)
            read_as_numbers(&arguments.options[at]);
    arguments_free(&arguments);
    return is_taken;
}

static bool read_table_text(const char *opening, struct bytes bytes, struct arena *arena)
{
    const char *table = fuzz_text(bytes, arena);
    struct text spec = {0};
    text_printf(&spec, "%s\ntable_text = ", opening);
    text_quote(&spec, table ? table : "");
    bool is_taken = check_study(load_spec(spec.chars, "", arena), "", arena);
    text_free(&spec);
    return is_taken;
}

static bool read_design(struct bytes bytes, struct arena *arena)
{
    return read_table_text("model = 'probe'\n[[block]]\ndesign = 'table'", bytes, arena);
}

static bool read_observed(struct bytes bytes, struct arena *arena)
{
    return read_table_text("model = 'probe'\nrun.warmup = 1\nmeasure.stats_every = 2\n[observed]\ntick = 'day'\n"
                           "match = { Heads = 'in_bed', Clock = 'b' }\ndistance = 'poisson'",
                           bytes, arena);
}

static bool read_output(struct bytes bytes, struct arena *arena)
{
    static struct arena lasting;
    static const struct study *study;
    study = study ? study : load_spec(COMMAND, "", &lasting);
    REQUIRE(study);
    char *output = fuzz_text(bytes, arena);
    struct command_rows rows = {0};
    struct error err = {{0}};
    bool is_taken = output && fuzz_is_taken(command_read_output(study->model->driver, output, &rows, &err), &err);
    REQUIRE(!is_taken || (rows.count && rows.ticks[rows.count - 1] <= study->measure.last_tick));
    for (size_t at = 1; is_taken && at < rows.count; at++)
        REQUIRE(rows.ticks[at] > rows.ticks[at - 1] && measure_is_sampled(&study->measure, rows.ticks[at - 1]));
    command_rows_free(&rows);
    return is_taken;
}

const struct fuzz_target fuzz_study_targets[] = {
    {"spec", read_spec,
     SEEDS(SEED("model = 'sir'\n[run]\nwarmup = 2\nsteps = 30\nreplicates = 4\n"
                "stop = { condition = 'Infected <= 0', min_tick = 5 }\n[measure]\nseries_every = 10\n"
                "reducers = [{ column = 'Infected', kinds = ['first>=5', 'mean@1..9'] }]\n"
                "[[action]]\nid = 'seed_outbreak'\nname = 'wave'\ntick = 3\n"
                "[[block]]\nfactors = [{ action = 'wave', range = { min = 1, max = 9, step = 4 } }]\n"),
           SEED("model = 'probe'\nset = { label = 'two words' }\nseeds = { root = 7, scheme = 'independent' }\n"
                "[[block]]\ndesign = 'lhs'\nsamples = 5\nfactors = [{ param = 'loaded', levels = 'all' },\n"
                "{ param = 'offset', range = { min = 1e-3, max = 9.5 }, scale = 'log' }]\n"
                "[[block]]\ndesign = 'zip'\nfactors = [{ param = 'bias', values = [0.1, 1] }]\n"),
           SEED("model = 'probe'\n[[block]]\ndesign = 'morris'\nsamples = 4\nlevels = 6\nfactors = [\n"
                "{ param = 'ticket', range = { min = 1, max = 90 } }, { param = 'label', levels = 'all' }]\n"),
           SEED(COMMAND "[observed]\ntick = 't'\nmatch = { Total = 'n' }\ntable_text = \"t,n\\n3,-1.5\"\n"),
           SEED(COMMAND), SEED("model = 'gossip'\ninputs.edges = 'e'\nexecution.memory = '4G'\n\f0 1\n1 2\n"),
           SEED("model = 'herd'\ninputs.initial = 'm'\n\fx,y\n1,2\n"),
           SEED("model = 'moss'\ninputs.wet = 'r'\n\f0.5,1\n2,3\n"),
           SEED("model = 'moss'\ninputs.wet = { file = 'r', nodata = 0, missing = [-9], header = true, index = true }\n"
                "\f0,1,2\n0,-9,1\n1,2,NA\n"),
           SEED("model = 'gossip'\ninputs.edges = { file = 'e', named = true, simplify = true, header = false }\n\fa "
                "1\n1 1\n"),
           SEED(COMMAND "[observed]\nstart = 2020-02-27\ntick_length = '1d'\nmatch = { Total = 'n' }\ntable_text = "
                        "\"date,n\\n13/03/2020 00:00,1\"\n"),
           SEED("model = 'moss'\ninputs.table = 't'\n\ftick,rain\n4,1\n"))},
    {"search", read_spec,
     SEEDS(SEED(SEARCH("genetic") "]\n[search.genetic]\npopulation = 4\nmutation_rate = 0.5\n"),
           SEED(SEARCH("hill_climb") AND_NORMAL "hill_climb = { patience = 1, reevaluate = true }\n"),
           SEED(SEARCH("cma_es") AND_NORMAL "cma_es = { population = 4, sigma = 0.1, restarts = 1 }\n"),
           SEED(SEARCH("abc_smc") AND_NORMAL "abc_smc = { population = 10, quantile = 0.5 }\n"),
           SEED(SEARCH("pse") AND_NORMAL
                "[search.pse]\ninitial_samples = 5\nx_axis = { column = 'Heads:min', cells = 3 }\n"
                "y_axis = { column = 'Clock:argmax', cells = 2, min = 0, max = 5 }\n"),
           SEED("model = 'probe'\nrun.replicates = 20\nadaptive = { column = 'Heads:mean', half_width = 0.5 }\n"))},
    {"options", read_options,
     SEEDS(SEED("sir\n--act\nseed_outbreak@3\n--vary\naction.seed_outbreak=1:9:2\n--reduce\nInfected:first>=5\n"
                "--stop\nInfected <= 0\n--steps=20\n--warmup\n2\n--input\ninitial=grid\n--timeout\n1:30"),
           SEED("probe\n--vary\noffset=-0.1:0.7:0.1\n--vary\nlabel=all\n--set\nloaded=TRUE\n--reps\n3\n--seed\n9"),
           SEED("probe\n--sample\noat:3\n--vary\nticket=6:9\n--vary\nbias=0:0.2"),
           SEED("probe\n--sample\nsaltelli:4\n--vary\nloaded=all\n--vary\noffset=-1:1"),
           SEED("probe\n--sample\nrandom:8\n--design-seed\n1\n--vary\nticket=0:9\n--vary\nbias=0.1,0.2\n--memory=4G"))},
    {"design", read_design,
     SEEDS(SEED("Title\n,bias,Ticket,label\n0,0.25,128.0,\"a,\"\"b\"\"\"\n1,.5,7,plain\n"),
           SEED("config;offset;loaded\n0;-0,25;TRUE\n"), SEED("\"bias\" \"pole\"\n\"1\" 0.25 3\n"))},
    {"observed", read_observed,
     SEEDS(SEED("By day\n,Day,In bed,remark,b\n0,5,2.5,\"a, b\",NA\n1,1,,x,7\n2,5,0,,1e3\n"),
           SEED("b;day;in_bed;\n#N/A;3;0,25;late\n4;1;NaN\n"), SEED("\"day\" \"b\" \"in_bed\"\n\"1\" 3 0 9\n"))},
    {"output", read_output,
     SEEDS(
         SEED("# log\ntick,cases,Total,other\n0,1,2,x\n2,NA,-Inf\n7,,1e3\n"), SEED("Cases;Total\n0,5;1\n2;3\n"),
         SEED(
             "Total Cases now\nTime (s) Cases Total\n-- --\n0 1.D0 2\n2 1 3\nslow\nTime (s) Total Cases\n3 1 1\n9 s in "
             "all\n"),
         SEED("# step,Cases,Total,Total\n\"1\",0,1,2,2\n\"2\",\"1\",1,2,2\na,b,c,d\n0,1,1,1\n"))},
    {0}};
