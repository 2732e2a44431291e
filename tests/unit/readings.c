#include "tests/unit/readings.h"

#include "base/number.h"
#include "formats/toml_tree.h"
#include "tests/unit/unit.h"

#include <stdio.h>

static const struct drove_state_field fields[] = {
    {"energy", "", DROVE_FIELD_FLOAT, 7}, {"age_years", "", DROVE_FIELD_INT, 8}, {"alive", "", DROVE_FIELD_BYTE, 9}};

struct reading reading_of(enum form form, const char *text)
{
    struct reading reading = {.input = {.path = "f"}};
    struct table_options options = {.fields = form < MEMBERS ? &fields[form] : fields,
                                    .field_count = form < MEMBERS ? 1 : COUNT_OF(fields),
                                    .arena = &reading.arena,
                                    .warnings = &reading.warnings};
    struct input members = {.path = "m"};
    struct node *root;
    int length = (int)strcspn(text, "@");
    if (text[length]) {
        const char *keys = arena_printf(&reading.arena, "keys = %.*s", length, text);
        CU_ASSERT(toml_tree_parse(keys, "keys", &reading.arena, &root, &reading.err) == 0 &&
                  file_keys_read(root->first, &reading.arena, &options.keys, &reading.err) == 0);
        text += length + 1;
    }
    length = (int)strcspn(text, "&");
    if (text[length]) {
        members.text = arena_printf(&reading.arena, "%.*s", length, text);
        CU_ASSERT(table_read_members(&members, &options, &reading.err) == 0);
        options.members = &members.table;
        options.node_count = members.table.height;
        text += length + 1;
    }
    reading.input.text = text;
    reading.rc = (form < MEMBERS    ? table_read_raster
                  : form == MEMBERS ? table_read_members
                  : form == EDGES   ? table_read_edges
                                    : table_read_table)(&reading.input, &options, &reading.err);
    return reading;
}

void reading_free(struct reading *reading)
{
    arena_free(&reading->arena);
    text_free(&reading->warnings);
}

void readings_check(const struct example *examples, int count)
{
    for (const struct example *example = examples; example < examples + count; example++) {
        struct reading reading = reading_of(example->form, example->text);
        const struct input_table *table = &reading.input.table;
        struct text got = {0};
        for (uint32_t at = 0; reading.rc == 0 && at < table->width * table->height; at++)
            text_printf(&got, "%s%s", !at ? "" : at % table->width ? " " : "/", number_text(table->numbers[at]).text);
        const char *said = reading.rc ? reading.err.text : text_string(&reading.warnings);
        bool right = example->numbers ? reading.rc == 0 && strcmp(text_string(&got), example->numbers) == 0
                                      : reading.rc == EXIT_INPUT;
        right &= example->words ? strstr(said, example->words) != NULL : !*said;
        if (!right)
            printf("\n%s\ngave '%s' and said '%s'\n", example->text, text_string(&got), said);
        CU_ASSERT(right);
        text_free(&got);
        reading_free(&reading);
    }
}
