/* How rules that run in parallel report a failure or a refusal. The first message of each is kept. */
#ifndef DROVE_COMMON_DIAGNOSTICS_H
#define DROVE_COMMON_DIAGNOSTICS_H

#include "common/portable.h"

enum { DROVE_DIAGNOSTIC_CHARS = 156 };

struct drove_diagnostic {
    uint32_t after_tick; /* one more than its tick, or 0 if there is none */
    char text[DROVE_DIAGNOSTIC_CHARS];
};

struct drove_diagnostics {
    struct drove_diagnostic failure, refusal;
};

#endif
