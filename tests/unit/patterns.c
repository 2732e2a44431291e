#include "tests/unit/patterns.h"

#include "run/stepper.h"

#include <math.h>
#include <stdlib.h>

enum { SIDE = 32, STEPS = 100 };

#define MODEL                                                                                                     \
    "model = 'sir'\nset = { grid_width = %d, grid_height = %d }\nseeds = { root = %d, scheme = 'independent' }\n" \
    "run = { steps = %d, stop = { condition = 'Infected <= 0' } }\n"                                              \
    "measure = { series_every = 0, default_reducers = false, reducers = [{ column = 'Infected', kinds = ['max', " \
    "'argmax'] }] }\n"

/* A study of one run, whose rates and seed are set anew for each call, and the outputs of the calls so far. */
static struct study *single;
static struct stepper *stepper;
static double (*found)[2];
static size_t found_count;

static void run_sir(const double *values, int factors, uint64_t seed, double outputs[OUTPUTS])
{
    static const char *const ids[] = {"infection_rate", "recovery_rate"};
    struct plan *plan = &single->plan;
    for (int at = 0; at < factors && at < COUNT_OF(ids); at++)
        plan->columns[names_find(NAMES(plan->columns, plan->param_count), ids[at])].fixed = values[at];
    plan->root_seed = seed;
    stepper->recorder.config = UINT64_MAX; /* so that it reads the values again */
    struct error err;
    bool started;
    if (stepper_begin(stepper, 0, &started, &err) || !started)
        abort();
    struct outcome *outcome = stepper_end(stepper, stepper_advance(stepper, STEPS + 1), 0);
    found[found_count][0] = outputs[OUTPUT_X] = outputs[OUTPUT_OBJECTIVE] = outcome->numbers[0];
    found[found_count++][1] = outputs[OUTPUT_Y] = outcome->numbers[1];
    free(outcome);
}

static void search_with(const char *algorithm, int budget, int seed, const char *keys, const char *axes)
{
    struct study *study = unit_study(MODEL "[search]\nalgorithm = '%s'\nmax_evaluations = %d\n"
                                           "space = [{ param = 'infection_rate', range = { min = 0, max = 1 } }, "
                                           "{ param = 'recovery_rate', range = { min = 0, max = 1 } }]\n%s\n%s",
                                     SIDE, SIDE, seed, STEPS, algorithm, budget, keys ? keys : "", axes);
    study->search.validation_runs = 0; /* which would give the baseline more runs */
    search_destroy(function_search_run(study, run_sir));
    study_destroy(study);
}

/* Apart from the method's own counting. */
static int cells_filled(size_t first, size_t count, int cells, const double low[2], const double high[2])
{
    bool *is_hit = alloc_zeroed((size_t)cells * (size_t)cells, sizeof *is_hit);
    int filled = 0;
    for (size_t at = first; at < first + count; at++) {
        int cell = 0;
        for (int axis = 0; axis < 2; axis++)
            cell =
                cell * cells + (int)fmin((found[at][axis] - low[axis]) * cells / (high[axis] - low[axis]), cells - 1);
        filled += !is_hit[cell];
        is_hit[cell] = true;
    }
    free(is_hit);
    return filled;
}

struct patterns patterns_compare(int budget, int cells, bool given_ends, const char *keys, int seed)
{
    single = unit_study(MODEL, SIDE, SIDE, seed, STEPS);
    stepper = stepper_create(single);
    found = alloc_zeroed(2 * (size_t)budget, sizeof *found);
    found_count = 0;
    double low[2] = {0, 0}, high[2] = {SIDE * SIDE, STEPS};
    struct text axes = {0};
    for (int axis = 0; axis < 2; axis++) {
        text_printf(&axes, "pse.%c_axis = { column = 'Infected:%s', cells = %d", "xy"[axis], axis ? "argmax" : "max",
                    cells);
        if (given_ends)
            text_printf(&axes, ", min = 0, max = %g", high[axis]);
        text_puts(&axes, " }\n");
    }
    search_with("pse", budget, seed, keys, axes.chars);
    search_with("random", budget, seed, NULL, "objective = { column = 'Infected:max' }");
    for (int axis = 0; axis < 2 && !given_ends; axis++) {
        low[axis] = high[axis] = found[0][axis];
        for (size_t at = 0; at < found_count; at++) {
            low[axis] = fmin(low[axis], found[at][axis]);
            high[axis] = fmax(high[axis], found[at][axis]);
        }
    }
    struct patterns patterns = {cells_filled(0, (size_t)budget, cells, low, high),
                                cells_filled((size_t)budget, (size_t)budget, cells, low, high)};
    text_free(&axes);
    free(found);
    stepper_destroy(stepper);
    study_destroy(single);
    return patterns;
}
