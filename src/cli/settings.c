#include "cli/settings.h"

#include "base/number.h"
#include "cli/option_values.h"

#include <string.h>

#define DEFAULT_SAVE_EVERY_S 30
enum { MAX_SLOWDOWN = 1000 };

static int read_isa(const struct option_given *option, enum isa *isa, struct error *err)
{
    const char *names[1 + ISA_LEVELS] = {"auto"};
    memcpy(names + 1, isa_names, sizeof isa_names);
    int index = 0;
    int rc = option ? names_require(NAMES_OF(names), option->value, "instruction set", option->place, &index, err) : 0;
    if (rc)
        return rc;
    *isa = index ? (enum isa)(index - 1) : isa_best();
    if (option && !isa_is_usable(*isa))
        return error_at(err, option->place, "this processor lacks %s; its best is %s", option->value,
                        isa_names[isa_best()]);
    return 0;
}

struct names settings_backend_names(void)
{
    static const char *const names[] = {"auto", "cpu", "opencl", "both"};
    return NAMES_OF(names);
}

static int read_backend(const struct arguments *arguments, struct workers_options *options, struct error *err)
{
    const struct option_given *backend = arguments_find(arguments, OPTION_BACKEND);
    const struct option_given *device = arguments_find(arguments, OPTION_DEVICE);
    int index = WORKERS_AUTO;
    int rc =
        backend ? names_require(settings_backend_names(), backend->value, "back end", backend->place, &index, err) : 0;
    options->backend = (enum workers_backend)index;
    options->device = device ? device->value : NULL;
    if (rc == 0 && device && options->backend == WORKERS_CPU)
        return error_at(err, device->place, "this clashes with --backend cpu");
    return rc;
}

static int read_policy(const struct option_given *option, enum policy *policy, struct error *err)
{
    int index = POLICY_ASYNC;
    int rc = option ? names_require(NAMES_OF(policy_names), option->value, "policy", option->place, &index, err) : 0;
    *policy = (enum policy)index;
    return rc;
}

static int read_shard(const struct option_given *option, struct shard *shard, struct error *err)
{
    char copy[64], *count = copy;
    if (!option)
        return 0;
    snprintf(copy, sizeof copy, "%s", option->value);
    const char *index = strsep(&count, "/");
    if (!count || !number_parse_count(index, &shard->index) || !number_parse_count(count, &shard->count) ||
        shard->index >= shard->count || shard->count > MAX_SHARDS)
        return error_at(err, option->place, "this needs I/N, where I is from 0 to N - 1 and N is at most %d",
                        MAX_SHARDS);
    return 0;
}

/* RANK:FACTOR or FIRST-LAST:FACTOR. */
static int read_slowdown(const struct option_given *option, int rank, int ranks, double *slowdown, struct error *err)
{
    char copy[64], *factor_text = copy, *last_text;
    uint64_t first, last;
    double factor;
    snprintf(copy, sizeof copy, "%s", option->value);
    last_text = strsep(&factor_text, ":");
    const char *first_text = strsep(&last_text, "-");
    if (!factor_text || !number_parse_count(first_text, &first) ||
        !number_parse_count(last_text ? last_text : first_text, &last) || last < first ||
        !number_parse(factor_text, &factor) || factor < 1 || factor > MAX_SLOWDOWN)
        return error_at(err, option->place, "this needs ranks and a factor from 1 to %d, such as 1:3 or 4-7:2",
                        MAX_SLOWDOWN);
    if (ranks && last >= (uint64_t)ranks)
        return error_at(err, option->place, "this job's ranks end at %d", ranks - 1);
    if (first <= (uint64_t)rank && (uint64_t)rank <= last)
        *slowdown = factor;
    return 0;
}

