#include "cli/job_options.h"

#include "base/number.h"
#include "cli/option_values.h"
#include "trace/chrome.h"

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

struct names job_options_backend_names(void)
{
    static const char *const names[] = {"auto", "cpu", "opencl", "both"};
    return NAMES_OF(names);
}

static int read_backend(const struct arguments *arguments, struct workers_options *options, struct error *err)
{
    const struct option_given *backend = arguments_find(arguments, OPTION_BACKEND);
    const struct option_given *device = arguments_find(arguments, OPTION_DEVICE);
    int index = WORKERS_AUTO;
    int rc = backend
                 ? names_require(job_options_backend_names(), backend->value, "back end", backend->place, &index, err)
                 : 0;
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

int job_options_read(struct job_options *options, const struct arguments *arguments, int rank, int ranks,
                     struct error *err)
{
    const struct option_given *watch = arguments_find(arguments, OPTION_WATCH);
    *options = (struct job_options){
        .out = arguments_value(arguments, OPTION_OUT),
        .trace = option_side_file(arguments_find(arguments, OPTION_TRACE), CHROME_OPENING),
        .watch = watch ? watch->value : NULL,
        .watch_place = watch ? watch->place : NOWHERE,
        .shard = WHOLE_STUDY,
        .resume = arguments_find(arguments, OPTION_RESUME) || arguments_find(arguments, OPTION_RETRY_FAILED),
        .retry_failed = arguments_find(arguments, OPTION_RETRY_FAILED) != NULL,
        .overwrite = arguments_find(arguments, OPTION_OVERWRITE) != NULL,
        .save_every_s = DEFAULT_SAVE_EVERY_S,
        .workers = {.no_pin = arguments_find(arguments, OPTION_NO_PIN) != NULL},
        .concurrent_given = arguments_find(arguments, OPTION_CONCURRENT) != NULL,
    };
    if (options->resume && options->overwrite)
        return error_at(err, NOWHERE, "--resume keeps the results file and --overwrite replaces it; choose one");
    struct limits *limits = &options->workers.limits;
    uint64_t threads = 0, pack = 0;
    int rc = read_backend(arguments, &options->workers, err);
    if (rc)
        return rc;
    if ((rc = read_shard(arguments_find(arguments, OPTION_SHARD), &options->shard, err)))
        return rc;
    if ((rc = read_isa(arguments_find(arguments, OPTION_ISA), &options->workers.isa, err)))
        return rc;
    if ((rc = option_count_or_auto(arguments_find(arguments, OPTION_THREADS), MAX_CONCURRENT, &threads, err)))
        return rc;
    if ((rc = option_count_or_auto(arguments_find(arguments, OPTION_CONCURRENT), MAX_CONCURRENT, &limits->concurrent,
                                   err)))
        return rc;
    if ((rc = option_count_or_auto(arguments_find(arguments, OPTION_PACK), MAX_CONCURRENT, &pack, err)))
        return rc;
    if ((rc = option_size(arguments_find(arguments, OPTION_MEMORY), &limits->memory, err)))
        return rc;
    if ((rc = option_size(arguments_find(arguments, OPTION_GPU_MEMORY), &limits->gpu_memory, err)))
        return rc;
    if ((rc = option_time(arguments_find(arguments, OPTION_TIMEOUT), false, &limits->timeout_s, err)))
        return rc;
    if ((rc = option_time(arguments_find(arguments, OPTION_SAVE_EVERY), true, &options->save_every_s, err)))
        return rc;
    if ((rc = option_time(arguments_find(arguments, OPTION_TIME_LIMIT), false, &options->time_limit_s, err)))
        return rc;
    if ((rc = read_policy(arguments_find(arguments, OPTION_POLICY), &options->policy, err)))
        return rc;
    for (const struct option_given *at = arguments->options; at < arguments->options + arguments->option_count; at++)
        if (rc == 0 && at->id == OPTION_SLOW)
            rc = read_slowdown(at, rank, ranks, &options->workers.slowdown, err);
    options->workers.threads = (int)threads;
    options->workers.pack = (int)pack;
    return rc;
}
