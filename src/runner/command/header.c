#include "runner/command/header.h"

#include "base/number.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define OPENING "[({<"
#define CLOSING "])}>"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* What a stat or `time` asks for. Cases#2 is the second column that is called Cases. */
struct wanted {
    char name[MAX_NAME + 1];
    int occurrence; /* 0 if it does not say */
};

static struct wanted wanted_by(const char *name)
{
    struct wanted wanted = {0};
    text_fit(wanted.name, sizeof wanted.name, name);
    char *mark = strrchr(wanted.name, '#');
    if (mark && mark > wanted.name && mark[1] >= '1' && mark[1] <= '9' && !mark[2]) {
        wanted.occurrence = mark[1] - '0';
        *mark = 0;
    }
    return wanted;
}

static bool is_bracketed(const char *text)
{
    return *text && strchr(OPENING, *text) && strchr(CLOSING, text[strlen(text) - 1]);
}

bool header_means(const char *heading, const char *name)
{
    size_t length = strlen(name);
    bool has_brackets = is_bracketed(heading) && strlen(heading) == length + 2;
    if (strncasecmp(heading + has_brackets, name, length) != 0)
        return false;
    return has_brackets || !heading[length] || is_bracketed(heading + length + (heading[length] == ' '));
}

bool header_has_stat_at(const struct header *header, int column)
{
    for (int stat = 0; stat < header->stat_count; stat++)
        if (header->columns[stat] == column)
            return true;
    return false;
}

static int name_count(const struct command *command)
{
    return command->column_count + (command->time != NULL);
}

/* The stats, and then `time`. */
static const char *name_at(const struct command *command, int at)
{
    return at < command->column_count ? command->columns[at] : command->time;
}

/* How many cells from the first make one heading. Blanks part the cells, but a name or its unit may hold one too. */
static int cells_in_heading(const struct command *command, char *const *cells, int count)
{
    int most = 1;
    for (int index = 0; index < name_count(command); index++) {
        struct wanted wanted = wanted_by(name_at(command, index));
        const char *rest = wanted.name;
        for (int at = 0; at < count && strncasecmp(rest, cells[at], strlen(cells[at])) == 0; at++) {
            rest += strlen(cells[at]);
            if (!*rest && at + 1 > most)
                most = at + 1;
            if (*rest++ != ' ')
                break;
        }
    }
    return most;
}

static void take_headings(const struct command *command, const struct cells *cells, struct arena *arena,
                          struct header *header)
{
    header->headings = arena_zeroed(arena, (size_t)cells->count + 1, sizeof *header->headings);
    header->width = 0;
    for (int at = 0; at < cells->count;) {
        int end = at + (header->separator == ' ' ? cells_in_heading(command, cells->items + at, cells->count - at) : 1);
        const char *heading = arena_printf(arena, "%s", cells->items[at++]);
        while (at < end)
            heading = arena_printf(arena, "%s %s", heading, cells->items[at++]);
        if (header->separator == ' ' && header->width && *heading == '(' && is_bracketed(heading) &&
            !is_bracketed(header->headings[header->width - 1]))
            heading = arena_printf(arena, "%s %s", header->headings[--header->width], heading);
        header->headings[header->width++] = heading;
    }
    while (header->width && !*header->headings[header->width - 1])
        header->width--;
}

enum closeness { EXACTLY, IN_ANY_CASE, LOOSELY, CLOSENESSES };

/* Where stats are called s and S, neither stands for the other. */
static bool matches(const struct command *command, const char *heading, const char *name, enum closeness closeness)
{
    if (closeness == EXACTLY)
        return strcmp(heading, name) == 0;
    if (names_find(NAMES(command->columns, command->column_count), heading) >= 0)
        return false;
    return closeness == IN_ANY_CASE ? strcasecmp(heading, name) == 0 : header_means(heading, name);
}

/* Or -1. Marks the later columns that have as good a claim. */
static int find_column(const struct command *command, const char *name, struct header *header)
{
    struct wanted wanted = wanted_by(name);
    if (names_find(NAMES(header->headings, header->width), name) >= 0)
        wanted.occurrence = 0;
    int found = -1;
    for (enum closeness closeness = 0; closeness < CLOSENESSES && found < 0; closeness++) {
        for (int column = 0, seen = 0; column < header->width; column++) {
            if (!matches(command, header->headings[column], wanted.occurrence ? wanted.name : name, closeness))
                continue;
            if (++seen == (wanted.occurrence ? wanted.occurrence : 1))
                found = column;
            else if (!wanted.occurrence)
                header->original[column] = found;
        }
    }
    return found;
}

/* T is a temperature more often than a time, and a parameter that is printed back is neither. */
static bool may_be_time(const struct command *command, const struct header *header, int column)
{
    static const char *const names[] = {"tick", "step", "time", "t", "day"};
    const struct drove_schema *schema = &command->study->model->schema;
    const char *heading = header->headings[column];
    if ((strcmp(heading, "T") == 0 && header_has_stat_at(header, column)) ||
        names_find(NAMES(schema->params, schema->param_count), heading) >= 0)
        return false;
    for (int at = 0; at < COUNT_OF(names); at++)
        if (header_means(heading, names[at]))
            return true;
    return false;
}

