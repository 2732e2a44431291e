/* How rules that run in parallel report a failure or a refusal. The first complaint of each sort stands. */
#ifndef DROVE_TROUBLE_H
#define DROVE_TROUBLE_H

#include "drove/portable.h"

enum { COMPLAINT_CHARS = 156 };

struct complaint {
    uint32_t after_tick; /* one more than its tick, or 0 if there is none */
    char text[COMPLAINT_CHARS];
};

struct trouble {
    struct complaint failure, refusal;
};

#endif
