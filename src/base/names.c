#include "base/names.h"

#include "base/text.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

enum { COMPARED_CHARS = 64, LISTED_NAMES = 24 };

const char *names_at(struct names names, int index)
{
    const char *name;
    memcpy(&name, (const char *)names.first + (size_t)index * names.stride, sizeof name);
    return name;
}

int names_find(struct names names, const char *name)
{
    for (int index = 0; index < names.count; index++)
        if (strcmp(names_at(names, index), name) == 0)
            return index;
    return -1;
}

/* Levenshtein's distance, blind to case. */
static int edit_distance(const char *a, const char *b)
{
    int row[COMPARED_CHARS + 1], length = (int)strnlen(b, COMPARED_CHARS);
    for (int j = 0; j <= COMPARED_CHARS; j++)
        row[j] = j;
    for (int i = 0; a[i] && i < COMPARED_CHARS; i++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= length; j++) {
            int replace = diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j - 1]));
            int insert = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = replace < insert ? replace : insert;
        }
    }
    return row[length];
}

static const char *nearest(struct names names, const char *name)
{
    const char *best = "";
    int best_distance = INT_MAX;
    for (int index = 0; index < names.count; index++) {
        const char *candidate = names_at(names, index);
        /* People shorten names as often as they mistype them. */
        int distance = strlen(name) >= 3 && strcasestr(candidate, name) ? 1 : 2 * edit_distance(name, candidate);
        if (strcasecmp(name, candidate + (strncmp(candidate, "drove_", 6) ? 0 : 6)) == 0 ||
            strcasecmp(name, candidate) == 0)
            distance = 0;
        if (distance < best_distance) {
            best = candidate;
            best_distance = distance;
        }
    }
    return best;
}

int names_require(struct names names, const char *name, const char *what, struct place place, int *index,
                  struct error *err)
{
    *index = names_find(names, name);
    if (*index >= 0)
        return 0;
    if (names.count == 0)
        return error_at(err, place, "unknown %s '%.80s'; there are none", what, name);
    struct text all = {0};
    for (int at = 0; names.count > 1 && names.count <= LISTED_NAMES && at < names.count; at++)
        text_printf(&all, "%s%s%s", at ? ", " : " (valid: ", names_at(names, at), at + 1 == names.count ? ")" : "");
    error_describe(err, place, "unknown %s '%.80s'; did you mean '%s'?%s", what, name, nearest(names, name),
                   text_string(&all));
    text_free(&all);
    return EXIT_INPUT;
}
