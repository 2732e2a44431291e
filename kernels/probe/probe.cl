/* The host defines PROBES_DOUBLES as 0 or 1. */
#include "probe/probe.h"

/* Each answer takes its question's place. The second dimension is the topic. */
__kernel void probe(DROVE_GLOBAL uint64_t *answers)
{
    size_t at = get_global_id(1) * PROBE_QUESTIONS + get_global_id(0);
    answers[at] = probe_answer((uint32_t)get_global_id(1), answers[at]);
}
