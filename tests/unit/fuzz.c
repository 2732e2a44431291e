/* The fuzz targets, on seeded mutations of their seeds. A target aborts on a broken promise. */
#include "tests/unit/unit.h"

#include "base/number.h"
#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>

static struct bytes any_seed(const struct fuzz_target *target, uint64_t *random)
{
    uint64_t count = 1;
    while (target->seeds[count].first)
        count++;
    return target->seeds[unit_random(random, count)];
}

/* Replace a few bytes, or none, with a piece of a seed, an awkward word, any byte, or nothing. */
static void mutate(struct text *input, const struct fuzz_target *target, uint64_t *random)
{
    static const char *const words[] = {"0", "-", ".", "1e308", "4294967296", "\n", " ", "\t", ",", ";", "\"", "#"};
    struct bytes seed = any_seed(target, random);
    size_t from = unit_random(random, seed.length), at = unit_random(random, input->length + 1);
    size_t end = smaller(at + unit_random(random, 3), input->length);
    char byte = (char)unit_random(random, 256);
    const struct bytes pieces[] = {{seed.first + from, smaller(1 + unit_random(random, 16), seed.length - from)},
                                   bytes_of_string(words[unit_random(random, COUNT_OF(words))]),
                                   {&byte, 1},
                                   {"", 0}};
    struct bytes piece = pieces[unit_random(random, COUNT_OF(pieces))];
    struct text mutant = {0};
    text_add(&mutant, input->chars, at);
    text_add(&mutant, piece.first, piece.length);
    text_add(&mutant, input->chars + end, input->length - end);
    text_free(input);
    *input = mutant;
}

static void every_seed_is_taken(void)
{
    const struct fuzz_target *target;
    for (int at = 0; (target = fuzz_target_at(at)); at++) {
        for (const struct bytes *seed = target->seeds; seed->first; seed++) {
            bool is_taken = fuzz_run(target, *seed);
            if (!is_taken)
                printf("\n%s refuses: %s\n", target->name, seed->first);
            CU_ASSERT(is_taken);
        }
    }
}

static void mutants_are_read_soundly_or_refused(void)
{
    const struct fuzz_target *target;
    for (int at = 0; (target = fuzz_target_at(at)); at++) {
        uint64_t random = 13;
        int taken = 0, trials = unit_is_full() ? 100000 : 2000;
        for (int trial = 0; trial < trials; trial++) {
            struct bytes seed = any_seed(target, &random);
            struct text input = {0};
            text_add(&input, seed.first, seed.length);
            for (uint64_t count = 1 + unit_random(&random, 3); count; count--)
                mutate(&input, target, &random);
            /* With no room to spare, so that a sanitizer sees a read past the end. */
            char *exact = alloc_resize(input.chars, input.length, 1);
            taken += fuzz_run(target, (struct bytes){exact, input.length});
            free(exact);
        }
        CU_ASSERT(taken > 0 && taken < trials);
    }
}

SUITE(fuzz, TEST(every_seed_is_taken), TEST(mutants_are_read_soundly_or_refused));
