/* Tables of members and of values by tick, and what the readers of all input files promise. */
#include "tests/unit/unit.h"

#include "base/number.h"
#include "tests/unit/readings.h"

#include <stdio.h>

static void members_are_matched_to_fields_by_heading(void)
{
    static const struct example examples[] = {
        {MEMBERS, "Herd\nALIVE,Age Years\nTRUE,3\n0,4.0\n", "0 3 1/0 4 0", NULL},
        {MEMBERS, "energy,id\n0.5,0\n2,1\n", "0.5 0 0/2 0 0", NULL},
        {MEMBERS, "id,energy\n2,0.5\n1,3\n", "3 0 0/0.5 0 0", NULL},
        {MEMBERS, "id,energy\n#7,0.5\n#3,3\n", "0.5 0 0/3 0 0", NULL},
        {MEMBERS, "id,energy\n1,0.5\n1.0,3\n", NULL, "rows 1 and 2 of the members have the same id"},
        {MEMBERS, "# energy alive\n5.0e-01 1.0e+00\n", "0.5 0 1", NULL},
        {MEMBERS, "\"energy\" \"age.years\"\n\"4\" 0.5 2\n\"9\" 1 3\n", "0.5 2 0/1 3 0", NULL},
        {MEMBERS, "energy,colour\n1,red\n2,\n", "1 0 0/2 0 0", NULL},
        {MEMBERS, "{ ignore = 'colour' }@energy,colour\n1,1\n", "1 0 0", NULL},
        {MEMBERS, "name,energy\nAnn,1\nBob,2\nTotal,3\n", NULL, "f:4: this row seems to hold totals"},
        {MEMBERS, "energy,aliev\n1,1\n", NULL, "f:1: unknown column 'aliev'; did you mean 'alive'"},
        {MEMBERS, "energy,colour\n1,1\n", NULL,
         "'colour'; pass over it with the key ignore = [\"colour\"], or call it one of these: energy, "},
        {MEMBERS, "energy,alive\n1\n", NULL, "f:2: column 2 is empty"},
        {MEMBERS, "energy,alive\n1,1,1\n", NULL, "f:2: this row has 3 values"},
        {MEMBERS, "id\n0\n", NULL, "no heading names a field"},
        {MEMBERS, "energy\n", NULL, "no rows"},
        {MEMBERS, "1,2\n", NULL, "needs a first row"},
    };
    readings_check(examples, COUNT_OF(examples));
}

static void values_carry_on_in_order_of_ticks(void)
{
    static const struct example examples[] = {
        {TICKS, "energy,Tick,alive\n,10,1\n0.5,5,NA\nNA,0,2\n", "0 7 8 2/5 0.5 8 2/10 0.5 8 1", NULL},
        {TICKS, "tick,energy\n3,1\n0,1\n3,2\n", NULL, "f:4: tick 3 is also on line 2"},
        {TICKS, "tick,energy\n-1,1\n", NULL, "not a tick"},
        {TICKS, "tick,energy\n0.5,1\n", NULL, "not a tick"},
        {TICKS, "tick,energy\n,1\n", NULL, "f:2: column 1 is empty"},
        {TICKS, "# tick energy\n0 nan\n1 2\n", "0 7 8 9/1 2 8 9", NULL},
        {TICKS, "\"[run number]\",\"[step]\",\"energy\"\n\"1\",\"3\",\"2\"\n", "3 2 8 9", NULL},
        {TICKS, "tick,energy\n0,inf\n", NULL, "finite"},
        {TICKS, "tick energy alive\n0           1\n", NULL, "write NA"},
        {TICKS, "energy\n1\n", NULL, "called tick"},
        {TICKS, "tick\n1\n", NULL, "no heading names a field"},
    };
    readings_check(examples, COUNT_OF(examples));
}