int settings_read(struct settings *settings, const struct arguments *arguments, int rank, int ranks, struct error *err)
{
    const struct option_given *out = arguments_find(arguments, OPTION_OUT);
    *settings = (struct settings){
        .out = out ? out->value : NULL,
        .trace = arguments_find(arguments, OPTION_TRACE),
        .watch = arguments_find(arguments, OPTION_WATCH),
        .shard = WHOLE_STUDY,
        .resume = arguments_find(arguments, OPTION_RESUME) || arguments_find(arguments, OPTION_RETRY_FAILED),
        .retry_failed = arguments_find(arguments, OPTION_RETRY_FAILED) != NULL,
        .overwrite = arguments_find(arguments, OPTION_OVERWRITE) != NULL,
        .quiet = arguments_find(arguments, OPTION_QUIET) != NULL,
        .save_every_s = DEFAULT_SAVE_EVERY_S,
        .options = {.no_pin = arguments_find(arguments, OPTION_NO_PIN) != NULL},
        .concurrent_given = arguments_find(arguments, OPTION_CONCURRENT) != NULL,
    };
    if (settings->resume && settings->overwrite)
        return error_at(err, NOWHERE, "--resume keeps the results file and --overwrite replaces it; choose one");
    struct limits *limits = &settings->options.limits;
    uint64_t threads = 0, pack = 0;
    int rc = read_backend(arguments, &settings->options, err);
    rc = rc ? rc : read_shard(arguments_find(arguments, OPTION_SHARD), &settings->shard, err);
    rc = rc ? rc : read_isa(arguments_find(arguments, OPTION_ISA), &settings->options.isa, err);
    rc = rc ? rc : option_count_or_auto(arguments_find(arguments, OPTION_THREADS), MAX_CONCURRENT, &threads, err);
    rc = rc ? rc
            : option_count_or_auto(arguments_find(arguments, OPTION_CONCURRENT), MAX_CONCURRENT, &limits->concurrent,
                                   err);
    rc = rc ? rc : option_count_or_auto(arguments_find(arguments, OPTION_PACK), MAX_CONCURRENT, &pack, err);
    rc = rc ? rc : option_size(arguments_find(arguments, OPTION_MEMORY), &limits->memory, err);
    rc = rc ? rc : option_size(arguments_find(arguments, OPTION_GPU_MEMORY), &limits->gpu_memory, err);
    rc = rc ? rc : option_time(arguments_find(arguments, OPTION_TIMEOUT), false, &limits->timeout_s, err);
    rc = rc ? rc : option_time(arguments_find(arguments, OPTION_SAVE_EVERY), true, &settings->save_every_s, err);
    rc = rc ? rc : option_time(arguments_find(arguments, OPTION_TIME_LIMIT), false, &settings->time_limit_s, err);
    rc = rc ? rc : read_policy(arguments_find(arguments, OPTION_POLICY), &settings->policy, err);
    for (const struct option_given *at = arguments->options; at < arguments->options + arguments->option_count; at++)
        if (rc == 0 && at->id == OPTION_SLOW)
            rc = read_slowdown(at, rank, ranks, &settings->options.slowdown, err);
    settings->options.threads = (int)threads;
    settings->options.pack = (int)pack;
    return rc;
}

int settings_find_watched(const struct settings *settings, const struct measure *measure, int *reducer,
                          struct error *err)
{
    const struct option_given *option = settings->watch;
    struct names names = NAMES(measure->reducers, measure->reducer_count);
    struct text final = {0};
    *reducer = -1;
    if (!option)
        return 0;
    text_printf(&final, "%s:final", option->value);
    *reducer = names_find(names, final.chars);
    text_free(&final);
    return *reducer >= 0 ? 0 : names_require(names, option->value, "reducer", option->place, reducer, err);
}

int settings_fit(struct settings *settings, const struct study *study, struct error *err)
{
    const struct limits *spec = &study->limits;
    if (study->search.method && settings->shard.count > 1)
        return error_at(
            err, NOWHERE,
            "a search cannot have --shard, since each batch depends on all before it; give one job more ranks");
    if (study->search.method && settings->retry_failed)
        return error_at(
            err, NOWHERE,
            "a search has already acted on its failed runs, so it cannot have --retry-failed; use --resume");
    settings->shard.grain = study->precision.reducer ? study->plan.replicates : 1;
    struct limits *own = &settings->options.limits;
    own->timeout_s = own->timeout_s > 0 ? own->timeout_s : spec->timeout_s;
    own->concurrent = settings->concurrent_given ? own->concurrent : spec->concurrent;
    own->memory = own->memory ? own->memory : spec->memory;
    own->gpu_memory = own->gpu_memory ? own->gpu_memory : spec->gpu_memory;
    return 0;
}
