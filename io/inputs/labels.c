#include "io/inputs/labels.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

bool labels_count_up(struct names labels)
{
    uint64_t first = 0;
    for (int at = 0; at < labels.count; at++) {
        const char *label = names_at(labels, at), *digits = label + (*label == 'V' || *label == 'X');
        uint64_t number;
        if (digits[strspn(digits, DIGITS)] || !number_parse_count(digits, &number))
            return false;
        first = at ? first : number;
        if (first > 1 || number != first + (uint64_t)at)
            return false;
    }
    return labels.count > 0;
}

/* Each of these gives what is compared of a label, or NULL if it has no such form. */

static const char *as_written(const char *label, struct arena *arena)
{
    (void)arena;
    return label;
}

static bool is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || (letter & 0x80);
}

/* R puts an X before a heading that does not start with a letter, and a dot in place of each sign. */
static const char *as_words(const char *label, struct arena *arena)
{
    double number;
    if (number_parse(label, &number))
        return arena_printf(arena, "%s", number_text(number + 0.0).text);
    label += *label == 'X' && (label[1] == '.' || isdigit((unsigned char)label[1]));
    char *words = arena_printf(arena, "%s", label), *end = words;
    for (const char *at = label; *at; at++) {
        if (!is_in_word(*at))
            continue;
        if (end > words && !is_in_word(at[-1]))
            *end++ = '.';
        *end++ = (char)tolower((unsigned char)*at);
    }
    *end = 0;
    return words;
}

static const char *as_lower_bound(const char *label, struct arena *arena)
{
    double number;
    if (*label == '<' || strncasecmp(label, "under", strlen("under")) == 0)
        return "0";
    const char *digits = label + strcspn(label, DIGITS);
    if (!*digits || (number_parse(label, &number) && (number < 0 || number != trunc(number))))
        return NULL;
    while (*digits == '0' && isdigit((unsigned char)digits[1]))
        digits++;
    return arena_printf(arena, "%.*s", (int)strspn(digits, DIGITS), digits);
}

struct keyed {
    const char *key;
    int index;
};

static int by_key(const void *a, const void *b)
{
    return strcmp(((const struct keyed *)a)->key, ((const struct keyed *)b)->key);
}

/* NULL unless each has a key of its own. */
static const struct keyed *sort_keys(struct names labels, const char *(*key_of)(const char *, struct arena *),
                                     struct arena *arena)
{
    struct keyed *keys = arena_zeroed(arena, (size_t)labels.count, sizeof *keys);
    for (int at = 0; at < labels.count; at++) {
        keys[at] = (struct keyed){key_of(names_at(labels, at), arena), at};
        if (!keys[at].key)
            return NULL;
    }
    qsort(keys, (size_t)labels.count, sizeof *keys, by_key);
    for (int at = 1; at < labels.count; at++)
        if (by_key(&keys[at - 1], &keys[at]) == 0)
            return NULL;
    return keys;
}

static bool match_by(const char *(*key_of)(const char *, struct arena *), struct names wanted, struct names given,
                     int *order)
{
    struct arena arena = {0};
    const struct keyed *ours = sort_keys(wanted, key_of, &arena), *theirs = sort_keys(given, key_of, &arena);
    bool is_match = ours && theirs;
    for (int at = 0; at < wanted.count && is_match; at++)
        is_match = by_key(&ours[at], &theirs[at]) == 0;
    for (int at = 0; at < wanted.count && is_match && order; at++)
        order[ours[at].index] = theirs[at].index;
    arena_free(&arena);
    return is_match;
}

bool labels_match(struct names wanted, struct names given, int *order)
{
    if (wanted.count != given.count)
        return false;
    return match_by(as_written, wanted, given, order) || match_by(as_words, wanted, given, order) ||
           (!labels_count_up(given) && match_by(as_lower_bound, wanted, given, order));
}

struct label_list labels_list(struct names labels)
{
    struct label_list list;
    struct text all = {0};
    for (int at = 0; at < labels.count && all.length < sizeof list.text; at++)
        text_printf(&all, "%s%s", at ? " | " : "", names_at(labels, at));
    text_fit(list.text, sizeof list.text, text_string(&all));
    text_free(&all);
    return list;
}
