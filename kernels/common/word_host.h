/* The host's Word: as many 32-bit words as fit one vector, such as those of an automaton's cells. The build defines
 * DROVE_ISA_AVX512, DROVE_ISA_AVX2 or neither. Everything has a portable version, and the intrinsics only replace what
 * compilers do badly. */
#ifndef DROVE_COMMON_WORD_HOST_H
#define DROVE_COMMON_WORD_HOST_H

#include "common/philox.h"

/* These keep the intrinsics' headers from including stdlib.h, whose names a model may have used, such as `random`. */
/* NOLINTBEGIN(bugprone-reserved-identifier): they are GCC's and Clang's guards of mm_malloc.h */
#define _MM_MALLOC_H_INCLUDED
#define __MM_MALLOC_H
/* NOLINTEND(bugprone-reserved-identifier) */

#if defined(DROVE_ISA_AVX512)
#include <immintrin.h>
#define DROVE_LANES 16
#elif defined(DROVE_ISA_AVX2)
#include <immintrin.h>
#define DROVE_LANES 8
#elif defined(__SSE2__)
#include <emmintrin.h>
#define DROVE_LANES 4
#else
#define DROVE_LANES 4
#endif

typedef uint32_t drove_word __attribute__((vector_size(4 * DROVE_LANES)));
typedef uint64_t drove_word_pairs __attribute__((vector_size(4 * DROVE_LANES)));

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the low half of a pair must be its even lane");

DROVE_INLINE drove_word drove_word_all(uint32_t bits)
{
    return (drove_word){0} + bits;
}

DROVE_INLINE drove_word drove_word_load(const uint32_t *from)
{
    drove_word word;
    __builtin_memcpy(&word, from, sizeof word);
    return word;
}

DROVE_INLINE void drove_word_store(uint32_t *to, drove_word word)
{
    __builtin_memcpy(to, &word, sizeof word);
}

/* first, first + 1, and so on. */
DROVE_INLINE drove_word drove_word_counting_from(uint32_t first)
{
    static const uint32_t lanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return drove_word_load(lanes) + first;
}

/* row[x], where a store of its whole vector may be in flight. Intel's processors cannot pass part of the upper half of
 * such a store to a load, and stall. */
DROVE_INLINE uint32_t drove_word_just_stored(const uint32_t *row, uint32_t x)
{
#if defined(DROVE_ISA_AVX512)
    return ((drove_word)_mm512_permutexvar_epi32((__m512i)drove_word_all(x),
                                                 (__m512i)drove_word_load(row + (x - x % DROVE_LANES))))[0];
#else
    return row[x];
#endif
}

DROVE_INLINE bool drove_word_any(drove_word word)
{
#if defined(DROVE_ISA_AVX512)
    return _mm512_test_epi32_mask((__m512i)word, (__m512i)word) != 0;
#elif defined(DROVE_ISA_AVX2)
    return !_mm256_testz_si256((__m256i)word, (__m256i)word);
#else
    return (((drove_word_pairs)word)[0] | ((drove_word_pairs)word)[1]) != 0;
#endif
}

/* The set bits of each byte. Up to DROVE_BYTE_SUMS_LIMIT of these can be added before a byte overflows. */
enum { DROVE_BYTE_SUMS_LIMIT = 31 };

DROVE_INLINE drove_word drove_word_byte_sums(drove_word word)
{
#if defined(DROVE_ISA_AVX512) || defined(DROVE_ISA_AVX2)
    __m128i bits_in_nibble = _mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4);
    drove_word low = word & 0x0F0F0F0FU, high = (word >> 4) & 0x0F0F0F0FU;
#endif
#if defined(DROVE_ISA_AVX512)
    __m512i table = _mm512_broadcast_i32x4(bits_in_nibble);
    return (drove_word)_mm512_shuffle_epi8(table, (__m512i)low) + (drove_word)_mm512_shuffle_epi8(table, (__m512i)high);
