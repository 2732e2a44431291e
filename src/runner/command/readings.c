/* The stats of [command.read]: single values, from JSON or from a line of a log. */
#include "runner/command/command.h"

#include "formats/json.h"
#include "formats/pattern.h"
#include "formats/text_file.h"
#include "runner/command/line.h"

/* As a table's cell would be read, so that Fortran's 1.5D+01 and a NaN mean the same here. */
static int read_number(const char *word, const char *stat, const char *source, double *value, struct error *err)
{
    struct cells cells = {0};
    struct line line = line_first(word, source);
    struct error doubt;
    cells_split(&cells, &line, '\t');
    bool is_number = cells.count == 1 && !word[line.length] && cells_read(&cells, 0, value, &doubt) == CELL_IS_NUMBER;
    cells_free(&cells);
    return is_number ? 0
                     : error_at(err, NOWHERE, "in %.60s, the pattern for %.60s finds '%.40s', which is not a number",
                                source, stat, word);
}

static int read_value(const struct command *command, const struct command_reading *reading, const char *text,
                      double *value, struct error *err)
{
    const char *source = reading->file ? reading->file : "the output";
    if (reading->json)
        return json_find_number(text, source, reading->json, value, err);
    struct text found = {0};
    int rc = pattern_find(reading->pattern, text, source, reading->takes_first, &found, err);
    if (rc == 0)
        rc = read_number(text_trim(found.chars), command->study->model->schema.stats[reading->stat].name, source, value,
                         err);
    text_free(&found);
    return rc;
}

static int load(const char *file, const struct text *printed, struct arena *arena, char **text, struct error *err)
{
    arena_free(arena);
    if (file)
        return text_file_read(file, NOWHERE, arena, text, err);
    *text = text_file_decode(printed, arena);
    return *text ? 0 : error_at(err, NOWHERE, "what the program printed is not text");
}

static bool have_same_file(const struct command_reading *a, const struct command_reading *b)
{
    return a->file && b->file ? strcmp(a->file, b->file) == 0 : a->file == b->file;
}

int command_read_values(const struct command *command, const struct text *printed, struct command_rows *rows,
                        struct error *err)
{
    struct arena arena = {0};
    char *text = NULL;
    int rc = 0;
    if (command->reading_count && rows->count == 0)
        command_rows_add(rows, 0);
    for (int at = 0; at < command->reading_count && rc == 0; at++) {
        const struct command_reading *reading = &command->readings[at];
        double value = 0;
        if (at == 0 || !have_same_file(reading, reading - 1))
            rc = load(reading->file, printed, &arena, &text, err);
        if (rc == 0)
            rc = read_value(command, reading, text, &value, err);
        for (size_t row = 0; row < rows->count; row++)
            command_rows_at(rows, row)[reading->stat] = value;
    }
    arena_free(&arena);
    return rc;
}
