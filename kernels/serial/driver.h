/* What the serial driver, compiled with one model, offers the engine. */
#ifndef DROVE_SERIAL_DRIVER_H
#define DROVE_SERIAL_DRIVER_H

#include "serial/run.h"

struct drove_serial_driver {
    size_t params_size, state_size;
    void (*read_params)(const double *values, void *params);
    void (*create)(const void *params, void *state, Run *run);
    void (*step)(const void *params, void *state, Run *run);
    void (*act)(const void *params, void *state, int action, Run *run);
    void (*measure)(const void *params, const void *state, double *stats);
    void (*destroy)(void *state);
    bool has_no_pointers;
    /* NULL unless the model has its own. `file` is a FILE, a name that the model may have for itself. */
    bool (*save)(const void *params, const void *state, void *file);
    bool (*load)(const void *params, void *state, void *file);
};

#endif
