#include <array>
#include <charconv>
#include <cmath>

extern "C" {
#include "io/results/numerals.h"
}

template <typename... Arguments> static void add(struct text *out, Arguments... arguments)
{
    std::array<char, 48> chars;
    const char *end = std::to_chars(chars.data(), chars.data() + chars.size(), arguments...).ptr;
    text_add(out, chars.data(), static_cast<size_t>(end - chars.data()));
}

void numerals_add_real(struct text *out, double value)
{
    const bool is_plain = value == 0 || (std::fabs(value) >= 1e-4 && std::fabs(value) < 1e15);
    if (std::isnan(value))
        text_puts(out, "NaN");
    else
        add(out, value, is_plain ? std::chars_format::fixed : std::chars_format::scientific);
}

void numerals_add_signed(struct text *out, int64_t value)
{
    add(out, value);
}

void numerals_add_unsigned(struct text *out, uint64_t value)
{
    add(out, value);
}
