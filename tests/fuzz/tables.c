/* Targets for tables and model inputs. What is taken must read the same once it is written out cleanly. */
#include "tests/fuzz/fuzz.h"

#include "base/number.h"
#include "formats/csv.h"
#include "io/inputs/raster.h"
#include "io/inputs/table.h"

#include <math.h>

enum { STATES = 3 };

static const struct drove_state_field fields[] = {
    {"energy", "", DROVE_FIELD_FLOAT, 7}, {"age", "", DROVE_FIELD_INT, 8}, {"alive", "", DROVE_FIELD_BYTE, 9}};

/* Write the table again with every cell quoted. Line breaks and commas at a cell's start are masked, as beside
 * other rows they could make its quotes look like ditto marks. */
static int requote(char *text, struct text *out, struct error *err)
{
    struct csv csv;
    int rc;
    csv_open(&csv, text, (struct place){"file", 1});
    text_puts(out, "sep=,\n");
    while ((rc = csv_next(&csv, err)) == 0 && csv.count) {
        for (int at = 0; at < csv.count; at++) {
            text_puts(out, "\"");
            for (const char *letter = csv.cells[at]; *letter; letter++) {
                bool is_masked = *letter == '\n' || (*letter == ',' && letter == csv.cells[at]);
                text_add(out, is_masked ? "_" : *letter == '"' ? "\"\"" : letter, *letter == '"' ? 2 : 1);
            }
            text_puts(out, at + 1 < csv.count ? "\"," : "\"\n");
        }
    }
    csv_close(&csv);
    return rc;
}

static bool read_csv(struct bytes bytes, struct arena *arena)
{
    struct text once = {0}, twice = {0};
    struct error err = {{0}};
    char *text = fuzz_text(bytes, arena);
    bool is_taken = text && fuzz_is_taken(requote(text, &once, &err), &err);
    if (is_taken)
        REQUIRE(requote(arena_printf(arena, "%s", once.chars), &twice, &err) == 0 &&
                strcmp(once.chars, twice.chars) == 0);
    text_free(&once);
    text_free(&twice);
    return is_taken;
}

static bool read_states(struct bytes bytes, struct arena *arena)
{
    struct input input = {.path = "file", .text = fuzz_text(bytes, arena)}, again = {.path = "clean"};
    const struct raster *raster = &input.raster;
    struct text warnings = {0}, clean = {0};
    const struct table_options options = {.arena = arena, .warnings = &warnings};
    struct error err = {{0}};
    bool is_taken =
        input.text && !fuzz_is_vast(input.text) && fuzz_is_taken(raster_read(&input, STATES, &options, &err), &err);
    size_t cells = is_taken ? (size_t)raster->width * raster->height : 0;
    for (size_t at = 0; at < cells; at++) {
        REQUIRE(raster->cells[at] < STATES);
        text_add(&clean, (char[]){(char)('0' + raster->cells[at]), '\n'}, (at + 1) % raster->width ? 1 : 2);
    }
    again.text = clean.chars;
    if (cells)
        REQUIRE(raster_read(&again, STATES, &options, &err) == 0 && again.raster.width == raster->width &&
                again.raster.height == raster->height && memcmp(again.raster.cells, raster->cells, cells) == 0);
    text_free(&warnings);
    text_free(&clean);
    return is_taken;
}

struct form {
    int (*read)(struct input *input, const struct table_options *options, struct error *err);
    const struct drove_state_field *fields;
    int field_count;
    const char *headings; /* or NULL for V1, V2 and so on */
};

static void write_cleanly(const struct form *form, const struct input_table *table, struct text *out)
{
    text_printf(out, "%s", form->headings ? form->headings : "V1");
    for (uint32_t x = 1; !form->headings && x < table->width; x++)
        text_printf(out, ",V%u", x + 1);
    for (size_t at = 0; at < (size_t)table->width * table->height; at++) {
        REQUIRE(isfinite(table->numbers[at]));
        text_puts(out, at % table->width ? "," : "\n");
        text_puts(out, number_text(table->numbers[at]).text);
    }
}

/* NULL if it is refused. */
static const struct input_table *read_table(const struct form *form, struct bytes bytes, struct arena *arena)
{
    struct input *input = arena_zeroed(arena, 1, sizeof *input), again = {.path = "clean"};
    const struct input_table *table = &input->table;
    struct text warnings = {0}, clean = {0};
    struct table_options options = {
        .fields = form->fields, .field_count = form->field_count, .arena = arena, .warnings = &warnings};
    struct error err = {{0}};
    *input = (struct input){.path = "file", .text = fuzz_text(bytes, arena)};
    bool is_taken = input->text && !fuzz_is_vast(input->text) && fuzz_is_taken(form->read(input, &options, &err), &err);
    REQUIRE(!*err.text || strncmp(err.text, "file:", 5) == 0);
    if (is_taken && table->height) {
        write_cleanly(form, table, &clean);
        again.text = clean.chars;
        /* The nodes have been numbered, and the values settled. */
        options.keys.is_recorded = true;
        REQUIRE(form->read(&again, &options, &err) == 0);
        REQUIRE(again.table.width == table->width && again.table.height == table->height);
        REQUIRE(memcmp(again.table.numbers, table->numbers, sizeof(double) * table->width * table->height) == 0);
    }
    text_free(&warnings);
    text_free(&clean);
    return is_taken ? table : NULL;
}

