#include "plan/sobol.h"

#include "common/mix.h"
#include "common/philox.h"
#include "plan/sobol_table.h"

#include <pthread.h>

/* Of all the direction numbers, so that no change in the library can change a design unnoticed. */
#define DIRECTIONS_HASH 0x9EE885B9582633A7U

/* The 63 choices that scramble six digits fit one draw. */
enum { DIGITS_PER_DRAW = 6, SCRAMBLED_DIGITS = 54 };

static uint64_t directions[SOBOL_DIMENSIONS][SOBOL_INDEX_BITS], directions_hash;

#ifdef WITHOUT_SOBOL_TABLE
static void make_directions(void)
{
}
#else
/* Bratley and Fox's recurrence, on numbers that are already shifted into place. */
static void make_dimension(int dimension, uint64_t *numbers)
{
    uint32_t polynomial = sobol_table_polynomial(dimension);
    int degree = 31 - __builtin_clz(polynomial);
    for (int bit = 0; bit < degree; bit++)
        numbers[bit] = (uint64_t)sobol_table_start(dimension, bit) << (63 - bit);
    for (int bit = degree; bit < SOBOL_INDEX_BITS; bit++) {
        numbers[bit] = numbers[bit - degree] >> degree;
        for (int back = 1; back <= degree; back++)
            numbers[bit] ^= polynomial >> (degree - back) & 1 ? numbers[bit - back] : 0;
    }
}

static void make_directions(void)
{
    for (int bit = 0; bit < SOBOL_INDEX_BITS; bit++)
        directions[0][bit] = (uint64_t)1 << (63 - bit);
    for (int dimension = 1; dimension < SOBOL_DIMENSIONS; dimension++)
        make_dimension(dimension, directions[dimension]);
    for (int dimension = 0; dimension < SOBOL_DIMENSIONS; dimension++)
        for (int bit = 0; bit < SOBOL_INDEX_BITS; bit++)
            directions_hash = drove_hash_mix(directions_hash ^ directions[dimension][bit]);
}
#endif

int sobol_prepare(struct place place, struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_directions);
    if (directions_hash != DIRECTIONS_HASH)
        return error_at(err, place,
                        "this design needs Joe and Kuo's table of Sobol numbers, which this program was built without; "
                        "build Drove with Boost 1.74's, or use the design lhs");
    return 0;
}

/* As a fraction of 2^64. */
static uint64_t sobol_plain(uint64_t index, int dimension)
{
    uint64_t point = 0;
    for (uint64_t bits = index ^ index >> 1; bits; bits &= bits - 1)
        point ^= directions[dimension][__builtin_ctzll(bits)];
    return point;
}

/* Each digit is flipped by a coin of its own for every value of the digits before it. A leading 1 gives the length of
 * such a prefix. */
double sobol_scrambled(uint64_t seed, uint64_t index, int dimension)
{
    uint64_t point = sobol_plain(index, dimension), prefix = 1, scrambled = 0;
    for (int done = 0; done < SCRAMBLED_DIGITS; done += DIGITS_PER_DRAW) {
        uint64_t coins = drove_philox_draw_64(seed, prefix, DROVE_STREAM_DESIGN_SCRAMBLE, (uint32_t)dimension),
                 node = 1;
        for (int at = 0; at < DIGITS_PER_DRAW; at++, point <<= 1) {
            uint64_t digit = point >> 63;
            scrambled = scrambled << 1 | (digit ^ (coins >> node & 1));
            node = node << 1 | digit;
            prefix = prefix << 1 | digit;
        }
    }
    return (double)(scrambled >> (SCRAMBLED_DIGITS - 53)) * 0x1p-53;
}
