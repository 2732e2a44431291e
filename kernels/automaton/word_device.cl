/* The device's Word: one work-item carries one 32-cell word. The counterpart of word_host.h. */

#include "drove/philox.h"

typedef uint32_t Word;

INLINE Word word_all(uint32_t bits)
{
    return bits;
}

INLINE bool word_any(Word word)
{
    return word != 0;
}

struct dice {
    uint64_t seed;
    uint32_t tick, stream;
};

INLINE void dice_draw(const struct dice *dice, uint32_t entity, uint32_t index, Word planes[4])
{
    struct philox block = philox_draw(dice->seed, entity, dice->tick, dice->stream, index);
    UNROLL
    for (int plane = 0; plane < 4; plane++)
        planes[plane] = block.word[plane];
}
