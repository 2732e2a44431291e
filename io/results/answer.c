#include "io/results/answer.h"

#include "base/number.h"

#include <math.h>

struct wanted {
    const char *name;
    struct array **array;
};

static int require_all(struct results *results, const struct wanted *wanted, int count, struct error *err)
{
    int rc = 0;
    for (int at = 0; at < count && rc == 0; at++)
        rc = results_require(results, arena_printf(&results->arena, SEARCH_GROUP "%s", wanted[at].name),
                             wanted[at].array, err);
    return rc;
}

static uint64_t count_configs(struct array *configs)
{
    uint64_t count = 0;
    for (uint64_t at = 0; at < configs->cells; at++)
        count += array_at(configs, at).integer >= 0;
    return count;
}

static int read_factors(struct results *results, const struct array *names, struct answer *answer, struct error *err)
{
    struct text name = {0};
    int rc = 0;
    answer->factor_count = (int)smaller(names->cells, MAX_COLUMNS);
    answer->factors = arena_zeroed(&results->arena, (size_t)answer->factor_count, sizeof(struct array *));
    for (int at = 0; at < answer->factor_count && rc == 0; at++) {
        text_clear(&name);
        rc = array_read_text(names, (uint64_t)at, &name, err);
        if (rc == 0)
            rc = results_require(results, text_string(&name), &answer->factors[at], err);
    }
    text_free(&name);
    return rc;
}

static int read_posterior(struct results *results, struct kept_posterior *posterior, struct error *err)
{
    struct array *generations = NULL, *ess = NULL, **parts = posterior->parts;
    const struct wanted wanted[] = {{"posterior_mean", &parts[POSTERIOR_MEAN]},
                                    {"posterior_sd", &parts[POSTERIOR_SD]},
                                    {"posterior_median", &parts[POSTERIOR_MEDIAN]},
                                    {"posterior_ci95_low", &parts[POSTERIOR_LOW]},
                                    {"posterior_ci95_high", &parts[POSTERIOR_HIGH]},
                                    {"particle_config", &posterior->configs},
                                    {"particle_weight", &posterior->weights},
                                    {"generations", &generations},
                                    {"posterior_ess", &ess}};
    int rc = require_all(results, wanted, COUNT_OF(wanted), err);
    if (rc)
        return rc;
    posterior->generations = array_at(generations, 0).integer > 0 ? array_at(generations, 0).bits : 0;
    posterior->particles = count_configs(posterior->configs);
    posterior->ess = array_real_at(ess, 0);
    struct array *tolerance = results_find(results, SEARCH_GROUP "posterior_tolerance");
    struct array *powers = results_find(results, SEARCH_GROUP "power");
    posterior->is_tempered = powers != NULL;
    posterior->tolerance = tolerance ? array_real_at(tolerance, 0) : NAN;
    if (powers && posterior->generations && posterior->generations <= powers->cells)
        posterior->power = array_real_at(powers, posterior->generations - 1);
    return 0;
}

static int read_archive(struct results *results, struct archive *archive, struct error *err)
{
    const struct wanted wanted[] = {{"x_low", &archive->lows[0]}, {"x_high", &archive->highs[0]},
                                    {"y_low", &archive->lows[1]}, {"y_high", &archive->highs[1]},
                                    {"hits", &archive->hits},     {"occupant", &archive->occupants}};
    int rc = require_all(results, wanted, COUNT_OF(wanted), err);
    if (rc)
        return rc;
    if ((rc = results_keep_string(results, SEARCH_X_COLUMN, &archive->columns[0], err)))
        return rc;
    if ((rc = results_keep_string(results, SEARCH_Y_COLUMN, &archive->columns[1], err)))
        return rc;
    archive->filled = count_configs(archive->occupants);
    return 0;
}

static int read_validation(struct results *results, struct answer *answer, struct error *err)
{
    struct array *validated = results_find(results, SEARCH_VALIDATED), *low, *high;
    answer->is_validated = validated && array_at(validated, 0).integer == 1;
    if (!answer->is_validated)
        return 0;
    int rc = results_require(results, SEARCH_BEST_LOW, &low, err);
    if (rc || (rc = results_require(results, SEARCH_BEST_HIGH, &high, err)))
        return rc;
    answer->low = array_real_at(low, 0);
    answer->high = array_real_at(high, 0);
    return 0;
}

