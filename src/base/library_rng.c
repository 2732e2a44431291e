#include "base/library_rng.h"

#include "base/stream.h"
#include "common/mix.h"

#include <dlfcn.h>
#include <link.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

/* The version of the symbols fixes the layout of an array's descriptor. */
#define FORTRAN_ABI "GFORTRAN_8"
enum { FORTRAN_INTEGER = 1, MOST_SEED_WORDS = 64 };

struct fortran_vector {
    int32_t *first;
    ptrdiff_t offset;
    size_t item_size;
    int version;
    signed char rank, type;
    short attribute;
    ptrdiff_t span, stride, lower_bound, upper_bound;
};

static struct {
    bool has_rand, has_own_state;
    bool has_hidden_state; /* which no call gives back */
    void (*fortran_srand)(int32_t *seed);
    void (*fortran_random_seed)(int32_t *size, struct fortran_vector *put, struct fortran_vector *get);
    int32_t seed_words;
} found;

/* Whether it is part of the name of any symbol that the library takes or gives. */
static bool has_in_a_name(const struct link_map *library, const char *part)
{
    ElfW(Addr) names = 0;
    size_t size = 0;
    for (const ElfW(Dyn) *entry = library->l_ld; entry->d_tag != DT_NULL; entry++) {
        names = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : names;
        size = entry->d_tag == DT_STRSZ ? entry->d_un.d_val : size;
    }
    /* The loader relocates the entry on most processors, but not all. */
    names += names < library->l_addr ? library->l_addr : 0;
    return names && memmem((const void *)names, size, part, strlen(part)); /* NOLINT(performance-no-int-to-ptr) */
}

void library_rng_find(void *handle)
{
    struct link_map *library = NULL;
    for (dlinfo(handle, RTLD_DI_LINKMAP, (void *)&library); library; library = library->l_next) {
        /* What a model loads later cannot be seen from here. */
        found.has_rand |= has_in_a_name(library, "rand") || has_in_a_name(library, "dlopen");
        found.has_own_state |= has_in_a_name(library, "initstate") || has_in_a_name(library, "setstate");
        found.has_hidden_state |=
            has_in_a_name(library, "lcong48") ||
            (!strstr(library->l_name, "libgfortran") &&
             (has_in_a_name(library, "_gfortran_rand") || has_in_a_name(library, "_gfortran_irand")));
    }
    *(void **)&found.fortran_srand = dlvsym(handle, "_gfortran_srand", FORTRAN_ABI);
    *(void **)&found.fortran_random_seed = dlvsym(handle, "_gfortran_random_seed_i4", FORTRAN_ABI);
    if (found.fortran_random_seed)
        found.fortran_random_seed(&found.seed_words, NULL, NULL);
}

/* Each generator gets its own words, so that no two of them are correlated. */
static uint64_t word_of(uint64_t seed, int index)
{
    return drove_hash_mix(seed + 0x9E3779B97F4A7C15U * (uint64_t)(index + 1));
}

static void seed_fortran(uint64_t seed)
{
    if (!found.fortran_random_seed || found.seed_words > MOST_SEED_WORDS)
        return;
    int32_t words[MOST_SEED_WORDS];
    for (int at = 0; at < found.seed_words; at++)
        words[at] = (int32_t)word_of(seed, 3 + at);
    found.fortran_random_seed(NULL,
                              &(struct fortran_vector){.first = words,
                                                       .offset = -1,
                                                       .item_size = sizeof *words,
                                                       .rank = 1,
                                                       .type = FORTRAN_INTEGER,
                                                       .span = sizeof *words,
                                                       .stride = 1,
                                                       .lower_bound = 1,
                                                       .upper_bound = found.seed_words},
                              NULL);
    /* Its rand() multiplies modulo 2^31 - 1, so neither 0 nor that would do. */
    found.fortran_srand(&(int32_t){(int32_t)(1 + word_of(seed, 2) % (INT32_MAX - 1))});
}

void library_rng_seed(uint64_t seed)
{
    if (found.has_rand) {
        uint64_t bits = word_of(seed, 1);
        srand((unsigned)word_of(seed, 0));
        seed48((unsigned short[]){(unsigned short)bits, (unsigned short)(bits >> 16), (unsigned short)(bits >> 32)});
    }
    seed_fortran(seed);
}

/* Of glibc's random(), which rand() shares, and of the drand48() family. */
struct c_generators {
    int32_t table[32];
    unsigned short words[4];
};

/* random() hands its table over only in exchange for another. */
static void exchange_table(int32_t *to, const int32_t *from)
{
    int32_t spare[2];
    char *table = initstate(1, (char *)spare, sizeof spare);
    memcpy(to ? (char *)to : table, from ? (const char *)from : table, sizeof((struct c_generators){0}.table));
    setstate(table);
}

const char *library_rng_save(FILE *stream)
{
    struct c_generators state = {0};
    if (found.has_own_state || found.has_hidden_state)
        return "the model uses initstate, lcong48 or gfortran's generators, whose state Drove cannot save";
    if (found.has_rand) {
        exchange_table(state.table, NULL);
        memcpy(state.words, seed48(state.words), 3 * sizeof *state.words);
        seed48(state.words);
    }
    stream_put(stream, &state, sizeof state);
    return NULL;
}

bool library_rng_load(FILE *stream)
{
    struct c_generators state;
    if (!stream_get(stream, &state, sizeof state))
        return false;
    if (found.has_rand) {
        exchange_table(NULL, state.table);
        seed48(state.words);
    }
    return true;
}

void library_rng_rest(void)
{
    seed_fortran(0);
}

bool library_rng_can_restart(void)
{
    return !found.has_own_state;
}
