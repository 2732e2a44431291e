/* The host's Word: as many 32-cell words as fit one vector. The build defines ISA_AVX512, ISA_AVX2 or neither.
 * Everything has a portable version, and the intrinsics only replace what compilers do badly. */
#ifndef AUTOMATON_WORD_HOST_H
#define AUTOMATON_WORD_HOST_H

#include "drove/philox.h"

#include <string.h>

#if defined(ISA_AVX512)
#include <immintrin.h>
#define LANES 16
#elif defined(ISA_AVX2)
#include <immintrin.h>
#define LANES 8
#elif defined(__SSE2__)
#include <emmintrin.h>
#define LANES 4
#else
#define LANES 4
#endif

typedef uint32_t Word __attribute__((vector_size(4 * LANES)));
typedef uint64_t WordPairs __attribute__((vector_size(4 * LANES)));

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the low half of a pair must be its even lane");

INLINE Word word_all(uint32_t bits)
{
    return (Word){0} + bits;
}

INLINE Word word_load(const uint32_t *from)
{
    Word word;
    memcpy(&word, from, sizeof word);
    return word;
}

INLINE void word_store(uint32_t *to, Word word)
{
    memcpy(to, &word, sizeof word);
}

/* first, first + 1, and so on. */
INLINE Word word_counting_from(uint32_t first)
{
    static const uint32_t lanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return word_load(lanes) + first;
}

/* row[x], where a store of its whole vector may be in flight. Intel's processors cannot pass part of the upper half of
 * such a store to a load, and stall. */
INLINE uint32_t word_just_stored(const uint32_t *row, uint32_t x)
{
#if defined(ISA_AVX512)
    return ((Word)_mm512_permutexvar_epi32((__m512i)word_all(x), (__m512i)word_load(row + (x - x % LANES))))[0];
#else
    return row[x];
#endif
}

INLINE bool word_any(Word word)
{
#if defined(ISA_AVX512)
    return _mm512_test_epi32_mask((__m512i)word, (__m512i)word) != 0;
#elif defined(ISA_AVX2)
    return !_mm256_testz_si256((__m256i)word, (__m256i)word);
#else
    return (((WordPairs)word)[0] | ((WordPairs)word)[1]) != 0;
#endif
}

/* The set bits of each byte. Up to BYTE_SUMS_LIMIT of these can be added before a byte overflows. */
enum { BYTE_SUMS_LIMIT = 31 };

INLINE Word word_byte_sums(Word word)
{
#if defined(ISA_AVX512) || defined(ISA_AVX2)
    __m128i bits_in_nibble = _mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4);
    Word low = word & 0x0F0F0F0FU, high = (word >> 4) & 0x0F0F0F0FU;
#endif
#if defined(ISA_AVX512)
    __m512i table = _mm512_broadcast_i32x4(bits_in_nibble);
    return (Word)_mm512_shuffle_epi8(table, (__m512i)low) + (Word)_mm512_shuffle_epi8(table, (__m512i)high);
#elif defined(ISA_AVX2)
    __m256i table = _mm256_broadcastsi128_si256(bits_in_nibble);
    return (Word)_mm256_shuffle_epi8(table, (__m256i)low) + (Word)_mm256_shuffle_epi8(table, (__m256i)high);
#else
    word -= (word >> 1) & 0x55555555U;
    word = (word & 0x33333333U) + ((word >> 2) & 0x33333333U);
    return (word + (word >> 4)) & 0x0F0F0F0FU;
#endif
}

/* Lanes whose sum is that of all the bytes. */
INLINE Word word_fold_bytes(Word bytes)
{
#if defined(ISA_AVX512)
    return (Word)_mm512_sad_epu8((__m512i)bytes, _mm512_setzero_si512());
#elif defined(ISA_AVX2)
    return (Word)_mm256_sad_epu8((__m256i)bytes, _mm256_setzero_si256());
#else
    Word halves = (bytes & 0x00FF00FFU) + ((bytes >> 8) & 0x00FF00FFU);
    return (halves & 0xFFFFU) + (halves >> 16);
#endif
}

INLINE uint32_t word_sum(Word word)
{
    typedef uint32_t Quarter __attribute__((vector_size(16)));
    union {
        Word whole;
        Quarter parts[LANES / 4];
    } lanes = {word};
    Quarter sum = lanes.parts[0];
    UNROLL
    for (int part = 1; part < LANES / 4; part++)
        sum += lanes.parts[part];
    sum += (Quarter){sum[2], sum[3], sum[0], sum[1]};
    return sum[0] + sum[1];
}

/* The full product of each pair's low half with `factor`. */
INLINE WordPairs pairs_multiply(WordPairs pairs, uint32_t factor)
{
#if defined(ISA_AVX512)
    return (WordPairs)_mm512_mul_epu32((__m512i)pairs, (__m512i)word_all(factor));
#elif defined(ISA_AVX2)
    return (WordPairs)_mm256_mul_epu32((__m256i)pairs, (__m256i)word_all(factor));
#elif defined(__SSE2__)
    return (WordPairs)_mm_mul_epu32((__m128i)pairs, (__m128i)word_all(factor));
#else
    return (pairs & 0xFFFFFFFFU) * factor;
#endif
}

/* What the draws of one pass over the lattice have in common. */
struct dice {
    Word keys[PHILOX_ROUNDS][2];
    uint32_t tick, stream;
};

INLINE void dice_init(struct dice *dice, uint64_t seed, uint32_t tick, uint32_t stream)
{
    for (uint32_t round = 0; round < PHILOX_ROUNDS; round++) {
        dice->keys[round][0] = word_all((uint32_t)seed + round * PHILOX_KEY_STEP_0);
        dice->keys[round][1] = word_all((uint32_t)(seed >> 32) + round * PHILOX_KEY_STEP_1);
    }
    dice->tick = tick;
    dice->stream = stream;
}

/* philox_draw() for the entities from `entity` on, one in each lane.
 * Even and odd lanes run apart, each in the low half of a pair, where the multiplier wants it. The high halves hold
 * rubbish that is never read, and no lane has to move until the end. */
INLINE void dice_draw(const struct dice *dice, uint32_t entity, uint32_t index, Word planes[4])
{
    WordPairs entities = (WordPairs)word_counting_from(entity), tick = (WordPairs)word_all(dice->tick);
    WordPairs stream = (WordPairs)word_all(dice->stream), indices = (WordPairs)word_all(index);
    WordPairs blocks[2][4] = {{entities, tick, stream, indices}, {entities >> 32, tick, stream, indices}};
    UNROLL
    for (int round = 0; round < PHILOX_ROUNDS; round++) {
        UNROLL
        for (int half = 0; half < 2; half++) {
            WordPairs *block = blocks[half];
            WordPairs first = pairs_multiply(block[0], PHILOX_MULTIPLIER_0);
            WordPairs second = pairs_multiply(block[2], PHILOX_MULTIPLIER_1);
            block[0] = (second >> 32) ^ (block[1] ^ (WordPairs)dice->keys[round][0]);
            block[1] = second;
            block[2] = (first >> 32) ^ (block[3] ^ (WordPairs)dice->keys[round][1]);
            block[3] = first;
        }
    }
    UNROLL
    for (int plane = 0; plane < 4; plane++)
        planes[plane] = (Word)((blocks[0][plane] & 0xFFFFFFFFU) | blocks[1][plane] << 32);
}

#endif
