#include "io/inputs/raster.h"

#include "automaton/lattice.h"
#include "base/number.h"
#include "formats/csv.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Each format is read twice: once to find the size, and once to fill the cells. */
struct reading {
    struct raster *raster;
    const char *path;
    uint64_t states;
    struct error *err;
};

static int put(const struct reading *reading, int line, uint64_t x, uint64_t y, uint64_t state)
{
    struct raster *raster = reading->raster;
    struct place place = {reading->path, line};
    if (state >= reading->states)
        return error_at(reading->err, place, "state %llu in column %llu is not one of this model's, 0 to %llu",
                        (unsigned long long)state, (unsigned long long)x + 1, (unsigned long long)reading->states - 1);
    if (x >= DROVE_MAX_GRID_SIZE || y >= DROVE_MAX_GRID_SIZE)
        return error_at(reading->err, place, "the grid has more than %d cells on a side", DROVE_MAX_GRID_SIZE);
    if (raster->cells) {
        raster->cells[y * raster->width + x] = (uint8_t)state;
    } else {
        raster->width = (uint32_t)larger(raster->width, x + 1);
        raster->height = (uint32_t)larger(raster->height, y + 1);
    }
    return 0;
}

static const char *next_line(const char *text)
{
    text += strcspn(text, "\n");
    return text + (*text != 0);
}

/* A .cells file marks its comments with !. */
static bool is_comment(const char *line)
{
    return *line == '!' || csv_is_comment(line) || strncmp(line, "```", 3) == 0;
}

/* Move past blank lines and comments. */
static const char *skip_comments(const char *text, int *line)
{
    for (; *text; text = next_line(text), ++*line) {
        const char *start = text + strspn(text, " \t");
        if (*start && *start != '\n' && !is_comment(start))
            break;
    }
    return text;
}

static bool is_rle_header(const char *line)
{
    line += strspn(line, " \t");
    return tolower((unsigned char)*line) == 'x' && line[1 + strspn(line + 1, " \t")] == '=';
}

static bool looks_like_rle(const char *text)
{
    int line = 1;
    text = skip_comments(text, &line);
    size_t length = strspn(text, "0123456789bo.ABCDEFGHIJKLMNO$ \t\n");
    bool has_mark = strcspn(text, "$b") < length || (text[length] == '!' && strcspn(text, "o") < length);
    return is_rle_header(text) || (has_mark && (!text[length] || text[length] == '!'));
}

static int rle_state(char tag)
{
    if (tag == 'b' || tag == '.')
        return 0;
    return tag == 'o' ? 1 : tag >= 'A' && tag <= 'X' ? tag - 'A' + 1 : -1;
}

static int read_rle(const struct reading *reading, const char *text)
{
    int line = 1, rc = 0;
    text = skip_comments(text, &line);
    bool has_header = is_rle_header(text);
    if (has_header) {
        line++;
        text = skip_comments(next_line(text), &line);
    }
    uint64_t x = 0, y = 0, repeat = 0;
    for (; *text && *text != '!' && rc == 0; text++) {
        line += *text == '\n';
        if (isspace((unsigned char)*text))
            continue;
        if (isdigit((unsigned char)*text)) {
            repeat = smaller(repeat * 10 + (uint64_t)(*text - '0'), DROVE_MAX_GRID_SIZE + 1);
            continue;
        }
        int state = rle_state(*text);
        uint64_t count = larger(repeat, 1);
        if (*text != '$' && state < 0)
            return error_at(reading->err, ((struct place){reading->path, line}),
                            "an RLE pattern holds only counts, b, o, ., A to X, $ and a final !");
        for (uint64_t at = 0; state > 0 && at < count && rc == 0; at++)
            rc = put(reading, line, x + at, y, (uint64_t)state);
        x = *text == '$' ? 0 : x + count;
        y += *text == '$' ? count : 0;
        repeat = 0;
    }
    if (rc == 0 && has_header && !*text)
        return error_at(reading->err, ((struct place){reading->path, line}),
                        "the pattern has no final !, so it may be cut short");
    return rc;
}

const char *raster_other_rule(const char *text, int *length, int *line)
{
    static const char *const life[] = {"B3/S23", "S23/B3", "B3S23", "23/3", "Life", "LifeHistory", ""};
    *line = 1;
    const char *header = skip_comments(text, line);
    const char *rule = is_rle_header(header) ? strcasestr(header, "rule") : NULL;
    if (!rule || rule >= next_line(header))
        return NULL;
    rule += 4 + strspn(rule + 4, " =");
    size_t letters = strcspn(rule, ":, \t\n");
    for (int at = 0; at < COUNT_OF(life); at++)
        if (letters == strlen(life[at]) && strncasecmp(rule, life[at], letters) == 0)
            return NULL;
    *length = (int)smaller(letters, 80);
    return rule;
}

