/* Numbers as text, for tables of millions. C++'s library finds the shortest digits many times faster than C's can. */
#ifndef IO_RESULTS_NUMERALS_H
#define IO_RESULTS_NUMERALS_H

#include "base/text.h"

#include <stdint.h>

/* With the fewest digits that read back as the same double, and laid out as by number_text(). */
void numerals_add_real(struct text *out, double value);
void numerals_add_signed(struct text *out, int64_t value);
void numerals_add_unsigned(struct text *out, uint64_t value);

#endif
