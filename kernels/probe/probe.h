/* Sums that a device must do exactly as the host does. Both compile this file, and their answers are compared. */
#ifndef PROBE_PROBE_H
#define PROBE_PROBE_H

#include "automaton/joint_table.h"
#include "common/pack.h"
#include "common/philox.h"
#if PROBES_DOUBLES
#include "drove/maths.h"
#endif

enum probe_topic {
    PROBE_LAYOUT,
    PROBE_INTEGERS,
    PROBE_DRAWS,
    PROBE_ROUNDING, /* the first that needs doubles */
    PROBE_CONTRACTION,
    PROBE_DIVISION,
    PROBE_SUBNORMALS,
    PROBE_MATHS,
    PROBE_FLOATS, /* the first that only some models need */
    PROBE_FLOAT_DIVISION,
    PROBE_FLOAT_SUBNORMALS,
    PROBE_TOPICS
};

enum { PROBE_QUESTIONS = 256 };

#if PROBES_DOUBLES
/* Between 1 and 2. */
DROVE_INLINE double probe_real(uint64_t bits)
{
    return drove_maths_from_bits(0x3FF0000000000000U | bits >> 12);
}

DROVE_INLINE double probe_real_answer(uint32_t topic, double a, double b, double c)
{
    switch (topic) {
    case PROBE_ROUNDING:
        return (a + b) * (c - (double)(uint32_t)(a * 1000));
    case PROBE_CONTRACTION:
        return a * b - c;
    case PROBE_DIVISION:
        return a / b + square_root(c);
    case PROBE_SUBNORMALS:
        return a * 0x1p-1000 * (b * 0x1p-50);
    case PROBE_MATHS:
        return natural_exp(40 * (a - b)) * natural_log(c) * power(a, b) * sine(100 * c);
    case PROBE_FLOATS:
        return (float)a * (float)b - (float)c;
    case PROBE_FLOAT_DIVISION:
        return (float)a / (float)b + (float)square_root((float)c);
    default:
        return (float)a * 0x1p-100F * ((float)b * 0x1p-35F);
    }
}
#endif

/* A question is 64 random bits, which come from memory so that no compiler can work the answer out. */
DROVE_INLINE uint64_t probe_answer(uint32_t topic, uint64_t question)
{
    uint64_t second = drove_hash_mix(question), third = drove_hash_mix(second);
    uint32_t low = (uint32_t)question, high = (uint32_t)(question >> 32);
    if (topic == PROBE_LAYOUT)
        return (uint64_t)sizeof(struct drove_joint_table) << 40 | (uint64_t)sizeof(struct drove_joint_term) << 32 |
               sizeof(struct drove_pack_options) << 24 | sizeof(struct drove_slot) << 16 |
               sizeof(struct drove_move_table);
    if (topic == PROBE_INTEGERS)
        return third + (uint64_t)(low / (high % 16384 + 1)) + (uint64_t)(low >> high % 32);
    if (topic == PROBE_DRAWS)
        return drove_philox_draw_64(question, second, DROVE_STREAM_STEP, low);
#if PROBES_DOUBLES
    union drove_maths_bits answer = {
        probe_real_answer(topic, probe_real(question), probe_real(second), probe_real(third))};
    return answer.bits;
#else
    return 0;
#endif
}

#endif