static int read_names(struct results *results, const struct array *names, struct kept_criteria *criteria,
                      struct error *err)
{
    struct text name = {0};
    int rc = 0;
    criteria->count = (int)smaller(names->cells, MAX_REQUIREMENTS);
    criteria->names = arena_zeroed(&results->arena, (size_t)criteria->count, sizeof *criteria->names);
    for (int at = 0; at < criteria->count && rc == 0; at++) {
        text_clear(&name);
        rc = array_read_text(names, (uint64_t)at, &name, err);
        criteria->names[at] = arena_printf(&results->arena, "%s", text_string(&name));
    }
    text_free(&name);
    return rc;
}

static int read_front(struct results *results, struct answer *answer, struct error *err)
{
    struct kept_front *front = &answer->front;
    const struct array *names = results_find(results, SEARCH_GROUP "criterion");
    const struct wanted wanted[] = {
        {"objectives", &front->objectives.values}, {"maximizes", &front->maximizes}, {"front", &front->configs}};
    int rc = names ? require_all(results, wanted, COUNT_OF(wanted), err) : 0;
    if (rc || !names)
        return rc;
    front->length = answer->told ? count_configs(front->configs) : 0;
    return read_names(results, names, &front->objectives, err);
}

static int read_requirements(struct results *results, struct answer *answer, struct error *err)
{
    struct kept_requirements *kept = &answer->requirements;
    const struct array *names = results_find(results, SEARCH_GROUP "requirement");
    struct array *nearest = NULL;
    const struct wanted wanted[] = {{"required", &kept->all.values},
                                    {"miss", &kept->miss},
                                    {"best_required", &kept->value},
                                    {"best_required_ci95_low", &kept->low},
                                    {"best_required_ci95_high", &kept->high},
                                    {"best_meets", &kept->is_met},
                                    {"nearest", &nearest}};
    int rc = names ? require_all(results, wanted, COUNT_OF(wanted), err) : 0;
    if (rc || !names)
        return rc;
    kept->nearest = answer->told ? array_at(nearest, 0).integer : -1;
    return read_names(results, names, &kept->all, err);
}

int results_read_answer(struct results *results, struct answer *answer, struct error *err)
{
    struct array *names = NULL, *told = NULL, *ending = NULL;
    const struct wanted wanted[] = {{"factor", &names},
                                    {"evaluations", &told},
                                    {"ending", &ending},
                                    {"best", &answer->best},
                                    {"best_objective", &answer->best_objective},
                                    {"best_replicates", &answer->best_replicates},
                                    {"best_at_end", &answer->best_at_end}};
    *answer = (struct answer){.low = NAN, .high = NAN};
    if (!results_find(results, SEARCH_ALGORITHM))
        return 0;
    int rc = results_keep_string(results, SEARCH_ALGORITHM, &answer->algorithm, err);
    if (rc)
        return rc;
    if ((rc = results_keep_string(results, SEARCH_OBJECTIVE_COLUMN, &answer->column, err)))
        return rc;
    if ((rc = results_keep_string(results, SEARCH_GOAL, &answer->goal, err)))
        return rc;
    if ((rc = results_keep_string(results, SEARCH_AGGREGATE, &answer->aggregate, err)))
        return rc;
    if ((rc = require_all(results, wanted, COUNT_OF(wanted), err)))
        return rc;
    if ((rc = read_factors(results, names, answer, err)))
        return rc;
    answer->told = array_at(told, 0).bits;
    answer->ending = array_at(ending, 0).bits < ENDINGS ? (enum ending)array_at(ending, 0).bits : ENDING_NONE;
    if ((rc = read_front(results, answer, err)) || (rc = read_requirements(results, answer, err)))
        return rc;
    if (answer->told == 0)
        return 0;
    answer->ranked = count_configs(answer->best);
    if ((rc = read_validation(results, answer, err)))
        return rc;
    if (results_find(results, SEARCH_GROUP "particle"))
        return read_posterior(results, &answer->posterior, err);
    return results_find(results, SEARCH_X_COLUMN) ? read_archive(results, &answer->archive, err) : 0;
}