#define EMPTY_MARKS "._-"
#define FULL_MARKS "Oo*Xx"

static bool looks_like_characters(const char *text)
{
    int line = 1;
    for (; *(text = skip_comments(text, &line)); text = next_line(text)) {
        const char *start = text + strspn(text, " \t"), *end = start + strcspn(start, " \t,;|\"\n");
        end += strspn(end, " \t");
        if (*end && *end != '\n')
            return false;
    }
    return true;
}

enum likeness raster_likeness(const char *text, size_t most_digits)
{
    int line = 1;
    text = skip_comments(text, &line);
    /* Without $ or !, the b may be a heading. */
    if (looks_like_rle(text) && (is_rle_header(text) || strpbrk(text, "$!")))
        return LIKE_PICTURE;
    if (!*text || !looks_like_characters(text))
        return LIKE_NUMBERS;
    text += strspn(text, " \t");
    size_t width = strcspn(text, " \t\n");
    bool is_pattern = strspn(text, EMPTY_MARKS FULL_MARKS "0123456789") == width;
    bool all_digits = true, is_even = true, has_leading_zero = false;
    for (; *(text = skip_comments(text, &line)); text = next_line(text)) {
        text += strspn(text, " \t");
        size_t length = strcspn(text, " \t\n");
        char *number_end;
        strtod(text, &number_end);
        is_pattern &= number_end != text + length;
        all_digits &= strspn(text, "0123456789") == length;
        is_even &= length == width;
        has_leading_zero |= *text == '0' && length > 1;
    }
    if (is_pattern || (all_digits && (has_leading_zero || (is_even && width > most_digits))))
        return LIKE_PICTURE;
    return all_digits && is_even && width > 1 ? LIKE_EITHER : LIKE_NUMBERS;
}

static int ragged(const struct reading *reading, int line, uint64_t length, uint64_t expected)
{
    return error_at(reading->err, ((struct place){reading->path, line}),
                    "this row has %llu cells, but the first has %llu", (unsigned long long)length,
                    (unsigned long long)expected);
}

/* Digits are a whole grid. Dots and letters are a pattern, as in a .cells file, whose rows may be short or empty. */
static int read_characters(const struct reading *reading, const char *text)
{
    int line = 1, rc = 0;
    text = skip_comments(text, &line);
    bool is_pattern = reading->raster->is_pattern = !isdigit((unsigned char)text[strspn(text, " \t")]);
    for (uint64_t y = 0, width = 0; *text && rc == 0; text = next_line(text), line++) {
        text += strspn(text, " \t");
        uint64_t length = strcspn(text, " \t\n");
        /* A whole row of # is part of a picture, and no comment. */
        bool is_hashes = length == width && strspn(text, "#") == length && strchr("\n", text[length]);
        if ((is_comment(text) && !is_hashes) || (length == 0 && !is_pattern))
            continue;
        width = width ? width : length;
        if (!is_pattern && length != width)
            return ragged(reading, line, length, width);
        for (uint64_t x = 0; x < length && rc == 0; x++) {
            if (is_pattern ? !strchr(EMPTY_MARKS FULL_MARKS "0123456789", text[x]) : !isdigit((unsigned char)text[x]))
                return error_at(reading->err, ((struct place){reading->path, line}),
                                "column %llu is not a state; write a digit per cell, or . and O for a pattern",
                                (unsigned long long)x + 1);
            int state = isdigit((unsigned char)text[x]) ? text[x] - '0' : !strchr(EMPTY_MARKS, text[x]);
            rc = put(reading, line, x, y, (uint64_t)state);
        }
        y++;
    }
    return rc;
}

int raster_read(struct input *input, int states, const struct table_options *options, struct error *err)
{
    struct raster *raster = &input->raster;
    struct reading reading = {raster, input->path, (uint64_t)states, err};
    if (strncasecmp(input->text, "#Life 1.0", 9) == 0)
        return error_at(err, ((struct place){input->path, 1}), "Life 1.05 and 1.06 files are not read; save it as RLE");
    bool is_rle = raster->is_pattern = looks_like_rle(input->text);
    if (!is_rle && (options->keys.digits == SAID_NO || !looks_like_characters(input->text)))
        return table_read_states(input, states, options, err);
    int (*read)(const struct reading *, const char *) = is_rle ? read_rle : read_characters;
    int rc = read(&reading, input->text);
    if (rc)
        return rc;
    if (raster->width == 0 && !is_rle)
        return error_at(err, ((struct place){input->path, 1}), "there are no cells in this file");
    raster->cells = arena_zeroed(options->arena, raster->width, raster->height);
    return read(&reading, input->text);
}