/* A column called tick is in Drove's own unit, and so leaves no doubt. */
void header_find_times(const struct command *command, struct header *header)
{
    for (int pass = command->tick_length > 0; pass < 2 && header->time_count == 0; pass++)
        for (int column = 0; column < header->width && header->time_count < MAX_TIME_COLUMNS; column++)
            if (pass ? may_be_time(command, header, column) : strcasecmp(header->headings[column], "tick") == 0)
                header->columns[header->stat_count + header->time_count++] = column;
}

/* Of the marks that make a header a comment, and of any label after them, as in "# columns: tick A". */
static size_t length_of_marks(const struct command *command, const char *text)
{
    size_t marks = strspn(text, " \t");
    if (text[marks] != '#' || name_at(command, 0)[0] == '#')
        return 0;
    marks += strspn(text + marks, "# \t");
    const char *end = text + marks + strspn(text + marks, LETTERS " ");
    if (end == text + marks || (*end != ':' && *end != '=') || (end[1] != ' ' && end[1] != '\t'))
        return marks;
    return (size_t)(end + 1 - text) + strspn(end + 1, " \t");
}

/* Returns how many of the names it has before one that it lacks. */
static int try_separator(const struct command *command, struct line line, char separator, struct arena *arena,
                         struct header *header)
{
    struct cells cells = {0};
    *header = (struct header){.separator = separator, .stat_count = command->column_count};
    size_t marks = length_of_marks(command, line.text);
    header->line = line;
    line.text += marks;
    line.length -= marks;
    cells_split(&cells, &line, separator);
    header->line.length = line.length + marks;
    take_headings(command, &cells, arena, header);
    cells_free(&cells);
    header->original = arena_zeroed(arena, (size_t)header->width + 1, sizeof *header->original);
    for (int column = 0; column < header->width; column++)
        header->original[column] = -1;
    int found = 0;
    while (found < name_count(command) &&
           (header->columns[found] = find_column(command, name_at(command, found), header)) >= 0)
        found++;
    return found;
}

/* As the line "Peak Cases 12" has. */
static bool has_a_number(const struct header *header)
{
    double unused;
    for (int column = 0; column < header->width; column++)
        if (number_parse(header->headings[column], &unused) && !header_has_stat_at(header, column))
            return true;
    return false;
}

/* A lone heading counts as parted by commas, so that a row name beside its values is not read as a whole part. */
static int read_best(const struct command *command, struct line line, struct arena *arena, struct header *header)
{
    int best = -1;
    for (const char *separator = ",\t;| "; *separator && best < name_count(command); separator++) {
        struct header tried;
        if (*separator != ',' && !memchr(line.text, *separator, line.length))
            continue;
        int found = try_separator(command, line, *separator, arena, &tried);
        if (found > best && !(found == name_count(command) && *separator == ' ' && has_a_number(&tried))) {
            best = found;
            *header = tried;
        }
    }
    return best;
}

/* A quick test, since most lines are not headers. */
static bool holds_start_of(struct line line, const char *name)
{
    size_t length = strspn(name, LETTERS "0123456789_");
    for (size_t at = 0; at + length <= line.length; at++)
        if (strncasecmp(line.text + at, name, length) == 0)
            return true;
    return false;
}

bool header_read(const struct command *command, struct line line, struct arena *arena, struct header *header)
{
    for (int at = 0; at < name_count(command); at++)
        if (!holds_start_of(line, name_at(command, at)))
            return false;
    /* A long log may name the stats on every line, and must not fill the arena. */
    struct arena trial = {0};
    int found = read_best(command, line, &trial, header);
    arena_free(&trial);
    if (found < name_count(command) || read_best(command, line, arena, header) < found)
        return false;
    header->time_count = command->time != NULL;
    if (!command->time && !command->counts_rows)
        header_find_times(command, header);
    return true;
}

int header_refuse(const struct command *command, struct line first, struct error *err)
{
    enum { LINES_TRIED = 1000 };
    struct line nearest = first;
    struct header header;
    int best = 0;
    for (struct line line = first; *line.text && line.place.line <= LINES_TRIED; line = line_next(line)) {
        struct arena arena = {0};
        int found = read_best(command, line, &arena, &header);
        arena_free(&arena);
        if (found > best && found < name_count(command)) {
            best = found;
            nearest = line;
        }
    }
    if (!first.text[strspn(first.text, " \t\n")])
        return error_at(err, NOWHERE, "the program wrote no CSV");
    if (best == 0)
        return error_at(err, NOWHERE, "the output has no column %s", name_at(command, 0));
    return error_at(err, nearest.place, "the header has no column %s", name_at(command, best));
}
