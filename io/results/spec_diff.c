#include "io/results/spec_diff.h"

#include "base/number.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OBSERVED "[observed]"
#define CHOICES ", choices = ["

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static size_t line_length(const char *line)
{
    return strcspn(line, "\n");
}

static const char *next_line(const char *line)
{
    return line + line_length(line) + (line[line_length(line)] != 0);
}

static bool is_larger(const char *key, const char *kept, const char *given)
{
    return starts_with(kept, key) && starts_with(given, key) &&
           strtoull(given + strlen(key), NULL, 10) > strtoull(kept + strlen(key), NULL, 10);
}

/* A new block that leaves a parameter fixed brings its value into [set], where the old blocks had no use for one. */
static bool is_new_setting(const char *kept_set, const char *line)
{
    size_t key = strcspn(line, "=\n") + 1;
    for (; *kept_set && *kept_set != '\n'; kept_set = next_line(kept_set))
        if (strncmp(kept_set, line, key) == 0)
            return false;
    return line[key - 1] == '=';
}

/* The rows of observed data end at a line of quotes. */
static void describe_rows(const char *kept, const char *given, const char *whose, char *out, size_t size)
{
    enum { SHOWN = 120 };
    int kept_length = (int)smaller(line_length(kept), SHOWN), given_length = (int)smaller(line_length(given), SHOWN);
    if (*kept == '"')
        snprintf(out, size, "the observed data differ: %s adds the row '%.*s'", whose, given_length, given);
    else if (*given == '"')
        snprintf(out, size, "the observed data differ: %s lacks the row '%.*s'", whose, kept_length, kept);
    else
        snprintf(out, size, "the observed data differ: where it has the row '%.*s', %s has '%.*s'", kept_length, kept,
                 whose, given_length, given);
}

/* Show where two lines part, from their start or a little before. */
static void describe(const char *section, const char *kept, const char *given, const char *whose, char *out,
                     size_t size)
{
    enum { BEFORE = 60, SHOWN = 160 };
    size_t same = 0, key = strcspn(kept, "=\n");
    while (kept[same] && kept[same] != '\n' && kept[same] == given[same])
        same++;
    if (starts_with(section, "[inputs]") && same > key) {
        snprintf(out, size, "the input %.*sdiffers", (int)key, kept);
    } else if (starts_with(kept, OBSERVED) != starts_with(given, OBSERVED)) {
        snprintf(out, size, "%s has %s " OBSERVED " table", whose, starts_with(given, OBSERVED) ? "added an" : "no");
    } else if (starts_with(section, OBSERVED) && kept[key] != '=') {
        describe_rows(kept, given, whose, out, size);
    } else if (starts_with(section, "[set]") && same <= key && *kept != '\n') {
        snprintf(out, size,
                 "it sets '%.*s', which %s varies (to add a block to a spec with none, put an empty [[block]] first)",
                 (int)smaller(line_length(kept), SHOWN), kept, whose);
    } else if (!*given || (starts_with(kept, "[[") && starts_with(given, "[["))) {
        snprintf(out, size, "%s has %s", whose,
                 !*given                          ? "fewer blocks"
                 : starts_with(given, "[[action") ? "more actions"
                                                  : "fewer actions");
    } else {
        size_t from = same > BEFORE ? same - BEFORE : strspn(kept, " ");
        from = smaller(from, same);
        snprintf(out, size, "under %.*s, where it has '%.*s', %s has '%.*s'", (int)line_length(section), section,
                 (int)smaller(line_length(kept + from), SHOWN), kept + from, whose,
                 (int)smaller(line_length(given + from), SHOWN), given + from);
    }
}

/* Up to where a command's parameter has its default and range. The values that were used are elsewhere in the spec. */
static bool is_same_param(const char *kept, const char *given)
{
    const char *lines[] = {kept, given}, *choices[2];
    size_t heads[2];
    for (int at = 0; at < 2; at++) {
        size_t length = line_length(lines[at]);
        const char *type = memchr(lines[at], '{', length);
        if (!type)
            return false;
        heads[at] = (size_t)(type - lines[at]) + strcspn(type, ",\n");
        choices[at] = memmem(lines[at], length, CHOICES, strlen(CHOICES));
        choices[at] = choices[at] ? choices[at] : "\n";
    }
    return heads[0] == heads[1] && strncmp(kept, given, heads[0]) == 0 &&
           strncmp(choices[0], choices[1], line_length(choices[0]) + 1) == 0;
}

static bool names_a_model_file(const char *line)
{
    return starts_with(line, "model = ") && memchr(line, '#', line_length(line));
}

/* The comment has the size and hash of what was read, whatever keys it took to read it. */
static bool is_same_input(const char *kept, const char *given)
{
    const char *notes[] = {memrchr(kept, '#', line_length(kept)), memrchr(given, '#', line_length(given))};
    return notes[0] && notes[1] && strncmp(kept, given, strcspn(kept, "=") + 1) == 0 &&
           strncmp(notes[0], notes[1], line_length(notes[0]) + 1) == 0;
}

/* It follows from the data, and the first release did not write it. */
static const char *after_missing_key(const char *line)
{
    return starts_with(line, "missing = []\n") ? next_line(line) : line;
}

/* A model's file is compared by its rule, and not by its name or hash. */
static bool mean_the_same(const char *section, const char *kept, const char *given)
{
    return strncmp(kept, given, line_length(kept) + 1) == 0 ||
           (names_a_model_file(kept) && names_a_model_file(given)) ||
           (starts_with(section, "[inputs]") && is_same_input(kept, given)) ||
           (starts_with(section, "[command.params]") && is_same_param(kept, given));
}

struct spec_diff spec_diff_of(const char *kept, const char *given, const char *whose)
{
    struct spec_diff diff = {SPEC_SAME, ""};
    const char *section = "the top";
    bool is_search = strstr(kept, "\n[search]\n");
    while (*kept && diff.degree != SPEC_OTHER) {
        section = *kept == '[' && *given == '[' ? kept : section;
        if (starts_with(section, OBSERVED))
            kept = after_missing_key(kept), given = after_missing_key(given);
        bool is_same = mean_the_same(section, kept, given);
        bool is_raised = is_search ? starts_with(section, "[search]") && is_larger("max_evaluations = ", kept, given)
                                   : starts_with(section, "[run]") && is_larger("replicates = ", kept, given);
        bool is_added = !is_same && starts_with(section, "[set]") && is_new_setting(next_line(section), given);
        if (!is_same && (diff.degree == SPEC_SAME || !(is_raised || is_added)))
            describe(section, kept + (*kept == '\n' && !*given), given, whose, diff.change, sizeof diff.change);
        diff.degree = is_same ? diff.degree : is_raised || is_added ? SPEC_GROWN : SPEC_OTHER;
        kept = is_added ? kept : next_line(kept);
        given = next_line(given);
    }
    if (diff.degree == SPEC_SAME && *given) {
        diff.degree = SPEC_GROWN;
        snprintf(diff.change, sizeof diff.change, "%s has more blocks", whose);
    }
    return diff;
}
