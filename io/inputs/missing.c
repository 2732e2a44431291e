#include "io/inputs/missing.h"

#include "base/number.h"

#include <math.h>
#include <string.h>

bool missing_is_same(double value, double code)
{
    return value == code || (fabs(code) >= 1e19 && fabs(value - code) <= 1e-5 * fabs(code));
}

bool missing_lists(struct names codes, const char *cell, double value)
{
    for (int at = 0; at < codes.count; at++) {
        double code;
        if (number_parse(names_at(codes, at), &code) ? missing_is_same(value, code)
                                                     : strcasecmp(names_at(codes, at), cell) == 0)
            return true;
    }
    return false;
}

/* Runs of nines, the ends of the integer types, and the fill values of GIS programs, netCDF and climate models. */
static bool is_like_a_code(double value)
{
    static const double negative[] = {99,   99.9,  99.99,  777,     7777, 77777,  888,  8888,  88888,
                                      1000, 10000, 100000, 1000000, 6999, 999.25, 9998, 32767, 32768};
    static const double either[] = {32767, 65535, 2147483647, 2147483648, 4294967295};
    static const double vast[] = {1e20, 1e30,       1e32,       1e34,        1e35,
                                  1e36, 9.96921e36, 1.70141e38, 3.402823e38, 1.797693e308};
    double size = fabs(value);
    if (size < 99)
        return false;
    for (int64_t power = 1000; (double)power < 1e12 && (double)power <= size + 1; power *= 10) {
        double below = (double)power - size;
        if (below == 1 || fabs(below - 0.1) < 1e-3 || fabs(below - 0.01) < 1e-3 || fabs(below - 0.001) < 1e-4)
            return true;
    }
    bool found = false;
    for (int at = 0; at < COUNT_OF(negative) && value < 0; at++)
        found |= size == negative[at];
    for (int at = 0; at < COUNT_OF(either); at++)
        found |= size == either[at];
    for (int at = 0; at < COUNT_OF(vast) && size >= 1e19; at++)
        found |= missing_is_same(size, vast[at]);
    return found;
}

void missing_watch(struct missing_watch *watch, const struct file_keys *keys, double value, int line)
{
    bool is_small = value == -1 || value == -9;
    if (!is_small && !is_like_a_code(value)) {
        watch->has_others = true;
        watch->has_negatives |= value < 0;
        watch->has_fractions |= value != trunc(value);
        watch->largest = fmax(watch->largest, fabs(value));
        return;
    }
    struct suspect *suspect = is_small ? &watch->small : value < 0 ? &watch->lowest : &watch->highest;
    if (fabs(value) > fabs(suspect->value) && !missing_lists(keys->not_missing, "", value))
        *suspect = (struct suspect){value, line};
}

const struct suspect *missing_suspect(const struct missing_watch *watch, bool may_be_counts)
{
    if (watch->lowest.line && (!watch->has_negatives || -watch->lowest.value > 2 * watch->largest))
        return &watch->lowest;
    if (watch->highest.line && watch->has_others && watch->highest.value > 2 * watch->largest)
        return &watch->highest;
    bool are_counts = may_be_counts && !watch->has_negatives && !watch->has_fractions && watch->largest > 1;
    return watch->small.line && are_counts ? &watch->small : NULL;
}

int missing_check(const struct suspect *suspect, const struct file_keys *keys, const char *path, const char *what,
                  struct error *err)
{
    if (!suspect || keys->is_recorded || (keys->missing.first && keys->missing.count == 0))
        return 0;
    struct digits code = number_text(suspect->value);
    return error_at(err, ((struct place){path, suspect->line}),
                    "%s in %.80s looks like a code for a missing value; say so with the key missing = [%s], or keep it "
                    "with not_missing = [%s]",
                    code.text, what, code.text, code.text);
}