static void a_row_that_starts_with_a_hash_is_not_lost(void)
{
    static const struct example examples[] = {
        {EDGES, "ann bob\n#tag bob\nbob cy\n", NULL, "f:2: '#tag bob' may be an edge or a comment"},
        {EDGES, "#tag,bob\nann,bob\nbob,cy\n", NULL, "f:1: '#tag,bob' may be an edge or a comment"},
        {EDGES, "from,to\nann,bob\n#ann,cy\n", NULL, "f:3: '#ann,cy' may be an edge or a comment"},
        {EDGES, "{ comments = false }@# some people\n#tag bob\nann bob\n", "0 2 1/1 2 1", NULL},
        {EDGES, "{ comments = true }@ann bob\n#tag bob\nbob cy\n", "0 1 1/1 2 1", NULL},
        {EDGES, "#a bob\n#b bob\n", NULL, "comments = false"},
        {EDGES, "{ comments = false }@#a bob\n#b bob\n", "0 2 1/1 2 1", NULL},
        {EDGES, "#source target\nann bob\n# two\n# bob cy\n", "0 1 1", NULL},
        {EDGES, "ann,bob\n#tag,bob\n", "0 2 1/1 2 1", NULL},
        {EDGES, "ann,bob\n1,2\ncy,dee\ndee,eve\n", NULL, "f:1: this row may be headings or an edge"},
        {EDGES, "{ named = true, header = false }@a,b\n1,2\n", "0 1 1/2 3 1", NULL},
        {EDGES, "from,to\nann,Room # 2\nann,Room # 3\n", NULL, "f:2: the # here may be part of a name"},
        {EDGES, "{ comments = false }@from,to\nann,Room # 2\nann,Room # 3\n", "2 0 1/2 1 1", NULL},
        {EDGES, "from,to\n0,2 # near, or so\n", "0 2 1", NULL},
        {INTS, ",a,b\n#1,5,6\n# 2,7,8\n", "5 6/7 8", NULL},
        {INTS, "Land\n,,\n1,2,3\n4,5,6\n", "1 2 3/4 5 6", NULL},
        {EDGES, "from,to\n0,2\n# 1,2\n", "0 2 1", NULL},
        {EDGES, "ann,bob,2\n# 1,bob,3\n", NULL, "f:2: '# 1,bob,3' may be"},
        {MEMBERS, "name,energy\nann,1\n# 2,3\n", NULL, "f:3: '# 2,3' may be a row"},
        {MEMBERS, "id,energy\n# 1,1\n# 2,3\n", "1 0 0/3 0 0", NULL},
        {MEMBERS, "id,energy\n1,1\n# 2,3\n", "1 0 0", NULL},
        {TICKS, "event,tick,energy\nstart,0,1\n# 2,5,3\n", NULL, "f:3: '# 2,5,3' may be a row"},
        {TICKS, "tick,energy\n0,1\n# 5,3\n", "0 1 8 9", NULL},
        {INTS, "# year, 2020\n1,2\n# 3,4\n5,6\n", "1 2/5 6", NULL},
        {INTS, ",a,b\nnorth,5,6\n# 2,7,8\n", NULL, "f:3: '# 2,7,8' may be a row"},
    };
    readings_check(examples, COUNT_OF(examples));
}

static void tables_say_what_the_file_gave(void)
{
    static const struct {
        const char *text;
        enum form form;
        uint32_t given, nodes;
        bool is_pattern;
    } cases[] = {
        {"alive,energy\n1,1\n", MEMBERS, 5, 0, false},
        {"tick,age_years\n1,1\n", TICKS, 2, 0, false},
        {"{ simplify = true }@0 1\n6 6\n", EDGES, 0, 7, false},
        {"9 2\n0 1\n1 2\n", EDGES, 0, 9, false},
        {"0 1 {}\n", EDGES, 0, 2, false},
        {"4 0 1\n", EDGES, 1, 5, false},
        {"bo$o!", BYTES, 1, 0, true},
        {"01\n10\n", BYTES, 1, 0, false},
    };
    for (int at = 0; at < COUNT_OF(cases); at++) {
        struct reading reading = reading_of(cases[at].form, cases[at].text);
        CU_ASSERT(reading.rc == 0 && reading.input.raster.is_pattern == cases[at].is_pattern);
        CU_ASSERT(reading.input.table.given == cases[at].given && reading.input.table.nodes == cases[at].nodes);
        reading_free(&reading);
    }
}

/* How a table is written out. */
struct dialect {
    char separator;
    bool has_title, has_headings, has_index, quotes, has_decimal_commas;
};

static void write_cell(struct text *text, const struct dialect *dialect, const char *cell, bool is_last)
{
    const char *quote = dialect->quotes || (!*cell && dialect->separator == ' ') ? "\"" : "";
    text_printf(text, "%s%s%s%c", quote, cell, quote, is_last ? '\n' : dialect->separator);
}

static void write_table(struct text *text, const struct dialect *dialect, const char *const *headings,
                        const struct input_table *table)
{
    if (dialect->has_title)
        text_puts(text, "Survey\n\n# by script\n");
    if (dialect->has_index)
        write_cell(text, dialect, "", false);
    for (uint32_t x = 0; dialect->has_headings && x < table->width; x++)
        write_cell(text, dialect, headings[x], x + 1 == table->width);
    for (uint32_t y = 0; y < table->height; y++) {
        if (dialect->has_index)
            write_cell(text, dialect, number_text(y).text, false);
        for (uint32_t x = 0; x < table->width; x++) {
            struct digits digits = number_text(table->numbers[y * table->width + x]);
            char *point = strchr(digits.text, '.');
            if (point && dialect->has_decimal_commas)
                *point = ',';
            write_cell(text, dialect, digits.text, x + 1 == table->width);
        }
    }
}

