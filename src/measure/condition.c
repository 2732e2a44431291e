#include "measure/condition.h"

#include "base/alloc.h"
#include "base/number.h"

#include <string.h>

/* In the order of enum comparison, which puts the longer signs first. */
static const char *const signs[] = {"<=", ">=", "==", "!=", "<", ">"};

bool condition_parse(struct condition *condition, const char *text)
{
    text += strspn(text, " ");
    for (int at = 0; at < COUNT_OF(signs); at++) {
        size_t length = strlen(signs[at]);
        if (strncmp(text, signs[at], length) == 0) {
            condition->comparison = (uint32_t)at;
            return number_parse(text + length + strspn(text + length, " "), &condition->threshold);
        }
    }
    return false;
}

size_t condition_find(const char *text)
{
    size_t at = strlen(text);
    while (at && !strchr(CONDITION_SIGNS, text[at - 1]))
        at--;
    while (at && strchr(CONDITION_SIGNS, text[at - 1]))
        at--;
    return at;
}

const char *condition_sign(struct condition condition)
{
    return signs[condition.comparison];
}
