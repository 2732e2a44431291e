/* Joins one model file to the serial kind. It is compiled once for each model, with the macros that
 * automaton/driver.c describes. */
#include DROVE_MODEL_FILE /* NOLINT(bugprone-suspicious-include): its functions are static */

#include "serial/driver.h"

static void drove_serial_read_params(const double *values, void *params)
{
    *(Params *)params = drove_params_from(values);
}

static void drove_serial_create(const void *params, void *state, Run *run)
{
    create(params, state, run);
}

static void drove_serial_step(const void *params, void *state, Run *run)
{
    step(params, state, run);
}

#define ACTION(id, help) id,
static void (*const drove_actions[])(const Params *, State *, Run *) = {ACTIONS NULL};
#undef ACTION

static void drove_serial_act(const void *params, void *state, int action, Run *run)
{
    if (drove_actions[action])
        drove_actions[action](params, state, run);
}

static void drove_serial_measure(const void *params, const void *state, double *results)
{
    Stats stats = {0};
    measure(params, state, &stats);
    __builtin_memcpy(results, &stats, sizeof stats);
}

static void drove_serial_destroy(void *state)
{
    destroy(state);
}

#ifdef STATE_HAS_SAVE_AND_LOAD
#ifdef STATE_HAS_NO_POINTERS
#error "define STATE_HAS_NO_POINTERS or STATE_HAS_SAVE_AND_LOAD, but not both"
#endif

static bool drove_serial_save(const void *params, const void *state, void *file)
{
    return save(params, state, file);
}

static bool drove_serial_load(const void *params, void *state, void *file)
{
    return load(params, state, file);
}
#endif

static const struct drove_serial_driver drove_serial_driver = {
    sizeof(Params),
    sizeof(State),
    drove_serial_read_params,
    drove_serial_create,
    drove_serial_step,
    drove_serial_act,
    drove_serial_measure,
    drove_serial_destroy,
#if defined(STATE_HAS_SAVE_AND_LOAD)
    false,
    drove_serial_save,
    drove_serial_load,
#elif defined(STATE_HAS_NO_POINTERS)
    true,
    NULL,
    NULL,
#else
    false,
    NULL,
    NULL,
#endif
};

const struct drove_model DROVE_MODEL_SYMBOL = {
    .schema = {DROVE_DECLARED_SCHEMA}, .kind = DROVE_KIND_SERIAL, .driver = &drove_serial_driver};