static void what_is_written_is_read_back(void)
{
    enum { MAX_ROWS = 9, MAX_TABLE_COLUMNS = 4 };
    /* Each column is real, whole or ascending. */
    static const struct {
        enum form form;
        const char *kinds, *headings[MAX_TABLE_COLUMNS];
    } layouts[] = {
        {FLOATS, "rrrr", {"V1", "V2", "V3", "V4"}},
        {BYTES, "ww", {"V1", "V2"}},
        {MEMBERS, "rww", {"Energy", "age_years", "ALIVE"}},
        {EDGES, "awr", {"source", "target", "weight"}},
        {TICKS, "arww", {"tick", "energy", "age_years", "alive"}},
    };
    uint64_t random = 11;
    for (int trial = 0; trial < 3000; trial++) {
        int layout = trial % COUNT_OF(layouts);
        enum form form = layouts[layout].form;
        const char *kinds = layouts[layout].kinds;
        double numbers[MAX_ROWS * MAX_TABLE_COLUMNS] = {0};
        struct input_table table = {.width = (uint32_t)strlen(kinds),
                                    .height = 2 + (uint32_t)unit_random(&random, MAX_ROWS - 1),
                                    .numbers = numbers};
        uint32_t cells = table.width * table.height;
        for (uint32_t at = 0; at < cells; at++) {
            double whole = 100 + (double)unit_random(&random, 156);
            char kind = kinds[at % table.width];
            numbers[at] = kind == 'a' ? at : kind == 'w' ? whole : (whole - 180) / 4;
        }
        uint64_t bits = unit_random(&random, 32);
        struct dialect dialect = {.separator = ",;\t| "[unit_random(&random, 5)],
                                  .has_title = bits & 1,
                                  .has_headings = bits & 2 || form == MEMBERS || form == TICKS,
                                  .quotes = bits & 4};
        dialect.has_index = dialect.has_headings && bits & 8;
        dialect.has_decimal_commas =
            bits & 16 && (dialect.quotes || dialect.separator == ';' || dialect.separator == '\t');
        struct text text = {0};
        write_table(&text, &dialect, layouts[layout].headings, &table);
        struct reading reading = reading_of(form, text_string(&text));
        const struct input_table *got = &reading.input.table;
        bool same = reading.rc == 0 && got->width == table.width && got->height == table.height;
        for (uint32_t at = 0; same && at < cells; at++)
            same = got->numbers[at] == numbers[at];
        if (!same)
            printf("\nmisread:\n%s%s\n", text.chars, reading.err.text);
        CU_ASSERT(same);
        reading_free(&reading);
        text_free(&text);
    }
}

/* Under the sanitizers this finds any read past an end. */
static void scrambled_tables_are_read_or_refused(void)
{
    static const char *const pieces[] = {"energy", "tick", "from", "to", "V1", "ncols", "0",  "1",  "0",          "1",
                                         "2.5",    ",",    ",",    ";",  " ",  " ",     "\n", "\n", "\n",         "\"",
                                         "#",      "%",    "{}",   "}",  "$",  "o",     ".",  "NA", "{'weight': "};
    uint64_t random = 5;
    int accepted = 0;
    for (int trial = 0; trial < (unit_is_full() ? 1000000 : 30000); trial++) {
        struct text text = {0};
        for (uint64_t count = unit_random(&random, 14); count; count--)
            text_puts(&text, pieces[unit_random(&random, COUNT_OF(pieces))]);
        struct reading reading = reading_of((enum form)(trial % FORMS), text_string(&text));
        CU_ASSERT(reading.rc == 0 || strncmp(reading.err.text, "f:", 2) == 0);
        accepted += reading.rc == 0;
        reading_free(&reading);
        text_free(&text);
    }
    CU_ASSERT(accepted > 0);
}

SUITE(input_tables, TEST(members_are_matched_to_fields_by_heading), TEST(values_carry_on_in_order_of_ticks),
      TEST(a_row_that_starts_with_a_hash_is_not_lost), TEST(tables_say_what_the_file_gave),
      TEST(what_is_written_is_read_back), TEST(scrambled_tables_are_read_or_refused));
