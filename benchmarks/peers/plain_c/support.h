/* What both plain C programs use: failure, memory, the clock and random numbers. */
#ifndef PLAIN_C_SUPPORT_H
#define PLAIN_C_SUPPORT_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LONGEST_SIDE = 40000, LARGEST_COUNT = 1000000000 };

static inline _Noreturn void fail(const char *message)
{
    fprintf(stderr, "%s\n", message);
    exit(2);
}

/* These two end the program when they fail. Memory comes zeroed from the first. */
static inline void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        fail("out of memory");
    return memory;
}

static inline void *reallocate(void *memory, size_t count, size_t size)
{
    memory = realloc(memory, (count ? count : 1) * size);
    if (!memory)
        fail("out of memory");
    return memory;
}

static inline int parse_count(const char *text, int most)
{
    char *end = NULL;
    long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > most)
        fail("sizes, steps and runs are whole numbers from 1: up to 40000 for a side, and else 1000000000");
    return (int)count;
}

/* What follows `name=`, or NULL. */
static inline const char *value_of(const char *word, const char *name)
{
    size_t length = strlen(name);
    return strncmp(word, name, length) == 0 && word[length] == '=' ? word + length + 1 : NULL;
}

static inline double now_s(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* SplitMix64. */
static inline uint32_t random_bits(uint64_t *seed)
{
    uint64_t z = *seed += 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return (uint32_t)(z >> 32);
}

static inline double random_uniform(uint64_t *seed)
{
    return random_bits(seed) * 0x1p-32;
}

#endif
