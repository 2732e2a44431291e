/* The device's Word: one work-item carries one 32-cell word. The counterpart of common/word_host.h. */

#include "common/philox.h"

typedef uint32_t drove_word;

DROVE_INLINE drove_word drove_word_all(uint32_t bits)
{
    return bits;
}

DROVE_INLINE bool drove_word_any(drove_word word)
{
    return word != 0;
}

struct drove_rng {
    uint64_t seed;
    uint32_t tick, stream;
};

DROVE_INLINE void drove_rng_draw(const struct drove_rng *rng, uint32_t entity, uint32_t index, drove_word planes[4])
{
    struct drove_philox block = drove_philox_draw(rng->seed, entity, rng->tick, rng->stream, index);
    UNROLL
    for (int plane = 0; plane < 4; plane++)
        planes[plane] = block.word[plane];
}