static bool read_raster(struct bytes bytes, struct arena *arena)
{
    bool is_taken = false;
    for (int at = 0; at < COUNT_OF(fields); at++)
        is_taken |= read_table(&(struct form){table_read_raster, &fields[at], 1, NULL}, bytes, arena) != NULL;
    return is_taken;
}

static bool read_members(struct bytes bytes, struct arena *arena)
{
    return read_table(&(struct form){table_read_members, fields, COUNT_OF(fields), "energy,age,alive"}, bytes, arena);
}

static bool read_edges(struct bytes bytes, struct arena *arena)
{
    const struct input_table *table =
        read_table(&(struct form){table_read_edges, NULL, 0, "from,to,weight"}, bytes, arena);
    for (size_t row = 0; table && row < table->height; row++) {
        const double *edge = table->numbers + row * EDGE_COLUMNS;
        REQUIRE(edge[EDGE_FROM] != edge[EDGE_TO] && fmax(edge[EDGE_FROM], edge[EDGE_TO]) < table->nodes);
    }
    return table;
}

static bool read_ticks(struct bytes bytes, struct arena *arena)
{
    const struct form form = {table_read_table, fields, COUNT_OF(fields), "tick,energy,age,alive"};
    const struct input_table *table = read_table(&form, bytes, arena);
    for (size_t row = 1; table && row < table->height; row++)
        REQUIRE(table->numbers[row * table->width] > table->numbers[(row - 1) * table->width]);
    return table;
}

const struct fuzz_target fuzz_table_targets[] = {
    {"csv", read_csv,
     SEEDS(SEED("a,\"b,\"\"c\"\"\n\", d\n\n# note\n1,2,,\n"), SEED("sep=;\n#N/A;0,5\n"), SEED("\"x\"  y\n1\xC2\xA0 2"),
           SEED("a\t\tb\n1\t2|3\n"))},
    {"states", read_states,
     SEEDS(SEED("#N glider\nx = 3, y = 3, rule = B36/S23\nb2o$2.B$3A!"), SEED("!Name\n.O\n\n*.X\n"), SEED("010\n200\n"),
           SEED(",0,1,2\n0,0,1.0,TRUE\n1,2,0,0\n"), SEED("Title\nV1;V2\n1,0;2\n"))},
    {"raster", read_raster,
     SEEDS(SEED("ncols 2\nnrows 2\ncellsize 30\nNODATA_value -9\n-8 2\n3 4\n"), SEED("V1 V2\n\"1\" 5 6\n\"2\" 7 8\n"),
           SEED("0,1\n0.5,2.0\n"), SEED("Land\n;a;b\nnorth;1,5;TRUE\n"), SEED("x = 2, y = 2\nbo$o!"),
           SEED("110\n200\n"), SEED("DSAA\n2 2\n0 1\n0 1\n1 4\n1 2\n3 4\n"))},
    {"members", read_members,
     SEEDS(SEED("Herd\nALIVE,Age,id\nTRUE,3,0\n0,4.0,1\n"), SEED("\"energy\" \"age\"\n\"1\" 0.5 2\n"),
           SEED("name,energy\n# 1,2\n#2,3\n"), SEED("Unnamed: 0;energy\n0;1,5\n"))},
    {"edges", read_edges,
     SEEDS(SEED("% sym\n2 0\n0 2 # back\n1 0\n"), SEED("3 2\nann bob\nbob cy\n"), SEED("4 3\n1 2\n2 3\n3 4\n"),
           SEED("Weight,Target,Source\n0.5,0,1\n"), SEED(",0,1\n0,3,0\n"), SEED("0,1\n0,2\n1,3\n"),
           SEED("ann,bob\n#tag,bob\n"),
           SEED("%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 0.5\n3 2 4\n"),
           SEED("*Vertices 3\n1 \"a\"\n*Arcs\n*Edges\n2 3\n"), SEED("c x\np sp 3 1\na 2 3 7\n"),
           SEED("0 1 {}\n1 2 {'weight': 0.5}\n2 3 {'weight': np.float64(2.5)}\n"))},
    {"ticks", read_ticks, SEEDS(SEED("energy,Tick,alive\n,10,1\n0.5,5,NA\n#N/A,0,2\n"), SEED("tick age\n3 -4\n"))},
    {0}};
