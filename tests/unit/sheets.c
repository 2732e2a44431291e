/* Rasters, members, edges and values by tick, as people save them. */
#include "tests/unit/unit.h"

#include "base/number.h"
#include "formats/toml_tree.h"
#include "io/inputs/table.h"

#include <stdio.h>

enum form { FLOATS, INTS, BYTES, MEMBERS, EDGES, TICKS, FORMS };

static const struct drove_state_field fields[] = {
    {"energy", "", DROVE_FIELD_FLOAT, 7}, {"age_years", "", DROVE_FIELD_INT, 8}, {"alive", "", DROVE_FIELD_BYTE, 9}};

struct reading {
    struct input input;
    struct arena arena;
    struct text warnings;
    struct error err;
    int rc;
};

/* The text may start with keys, as in "{ nodata = 0 }@", and an edge list with its members and an &. */
static struct reading read_as(enum form form, const char *text)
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

static void reading_free(struct reading *reading)
{
    arena_free(&reading->arena);
    text_free(&reading->warnings);
}

struct example {
    enum form form;
    const char *text;
    const char *numbers; /* with / between rows, or NULL if the text is refused */
    const char *words;   /* in the error or the warnings, or NULL if there are none */
};

static void check(const struct example *examples, int count)
{
    for (const struct example *example = examples; example < examples + count; example++) {
        struct reading reading = read_as(example->form, example->text);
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

static void rasters_are_read_in_every_dress(void)
{
    static const struct example examples[] = {
        {BYTES, "Land use, 2024\nV1,V2,V3\n128.0,TRUE,0\n255,false,3\n", "128 1 0/255 0 3", NULL},
        {INTS, "V1 V2\n1 5 6\n2 7 8\n", "5 6/7 8", NULL},
        {INTS, "\"1\" 5 6\n\"2\" 7 8\n", "5 6/7 8", NULL},
        {INTS, ",a,b\nnorth,5,6\nsouth,7,8\n", "5 6/7 8", NULL},
        {INTS, "b\n5\n-6\n", "5/-6", NULL},
        {FLOATS, "{ missing = [] }@-3.40282347e+38,1\n", "-3.40282347e+38 1", NULL},
        {INTS, "NCOLS\t2\nnrows\t1\nxllcorner\t0\ncellsize\t30\nNODATA_value\t-9\n 1 2\n", "1 2", NULL},
        {INTS, "{ header = false }@0,1,2\n5,6,7\n", "0 1 2/5 6 7", NULL},
        {INTS, "{ header = true }@0,1,2\n5,6,7\n", "5 6 7", NULL},
        {FLOATS, "0,1\n0.5,2\n", "0 1/0.5 2", NULL},
        {FLOATS, "0,1\n0.5,2.0\n", "0.5 2", NULL},
        {INTS, "# a b\n5 6\n", "5 6", NULL},
        {INTS, "\"a\" \"b\"\n\"north\" 5 6\n\"south\" 7 8\n", "5 6/7 8", NULL},
        {INTS, "V1,V2,Remarks\n5,6,checked\n7,8\n", "5 6/7 8", NULL},
        {INTS, "5,6,checked\n7,\"\n", "5 6/7 6", NULL},
        {FLOATS, "1.5D+01 2.5q-1\n", "15 0.25", NULL},
        {INTS, "V1,V2\n0,1\n5,6\n", "0 1/5 6", NULL},
        {INTS, "{ index = false }@0,5\n1,6\n2,7\n", "0 5/1 6/2 7", NULL},
        {INTS, "{ index = true }@0,5\n1,6\n2,7\n", "5/6/7", NULL},
        {BYTES, "010\n200\n", "0 1 0/2 0 0", NULL},
        {BYTES, "1101\n2001\n", "1 1 0 1/2 0 0 1", NULL},
        {BYTES, "{ digits = false }@110\n200\n", "110/200", NULL},
        {BYTES, "{ digits = true }@110\n200\n", "1 1 0/2 0 0", NULL},
        {INTS, "x = 2, y = 2\nbo$o!", "0 1/1 0", NULL},
        {BYTES, ".O\nO\n", "0 1/1 0", NULL},
        {FLOATS, "1,2,\n3,4,\n", "1 2/3 4", "since the grid is then square"},
        {FLOATS, "1,2,\n3,4\n", "1 2/3 4", NULL},
        {FLOATS, "V1;V2;\n1;2;\n", "1 2", NULL},
        {FLOATS, "1 2 \n3 4 \n", "1 2/3 4", NULL},
        {FLOATS, ".5\n.25\n", "0.5/0.25", NULL},
    };
    check(examples, COUNT_OF(examples));
}

static void bad_rasters_are_refused_with_line_and_column(void)
{
    static const struct example examples[] = {
        {FLOATS, "1,2\n3\n", NULL, "f:2: this row has 1 cell, but the first has 2; fill in column 2"},
        {FLOATS, "1,,2\n", NULL, "f:1: column 2 is empty"},
        {FLOATS, "1\n\"\"\n2\n", NULL, "f:2: column 1 is empty"},
        {INTS, ",0,1\n5,6,7\n", NULL, "f:2: column 1 does not count"},
        {FLOATS, "NA,NA\n1,2\n", NULL, "f:1: 'NA' in column 1"},
        {FLOATS, "a,b,1\n1,2,3\n", NULL, "f:1: 'a' in column 1"},
        {FLOATS, "1,2\n3,-inf\n", NULL, "f:2: '-inf' in column 2"},
        {FLOATS, "1,1e39\n", NULL, "'1e39' in column 2"},
        {FLOATS, "1;1.200,5\n", NULL, "thousands"},
        {INTS, "1,2147483648\n", NULL, "to 2147483647"},
        {INTS, "1,0.5\n", NULL, "whole number"},
        {BYTES, "1,256\n", NULL, "0 to 255"},
        {BYTES, "1,-1\n", NULL, "0 to 255"},
        {INTS, "V1,V2,V3\n5,6\n", NULL, "f:2: this row has 2 cells, but line 1 has headings for 3"},
        {INTS, "ncols 2\nnrows 2\n1 2\n", NULL, "f:2: nrows is 2"},
        {INTS, "ncols 3\nnrows 1\n1 2\n", NULL, "f:1: ncols is 3"},
        {INTS, "x,y,height\n0,0,5\n", NULL, "list of cells"},
        {FLOATS, "010\n200\n", NULL, "real numbers"},
        {INTS, "0,1,2\n5,6,7\n", NULL, "f:1: this row counts from 0; give the key header = true"},
        {INTS, "0,5\n1,6\n2,7\n", NULL, "give the key index = true"},
        {BYTES, "110\n200\n", NULL, "give the key digits = true"},
        {INTS, "1,2\n#####,4\n", NULL, "f:2: '#####' in column 1"},
        {INTS, "#####,2\n3,4\n", NULL, "f:1: '#####' in column 1"},
        {INTS, "1\n#####\n3\n", NULL, "f:2: '#####' in column 1"},
        {BYTES, "..O.\n####\n.O..\n", NULL, "f:2: column 1"},
        {INTS, "V1,V10,V2\n5,6,7\n", NULL, "f:1: these headings number the columns out of order"},
        {FLOATS, "Nothing\n", NULL, "no cells"},
    };
    check(examples, COUNT_OF(examples));
}

static void cells_with_no_data_get_a_value_only_from_the_spec(void)
{
#define ESRI "ncols 2\nnrows 1\nNODATA_value "
    static const struct example examples[] = {
        {INTS, ESRI "-9\n-9 2\n", NULL, "f:4: '-9' in column 1 is NODATA"},
        {BYTES, "{ nodata = 7 }@" ESRI "-9999\n-9999.0 2\n", "7 2", NULL},
        {FLOATS, ESRI "nan\n1 nan\n", NULL, "with the key nodata"},
        {FLOATS, "{ nodata = 0.5 }@" ESRI "nan\n-nan NaN\n", "0.5 0.5", NULL},
        {FLOATS, "{ nodata = 0 }@" ESRI "-3.4028234663852886e+38\n-3.402823e+38 2\n", "0 2", NULL},
        {FLOATS, "{ nodata = 0 }@" ESRI "-9,5\n-9,5 2,5\n", "0 2.5", NULL},
        {FLOATS, "{ nodata = 3 }@NA,1,\n2,,\n", "3 1/2 3", NULL},
        {BYTES, "{ nodata = -1 }@1,NA\n", NULL, "nodata is -1, which is not a value of alive"},
        {FLOATS, "1,-9999\n", NULL, "f:1: -9999 in energy looks like a code"},
        {FLOATS, "1,2\n9.96921e36,2\n", NULL, "f:2: 9.96921e+36 in energy looks like a code"},
        {FLOATS, "{ missing = -9999, nodata = 0 }@1,-9999\n", "1 0", NULL},
        {FLOATS, "{ missing = [] }@1,-9999\n", "1 -9999", NULL},
        {FLOATS, "{ missing = [-999], not_missing = [9999], nodata = 0 }@-999,9999,1\n", "0 9999 1", NULL},
        {FLOATS, "{ missing = [-999], nodata = 0 }@-999,9999,1\n", NULL, "not_missing = [9999]"},
        {FLOATS, "999,1001\n-99,-120\n", "999 1001/-99 -120", NULL},
        {MEMBERS, "energy\n-999\n1\n", NULL, "f:2: -999 in energy looks like a code"},
        {MEMBERS, "{ nodata = 4 }@energy\nNA\n1\n", "4 0 0/1 0 0", NULL},
        {EDGES, "0 1 2\n1 2 -999\n", NULL, "f:2: -999 in weight looks like a code"},
        {TICKS, "tick,energy\n0,1\n1,-99.9\n", NULL, "f:3: -99.9 in energy looks like a code"},
        {TICKS, "{ missing = [-99.9, '.'] }@tick;energy\n0;1\n1;-99,90\n2;.\n", "0 1 8 9/1 1 8 9/2 1 8 9", NULL},
    };
    check(examples, COUNT_OF(examples));
}

static void empty_cells_at_the_edges_and_empty_rows_are_not_lost(void)
{
    static const struct example examples[] = {
        {INTS, "{ nodata = 9 }@1,2\n,\n,\n3,4\n", "1 2/9 9/9 9/3 4", NULL},
        {INTS, "1,2\n,\n3,4\n", NULL, "f:2: this row's cells are all empty"},
        {INTS, "{ trim = true }@1,2\n,\n3,4\n", "1 2/3 4", NULL},
        {INTS, ",\n1,2\n\n3,4\n,\n", "1 2/3 4", NULL},
        {INTS, "{ nodata = 9 }@1,2\n3,4\n,\n", NULL, "f:3: a row or column at the edge is wholly empty"},
        {INTS, "{ nodata = 9 }@,\n1,2\n", NULL, "trim = false"},
        {INTS, "{ nodata = 9 }@1,2,\n3,4,\n", NULL, "trim = false"},
        {INTS, "{ nodata = 9, trim = false }@,,\n1,2,\n,,\n", "9 9 9/1 2 9/9 9 9", NULL},
        {INTS, "{ nodata = 9, trim = true }@,,\n1,2,\n,,\n", "1 2", NULL},
        {INTS, "{ nodata = 9 }@1,NA\n,\n", "1 9", NULL},
        {INTS, "{ nodata = 9 }@1,,\n3,4,5\n", "1 9 9/3 4 5", NULL},
        {FLOATS, "{ nodata = 9 }@,10.5,11.5\n45,1,2\n46,3,4\n", NULL, "look like coordinates"},
        {FLOATS, "{ header = true, index = true }@,10.5,11.5\n45,1,2\n46,3,4\n", "1 2/3 4", NULL},
        {MEMBERS, "{ nodata = 9 }@energy,alive\n1,1\n,\n2,0\n", "1 0 1/9 0 9/2 0 0", NULL},
        {MEMBERS, "{ nodata = 9 }@id,energy\n0,1\n,\n1,2\n", "1 0 0/2 0 0", NULL},
        {MEMBERS, "energy,alive\n1,1\n,\n2,0\n", NULL, "f:3: this row's cells are all empty"},
        {MEMBERS, "{ trim = true }@energy,alive\n1,1\n,\n2,0\n", "1 0 1/2 0 0", NULL},
        {MEMBERS, "energy,alive\n1,1\n,\n", "1 0 1", NULL},
        {MEMBERS, "{ nodata = 9 }@energy,alive\n1,1\n,\n", NULL, "f:3: this last row is wholly empty"},
        {MEMBERS, "{ nodata = 9, trim = false }@energy,alive\n1,1\n,\n", "1 0 1/9 0 9", NULL},
        {INTS, "1,2,\n3,4,\n5,6,\n", NULL, "f:1: a row or column at the edge is wholly empty"},
        {INTS, "{ trim = true }@1,2,\n3,4,\n5,6,\n", "1 2/3 4/5 6", NULL},
        {INTS, "a,b\n1,2,\n3,4,\n5,6,\n", "1 2/3 4/5 6", NULL},
        {INTS, "a,b,c\n1,2,\n3,4,\n", NULL, "trim = true"},
        {INTS, "1,2,3\n4,5,6\n,,\n", NULL, "f:3: a row or column at the edge"},
        {TICKS, "tick,energy,Alive\n0,1,\n5,2,NA\n", NULL, "f:1: the column Alive has no values"},
        {TICKS, "{ ignore = 'Alive' }@tick,energy,Alive\n0,1,\n", "0 1 8 9", NULL},
        {INTS, "1,2,\n3,4,late\n", "1 2/3 4", NULL},
        {INTS, "{ nodata = 9 }@V1,V2,V3\n1,2,\n3,4,\n", "1 2 9/3 4 9", NULL},
        {INTS, "V1,V2,V3\n1,2,\n3,4,\n", NULL, "f:2: column 3 is empty"},
        {INTS, "{ nodata = 9 }@,0,1\n0,,\n1,4,\n", "9 9/4 9", NULL},
        {INTS, "{ nodata = 9 }@ncols 3\nnrows 2\n1,2,\n3,4,\n", "1 2 9/3 4 9", NULL},
        {INTS, "{ nodata = 9 }@ncols 2\nnrows 2\n1,2,\n3,4,\n", "1 2/3 4", NULL},
    };
    check(examples, COUNT_OF(examples));
}

static void esri_grids_follow_their_header(void)
{
    static const struct example examples[] = {
        {INTS, "ncols 3\nnrows 2\n1 2 3 4\n5 6\n", "1 2 3/4 5 6", NULL},
        {INTS, "DSAA\n2 3\n0 1\n0 2\n1 6\n1 2\n\n3 4\n\n5 6\n", "1 2/3 4/5 6", NULL},
        {FLOATS, "{ nodata = 0 }@DSAA\n3 2\n0 2\n0 1\n1 5\n1 2\n3\n\n4 5\n1.70141e+038\n", "1 2 3/4 5 0", NULL},
        {INTS, "DSAA\n2 3\n0 1\n0 2\n1 6\n1 2\n3 4\n", NULL, "f:2: nrows is 3"},
        {INTS, "DSAA\n2 3\n", NULL, "f:3: this line of a Surfer grid's header"},
        {INTS, "2 3\n0 1\n1 0\n1 1\n", NULL, "f:1: this row may give the size"},
        {INTS, "%%MatrixMarket matrix coordinate integer general\n2 2 1\n1 2 7\n", NULL, "only as edge lists"},
        {INTS, "ncols 1\nnrows 6\n1 2 3\n4 5 6\n", "1/2/3/4/5/6", NULL},
        {INTS, "ncols 3\nnrows 2\n5 2\n3 4\n5 6\n", NULL, "ncols is 3"},
        {INTS, "ncols 3\nnrows 2\n1 2 3 4\n5\n", NULL, "this row has 1 cell"},
        {INTS, "{ nodata = 0 }@" ESRI "*\n* 2\n", "0 2", NULL},
        {FLOATS, "{ nodata = 0 }@" ESRI "-inf\n1 -inf\n", "1 0", NULL},
        {INTS, "{ nodata = 0 }@ncols 2\nnrows 1\n-9999 2\n", "0 2", NULL},
    };
    check(examples, COUNT_OF(examples));
}

static void rasters_stop_at_the_largest_grid(void)
{
    for (int trial = 0; trial < 4; trial++) {
        struct text text = {0};
        bool is_over = trial & 1;
        for (int at = 0; at < 16384 + is_over; at++)
            text_puts(&text, trial & 2 ? "7\n" : "7 ");
        struct reading reading = read_as(INTS, text_string(&text));
        CU_ASSERT(is_over ? reading.rc && strstr(reading.err.text, "16384") : reading.rc == 0);
        reading_free(&reading);
        text_free(&text);
    }
}

static void a_counting_row_too_long_for_bytes_is_headings(void)
{
    for (int width = 256; width <= 257; width++) {
        struct text text = {0};
        for (int at = 0; at < 2 * width; at++)
            text_printf(&text, "%d%c", at < width ? at : 7, (at + 1) % width ? ',' : '\n');
        struct reading reading = read_as(BYTES, text_string(&text));
        CU_ASSERT(width == 256 ? reading.rc && strstr(reading.err.text, "header = true")
                               : reading.rc == 0 && reading.input.table.height == 1);
        reading_free(&reading);
        text_free(&text);
    }
}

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
    check(examples, COUNT_OF(examples));
}

static void edges_are_sorted_and_each_kept_once(void)
{
    static const struct example examples[] = {
        {EDGES, "% sym\n# a, b\n2 0\n0 2 # back\n0 1\n", "0 1 1/0 2 1/2 0 1", NULL},
        {EDGES, "Weight,Target,Source\n0.5,0,1\n", "1 0 0.5", NULL},
        {EDGES, "0 1 {}\n1 2 {'weight': 0.5}\n2 3 {'weight': np.float64(2.5)}\n", "0 1 1/1 2 0.5/2 3 2.5", NULL},
        {EDGES, ",0,1\n0,3,0\n", "3 0 1", NULL},
        {EDGES, "a,b\n0,1\n", "0 1 1", NULL},
        {EDGES, "t,a,b\n5,0,1\n", NULL, "f:1: these headings do not say which columns are the ends"},
        {EDGES, "a,b,weight\n0,1,5\n", "0 1 5", NULL},
        {EDGES, "# weight target source\n0.5 0 1\n", "1 0 0.5", NULL},
        {EDGES, "Source,Target,Type,Id,Weight\n0,1,Undirected,0,2\n", "0 1 2", NULL},
        {EDGES, "from,to,contacts\n0,1,2\n", NULL, "unknown column 'contacts'"},
        {EDGES, "0 1 friend\n1 2 old friend\n2 3\n", "0 1 1/1 2 1/2 3 1", NULL},
        {EDGES, "from,to\n0,1\n\",2\n\",3\n", "0 1 1/0 2 1/0 3 1", NULL},
        {EDGES, "0,1\n1,2\n", "0 1 1/1 2 1", "f:1: this row counts from 0 and is read as an edge"},
        {EDGES, "0,1\n0,2\n0,3\n1,3\n", NULL, "f:1: this row counts from 0; give the key header = true"},
        {EDGES, "0,1\n1,2\n1,3\n", NULL, "f:1: this row counts from 0; give the key header = true"},
        {EDGES, "0,1\n0,2\n1,3\n", "0 1 1/0 2 1/1 3 1", "is read as an edge"},
        {EDGES, "0,1\n0,3\n1,2\n2,3\n", "0 1 1/0 3 1/1 2 1/2 3 1", "is read as an edge"},
        {EDGES, "0,1\n1,0\n1,2\n2,1\n", "0 1 1/1 0 1/1 2 1/2 1 1", "is read as an edge"},
        {EDGES, "0,1\n3,0\n", NULL, "f:1: this row counts from 0; give the key header = true"},
        {EDGES, "{ header = true }@0,1\n3,0\n", "3 0 1", NULL},
        {EDGES, "{ header = false }@0\t1\t2\n3\t0\t0.5\n", "0 1 2/3 0 0.5", NULL},
        {EDGES, "0,1,2\n0,1,0.5\n", "0 1 0.5", NULL},
        {EDGES, "from,to\n0,1\n", "0 1 1", NULL},
        {EDGES, "0,1,0.5\n", "0 1 0.5", NULL},
        {EDGES, "0 1\n1 1\n1 0\n0 1\n", "0 1 1/1 0 1", "adds no edge (2 in all)"},
        {EDGES, "{ simplify = false }@0 1\n1 1\n2 2\n", NULL, "f:2: this edge joins a node to itself"},
        {EDGES, "0 1 2\n1 1 5\n", NULL, "f:2: this edge joins a node to itself"},
        {EDGES, "0,1\n0.0,2.0\n1.0,2.0\n", "0 2 1/1 2 1", NULL},
        {EDGES, "0,1,2\n0,2,1.0\n1,2,3.0\n", NULL, "f:1: this row counts from 0; give the key"},
        {EDGES, "0,1\n1,2\n1,3\n2,3\n", NULL, "f:1: this row counts from 0; give the key"},
        {EDGES, "0,1\n1,2\n2,0\n0,3\n", "0 1 1/0 3 1/1 2 1/2 0 1", "is read as an edge"},
        {EDGES, "0 1 2\n0 1 2.0\n", NULL, "f:2: this edge repeats that on line 1"},
        {EDGES, "{ simplify = true }@0 1\n1 1\n0 1\n", "0 1 1", NULL},
        {EDGES, "0 1 2\n1 0 5\n0 1 3\n", NULL, "f:3: this edge has weight 3 here, but 2 on line 1"},
        {EDGES, "ann,1\n0,1\n", NULL, "f:1: 'ann' is not a node"},
        {EDGES, "from,to\n0,1\n1,x\n", NULL, "f:3: 'x' is not a node"},
        {EDGES, "from,to\nann,bob\nfrom,to\n", NULL, "f:3: this row is more headings"},
        {EDGES, "graph [\nnode [\nid 0\n]\n]\n", NULL, "f:1: this seems to be GML"},
        {EDGES, "digraph G {\na -> b\n}\n", NULL, "f:1: this seems to be DOT"},
        {EDGES, "a -- b\nb -- c\n", NULL, "'b' in column 3"},
        {EDGES, "0 -1\n", NULL, "not a node"},
        {EDGES, "0 200000000\n", NULL, "more than 200000000 nodes"},
        {EDGES, "0 200000001\n", NULL, "not a node"},
        {EDGES, "0 1\n1 2 3\n", NULL, "f:2: this row has 3 values"},
        {EDGES, "0 1 3\n1 2\n", NULL, "f:2: column 3 is empty"},
        {EDGES, "0 1 2 3\n", NULL, "4 values"},
        {EDGES, "weight,a,b\n1,0,1\n", NULL, "both ends"},
        {EDGES, "from,source,to\n0,0,1\n", NULL, "two columns mean 'from'"},
        {EDGES, "0 1 {'weight': 1, 'kind': 2}\n", NULL, "f:1: only a weight"},
        {EDGES, "%%MatrixMarket matrix coordinate\n2 2 1\n1 2 1\n", NULL, "Matrix Market"},
        {EDGES, "from,to\n", NULL, "no edges"},
    };
    check(examples, COUNT_OF(examples));
}

static void nodes_may_count_from_one_or_have_names(void)
{
    static const struct example examples[] = {
        {EDGES, "1 2\n2 3\n3 1\n", "0 1 1/1 2 1/2 0 1", NULL},
        {EDGES, "1 2\n2 4\n", NULL, "first_node = 1"},
        {EDGES, "{ first_node = 1 }@1 2\n2 4\n", "0 1 1/1 3 1", NULL},
        {EDGES, "{ first_node = 0 }@1 2\n", "1 2 1", NULL},
        {EDGES, "{ first_node = 1 }@0 2\n", NULL, "names node 0, but first_node is 1"},
        {EDGES, "{ named = true }@from to\n75001 9\n9 900000000000\n", "0 2 1/1 0 1", NULL},
        {EDGES, "energy\n1\n1\n1\n&2 3\n", "1 2 1", NULL},
        {EDGES, "energy\n1\n1\n1\n&1 2\n", NULL, "first_node = 1"},
        {EDGES, "id,energy\n3,1\n1,1\n2,1\n&1 2\n", "0 1 1", NULL},
        {EDGES, "id,energy\n0,1\n1,1\n2,1\n&1 2\n", "1 2 1", NULL},
        {EDGES, "id,energy\n1,1\n2,1\n&0 1\n", NULL, "f:1: no row of the input initial has the id '0'"},
        {EDGES, "{ first_node = 1 }@id,energy\n0,1\n1,1\n&1 2\n", NULL, "first_node is 1, but the ids"},
        {EDGES, "bob ann\nann cy\n", "0 2 1/1 0 1", NULL},
        {EDGES, "a,b,0.5\nu,v,2\n", "0 1 0.5/2 3 2", NULL},
        {EDGES, "Trains\nfrom,to\nLe Mans,Lyon\n", "0 1 1", NULL},
        {EDGES, "\"V1\",\"V2\"\n\"ann\",\"bob\"\n", "0 1 1", NULL},
        {EDGES, "0,1\nann,bob\n", "0 1 1", NULL},
        {EDGES, "ann bob {'weight': 2}\n", "0 1 2", NULL},
        {EDGES, "#1,#2\n#2,#3\n", "0 1 1/1 2 1", NULL},
        {EDGES, "from to\nann #b\n#b cy\n#a long note\n", "0 2 1/1 0 1", NULL},
        {EDGES, "person1,person2\nann,bob\n", "0 1 1", NULL},
        {EDGES, "gene1,gene2\ngene3,gene4\n", NULL, "no other row names"},
        {EDGES, "boss,clerk\nann,bob\n", NULL, "f:1: no other row names 'boss' or 'clerk'"},
        {EDGES, "{ header = true }@boss,clerk\nann,bob\n", "0 1 1", NULL},
        {EDGES, "from,to\nann,bob\nbob,NA\n", NULL, "f:3: 'NA' stands for a missing node"},
        {EDGES, "name,energy\ncy,1\nbob,1\nann,1\n&ann bob\n", "2 1 1", NULL},
        {EDGES, "name,energy\ncy,1\nbob,1\n&0 1\n", "0 1 1", NULL},
        {EDGES, "id,energy\ncy,1\nbob,1\n&cy bob\nbob Cy\n", NULL, "f:2: no row of the input initial has the id 'Cy'"},
        {EDGES, ",energy\nbob,1\nann,1\n&ann bob\n", "1 0 1", NULL},
        {EDGES, "\"energy\"\n\"2\" 1\n\"1\" 1\n&1 2\n", "1 0 1", NULL},
        {EDGES, "\"energy\"\n\"1\" 1\n\"2\" 1\n&0 1\n", "0 1 1", NULL},
        {EDGES, "energy\n1\n1\n&ann bob\n", NULL, "a column id"},
    };
    check(examples, COUNT_OF(examples));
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
    check(examples, COUNT_OF(examples));
}

static void other_formats_of_edge_list_follow_their_header(void)
{
#define MATRIX "%%MatrixMarket matrix coordinate "
    static const struct example examples[] = {
        {EDGES, MATRIX "real general\n% by SciPy\n3 3 2\n2 3 0.5\n3 2 4\n", "1 2 0.5/2 1 4", NULL},
        {EDGES, MATRIX "pattern symmetric\n3 3 1\n3 1\n", "0 2 1/2 0 1", NULL},
        {EDGES, MATRIX "real symmetric\n2 2 2\n1 1 5\n2 1 3\n", NULL, "f:3: this edge joins a node to itself"},
        {EDGES, MATRIX "real general\n3 3 2\n2 3 0.5\n", NULL, "f:2: this line counts 2 edges, but there are 1"},
        {EDGES, MATRIX "real general\n2 2 1\n2 3 0.5\n", NULL, "f:2: this line counts 2 nodes"},
        {EDGES, MATRIX "real general\n2 3 1\n2 3 0.5\n", NULL, "not square"},
        {EDGES, MATRIX "real skew-symmetric\n2 2 1\n2 1 1\n", NULL, "general or symmetric"},
        {EDGES, "*Vertices 3\n1 \"a b\" 0.1\n2 \"c\"\n*Arcs\n*Edges\n2 3 2 c Blue\n", "1 2 2/2 1 2", NULL},
        {EDGES, "*network x\n*vertices 2\n*arcs\n2 1\n", "1 0 1", NULL},
        {EDGES, "*Vertices 2\n*Arcs\n2 1\n*Edges\n1 2\n", NULL, "f:4: this Pajek file has both"},
        {EDGES, "*Vertices 2\n*Matrix\n0 1\n1 0\n", NULL, "this is *Matrix"},
        {EDGES, "c two\np edge 2 2\ne 1 2\ne 2 1\n", "0 1 1/1 0 1", NULL},
        {EDGES, "p sp 3 1\nc arcs\na 2 3 7\n", "1 2 7", NULL},
        {EDGES, "p max 2 1\nn 1 s\na 1 2 7\n", NULL, "f:2: of a DIMACS file"},
    };
    check(examples, COUNT_OF(examples));
}

static void a_line_of_counts_is_no_edge(void)
{
    static const struct example examples[] = {
        {EDGES, "3 2\n0 1\n1 2\n", "0 1 1/1 2 1", NULL},
        {EDGES, "4 3\n1 2\n2 3\n3 4\n", "0 1 1/1 2 1/2 3 1", NULL},
        {EDGES, "3 3\n1 2\n2 3\n3 1\n", "0 1 1/1 2 1/2 0 1", NULL},
        {EDGES, "3 3 2\n2 1 0.5\n3 2 4\n", "1 0 0.5/2 1 4", NULL},
        {EDGES, "nodes edges\n3 2\n0 1\n1 2\n", "0 1 1/1 2 1", NULL},
        {EDGES, "3 1\n0 1 0.5\n", "0 1 0.5", NULL},
        {EDGES, "2 1\nfrom to\n0 1\n", "0 1 1", NULL},
        {EDGES, "3 2\nann bob\nbob cy\n", "0 1 1/1 2 1", NULL},
        {EDGES, "id,energy\n1,1\n2,1\n3,1\n&3 1\n1 2\n", "0 1 1", NULL},
        {EDGES, "3 2\n0 1 0.5\n", NULL, "there are 1 and not 2"},
        {EDGES, "3 7\n0 1\n1 2\n", NULL, "f:1: this row may count the nodes and edges"},
        {EDGES, "3 2\n2 1\n1 0\n", NULL, "header = false if it is an edge"},
        {EDGES, "{ header = false }@3 2\n0 1\n1 2\n", "0 1 1/1 2 1/3 2 1", NULL},
        {EDGES, "4 3\n1 2\n2 4\n3 1\n", NULL, "f:1: this row may count"},
        {EDGES, "4 3\n2 3\n0 2\n1 0\n", NULL, "f:1: this row may count"},
        {EDGES, "5 4\n0 1\n2 3\n1 2\n0 2\n3 1\n", NULL, "f:1: this row may count"},
        {EDGES, "3\n0 1\n1 2\n", "0 1 1/1 2 1", NULL},
        {EDGES, "2\n1 2\n2 3\n", "0 1 1/1 2 1", NULL},
        {EDGES, "5\n3\n0 1\n1 2\n2 3\n", "0 1 1/1 2 1/2 3 1", NULL},
        {EDGES, "7\n0 1\n1 2\n", NULL, "there are 2 and not 7"},
        {EDGES, "2 2\n0 1\n1 0\n", "0 1 1/1 0 1", NULL},
        {EDGES, "3 1\n0 1\n1 2\n0 2\n", "0 1 1/0 2 1/1 2 1/3 1 1", NULL},
    };
    check(examples, COUNT_OF(examples));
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
    check(examples, COUNT_OF(examples));
}

static void sheets_say_what_the_file_gave(void)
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
        struct reading reading = read_as(cases[at].form, cases[at].text);
        CU_ASSERT(reading.rc == 0 && reading.input.raster.is_pattern == cases[at].is_pattern);
        CU_ASSERT(reading.input.table.given == cases[at].given && reading.input.table.nodes == cases[at].nodes);
        reading_free(&reading);
    }
}