#elif defined(DROVE_ISA_AVX2)
    __m256i table = _mm256_broadcastsi128_si256(bits_in_nibble);
    return (drove_word)_mm256_shuffle_epi8(table, (__m256i)low) + (drove_word)_mm256_shuffle_epi8(table, (__m256i)high);
#else
    word -= (word >> 1) & 0x55555555U;
    word = (word & 0x33333333U) + ((word >> 2) & 0x33333333U);
    return (word + (word >> 4)) & 0x0F0F0F0FU;
#endif
}

/* Lanes whose sum is that of all the bytes. */
DROVE_INLINE drove_word drove_word_fold_bytes(drove_word bytes)
{
#if defined(DROVE_ISA_AVX512)
    return (drove_word)_mm512_sad_epu8((__m512i)bytes, _mm512_setzero_si512());
#elif defined(DROVE_ISA_AVX2)
    return (drove_word)_mm256_sad_epu8((__m256i)bytes, _mm256_setzero_si256());
#else
    drove_word halves = (bytes & 0x00FF00FFU) + ((bytes >> 8) & 0x00FF00FFU);
    return (halves & 0xFFFFU) + (halves >> 16);
#endif
}

DROVE_INLINE uint32_t drove_word_sum(drove_word word)
{
    typedef uint32_t drove_quarter __attribute__((vector_size(16)));
    union {
        drove_word whole;
        drove_quarter parts[DROVE_LANES / 4];
    } lanes = {word};
    drove_quarter sum = lanes.parts[0];
    UNROLL
    for (int part = 1; part < DROVE_LANES / 4; part++)
        sum += lanes.parts[part];
    sum += (drove_quarter){sum[2], sum[3], sum[0], sum[1]};
    return sum[0] + sum[1];
}

/* The full product of each pair's low half with `factor`. */
DROVE_INLINE drove_word_pairs drove_pairs_multiply(drove_word_pairs pairs, uint32_t factor)
{
#if defined(DROVE_ISA_AVX512)
    return (drove_word_pairs)_mm512_mul_epu32((__m512i)pairs, (__m512i)drove_word_all(factor));
#elif defined(DROVE_ISA_AVX2)
    return (drove_word_pairs)_mm256_mul_epu32((__m256i)pairs, (__m256i)drove_word_all(factor));
#elif defined(__SSE2__)
    return (drove_word_pairs)_mm_mul_epu32((__m128i)pairs, (__m128i)drove_word_all(factor));
#else
    return (pairs & 0xFFFFFFFFU) * factor;
#endif
}

/* What the draws of one pass over the lattice have in common. */
struct drove_rng {
    drove_word keys[DROVE_PHILOX_ROUNDS][2];
    uint32_t tick, stream;
};

DROVE_INLINE void drove_rng_init(struct drove_rng *rng, uint64_t seed, uint32_t tick, uint32_t stream)
{
    for (uint32_t round = 0; round < DROVE_PHILOX_ROUNDS; round++) {
        rng->keys[round][0] = drove_word_all((uint32_t)seed + round * DROVE_PHILOX_KEY_STEP_0);
        rng->keys[round][1] = drove_word_all((uint32_t)(seed >> 32) + round * DROVE_PHILOX_KEY_STEP_1);
    }
    rng->tick = tick;
    rng->stream = stream;
}

/* drove_philox_draw() for an entity in each lane.
 * Even and odd lanes run apart, each in the low half of a pair, where the multiplier wants it. The high halves hold
 * rubbish that is never read, and no lane has to move until the end. */
