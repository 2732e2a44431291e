/* Numbers as other countries and languages write them. */
#include "formats/csv.h"

#include "base/number.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

/* Such as 1,024: up to three digits that do not start with 0, the mark, and exactly three more. */
static bool may_be_thousands(const char *cell, char mark)
{
    cell += *cell == '-' || *cell == '+';
    size_t whole = strspn(cell, DIGITS);
    return *cell != '0' && whole >= 1 && whole <= 3 && cell[whole] == mark && strlen(cell + whole + 1) == 3 &&
           strspn(cell + whole + 1, DIGITS) == 3;
}

/* Fortran drops the E from an exponent of three digits. The point makes way for one, so 2.5-100 becomes 25e-101. */
static void restore_exponent_letter(char *point, char *sign)
{
    size_t decimals = (size_t)(sign - point - 1);
    long exponent = strtol(sign, NULL, 10);
    if (labs(exponent) < 100 || exponent - (long)decimals < -999)
        return;
    char digits[32];
    snprintf(digits, sizeof digits, "e%+04ld", exponent - (long)decimals);
    memmove(point, point + 1, decimals);
    memcpy(point + decimals, digits, strlen(digits) + 1);
}

/* A cell that is no number is left as it was. */
static void mend(char *cell)
{
    char *start = cell + (*cell == '-' || *cell == '+'), *mark = start + strspn(start, DIGITS);
    bool has_mark = *mark == '.' || *mark == ',';
    char *end = has_mark ? mark + 1 + strspn(mark + 1, DIGITS) : mark;
    if (end - start == has_mark)
        return;
    bool has_letter = *end && strchr("eEdDqQ", *end);
    char *sign = end + has_letter, *exponent = sign + (*sign == '-' || *sign == '+');
    size_t digits = strspn(exponent, DIGITS);
    if (exponent[digits] || (has_letter && !digits))
        return;
    if (*end && !has_letter) {
        if (*mark == '.' && digits == 3)
            restore_exponent_letter(mark, sign);
        return;
    }
    /* Without a point or a sign, 3D7 is more likely a name. */
    if (has_letter && (has_mark || exponent > sign))
        *end = 'e';
    if (has_mark)
        *mark = '.';
}

int csv_mend_number(const struct csv *csv, char *cell, struct error *err)
{
    /* Semicolons mean that the comma is the decimal mark, so there it is the point that is in doubt. */
    if (may_be_thousands(cell, csv->separator == ';' ? '.' : ','))
        return error_at(err, csv->place,
                        "%s could be thousands or a decimal; write thousands without a mark, or add a 0 to a decimal",
                        cell);
    mend(cell);
    return 0;
}

int csv_refuse_percentage(const struct csv *csv, const char *cell, struct error *err)
{
    size_t length = strspn(cell, DIGITS "+-., ");
    if (strcspn(cell, DIGITS) >= length || strcmp(cell + length, "%") != 0)
        return 0;
    return error_at(
        err, csv->place,
        "%.40s is a percentage; write it without the %%, as the model counts it, such as 0.25 or 25 for 25%%", cell);
}

bool csv_is_number(const char *cell)
{
    char copy[64];
    double value;
    if (strlen(cell) >= sizeof copy)
        return number_parse(cell, &value);
    memcpy(copy, cell, strlen(cell) + 1);
    mend(copy);
    return number_parse(copy, &value);
}