/* How a table is written out. */
struct dress {
    char separator;
    bool has_title, has_headings, has_index, quotes, has_decimal_commas;
};

static void write_cell(struct text *text, const struct dress *dress, const char *cell, bool is_last)
{
    const char *quote = dress->quotes || (!*cell && dress->separator == ' ') ? "\"" : "";
    text_printf(text, "%s%s%s%c", quote, cell, quote, is_last ? '\n' : dress->separator);
}

static void write_table(struct text *text, const struct dress *dress, const char *const *headings,
                        const struct input_table *table)
{
    if (dress->has_title)
        text_puts(text, "Survey\n\n# by script\n");
    if (dress->has_index)
        write_cell(text, dress, "", false);
    for (uint32_t x = 0; dress->has_headings && x < table->width; x++)
        write_cell(text, dress, headings[x], x + 1 == table->width);
    for (uint32_t y = 0; y < table->height; y++) {
        if (dress->has_index)
            write_cell(text, dress, number_text(y).text, false);
        for (uint32_t x = 0; x < table->width; x++) {
            struct digits digits = number_text(table->numbers[y * table->width + x]);
            char *point = strchr(digits.text, '.');
            if (point && dress->has_decimal_commas)
                *point = ',';
            write_cell(text, dress, digits.text, x + 1 == table->width);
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
        struct dress dress = {.separator = ",;\t| "[unit_random(&random, 5)],
                              .has_title = bits & 1,
                              .has_headings = bits & 2 || form == MEMBERS || form == TICKS,
                              .quotes = bits & 4};
        dress.has_index = dress.has_headings && bits & 8;
        dress.has_decimal_commas = bits & 16 && (dress.quotes || dress.separator == ';' || dress.separator == '\t');
        struct text text = {0};
        write_table(&text, &dress, layouts[layout].headings, &table);
        struct reading reading = read_as(form, text_string(&text));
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
static void scrambled_sheets_are_read_or_refused(void)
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
        struct reading reading = read_as((enum form)(trial % FORMS), text_string(&text));
        CU_ASSERT(reading.rc == 0 || strncmp(reading.err.text, "f:", 2) == 0);
        accepted += reading.rc == 0;
        reading_free(&reading);
        text_free(&text);
    }
    CU_ASSERT(accepted > 0);
}

SUITE(sheets, TEST(rasters_are_read_in_every_dress), TEST(bad_rasters_are_refused_with_line_and_column),
      TEST(cells_with_no_data_get_a_value_only_from_the_spec), TEST(nodes_may_count_from_one_or_have_names),
      TEST(empty_cells_at_the_edges_and_empty_rows_are_not_lost), TEST(esri_grids_follow_their_header),
      TEST(a_row_that_starts_with_a_hash_is_not_lost), TEST(other_formats_of_edge_list_follow_their_header),
      TEST(a_line_of_counts_is_no_edge), TEST(rasters_stop_at_the_largest_grid),
      TEST(a_counting_row_too_long_for_bytes_is_headings), TEST(members_are_matched_to_fields_by_heading),
      TEST(edges_are_sorted_and_each_kept_once), TEST(values_carry_on_in_order_of_ticks),
      TEST(sheets_say_what_the_file_gave), TEST(what_is_written_is_read_back),
      TEST(scrambled_sheets_are_read_or_refused));