DROVE_INLINE void drove_rng_draw_lanes(const struct drove_rng *rng, drove_word lanes, uint32_t index,
                                       drove_word planes[4])
{
    drove_word_pairs entities = (drove_word_pairs)lanes, tick = (drove_word_pairs)drove_word_all(rng->tick);
    drove_word_pairs stream = (drove_word_pairs)drove_word_all(rng->stream),
                     indices = (drove_word_pairs)drove_word_all(index);
    drove_word_pairs blocks[2][4] = {{entities, tick, stream, indices}, {entities >> 32, tick, stream, indices}};
    UNROLL
    for (int round = 0; round < DROVE_PHILOX_ROUNDS; round++) {
        UNROLL
        for (int half = 0; half < 2; half++) {
            drove_word_pairs *block = blocks[half];
            drove_word_pairs first = drove_pairs_multiply(block[0], DROVE_PHILOX_MULTIPLIER_0);
            drove_word_pairs second = drove_pairs_multiply(block[2], DROVE_PHILOX_MULTIPLIER_1);
            block[0] = (second >> 32) ^ (block[1] ^ (drove_word_pairs)rng->keys[round][0]);
            block[1] = second;
            block[2] = (first >> 32) ^ (block[3] ^ (drove_word_pairs)rng->keys[round][1]);
            block[3] = first;
        }
    }
    UNROLL
    for (int plane = 0; plane < 4; plane++)
        planes[plane] = (drove_word)((blocks[0][plane] & 0xFFFFFFFFU) | blocks[1][plane] << 32);
}

/* For the entities from `entity` on. */
DROVE_INLINE void drove_rng_draw(const struct drove_rng *rng, uint32_t entity, uint32_t index, drove_word planes[4])
{
    drove_rng_draw_lanes(rng, drove_word_counting_from(entity), index, planes);
}

#ifdef DROVE_ISA_AVX2
/* The high halves of the lanes' products with `factor`. Of every four lanes, the middle two change places. */
DROVE_INLINE drove_word drove_word_multiply_high(drove_word word, uint32_t factor)
{
    drove_word_pairs even = drove_pairs_multiply((drove_word_pairs)word, factor);
    drove_word_pairs odd = drove_pairs_multiply((drove_word_pairs)word >> 32, factor);
    return (drove_word)_mm256_shuffle_ps((__m256)even, (__m256)odd, _MM_SHUFFLE(3, 1, 3, 1));
}
#endif

/* drove_rng_draw_lanes() for two vectors. One alone leaves the multipliers waiting for the round before. */
DROVE_INLINE void drove_rng_draw_two(const struct drove_rng *rng, const drove_word entities[2], uint32_t index,
                                     drove_word planes[2][4])
{
#ifdef DROVE_ISA_AVX2
    /* Sixteen registers hold two blocks only with every lane in use. A low half is used a round later than its high
     * half, by when the lanes have changed places twice, so the two always meet in the same order. */
    UNROLL
    for (int which = 0; which < 2; which++) {
        planes[which][0] = entities[which];
        planes[which][1] = drove_word_all(rng->tick);
        planes[which][2] = drove_word_all(rng->stream);
        planes[which][3] = drove_word_all(index);
    }
    UNROLL
    for (int round = 0; round < DROVE_PHILOX_ROUNDS; round++) {
        UNROLL
        for (int which = 0; which < 2; which++) {
            drove_word *block = planes[which], first = block[0], second = block[2];
            block[0] = drove_word_multiply_high(second, DROVE_PHILOX_MULTIPLIER_1) ^ (block[1] ^ rng->keys[round][0]);
            block[1] = second * DROVE_PHILOX_MULTIPLIER_1;
            block[2] = drove_word_multiply_high(first, DROVE_PHILOX_MULTIPLIER_0) ^ (block[3] ^ rng->keys[round][1]);
            block[3] = first * DROVE_PHILOX_MULTIPLIER_0;
        }
    }
    _Static_assert(DROVE_PHILOX_ROUNDS % 2 == 0, "only the low halves are left out of order");
    UNROLL
    for (int which = 0; which < 2; which++) {
        planes[which][1] = (drove_word)_mm256_shuffle_epi32((__m256i)planes[which][1], _MM_SHUFFLE(3, 1, 2, 0));
        planes[which][3] = (drove_word)_mm256_shuffle_epi32((__m256i)planes[which][3], _MM_SHUFFLE(3, 1, 2, 0));
    }
#else
    drove_rng_draw_lanes(rng, entities[0], index, planes[0]);
    drove_rng_draw_lanes(rng, entities[1], index, planes[1]);
#endif
}

#endif
