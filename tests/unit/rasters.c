/* Rasters, as people save them. */
#include "tests/unit/unit.h"

#include "tests/unit/readings.h"

static void rasters_are_read_in_every_dialect(void)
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
    readings_check(examples, COUNT_OF(examples));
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
    readings_check(examples, COUNT_OF(examples));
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
    readings_check(examples, COUNT_OF(examples));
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
    readings_check(examples, COUNT_OF(examples));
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
    readings_check(examples, COUNT_OF(examples));
}

static void rasters_stop_at_the_largest_grid(void)
{
    for (int trial = 0; trial < 4; trial++) {
        struct text text = {0};
        bool is_over = trial & 1;
        for (int at = 0; at < 16384 + is_over; at++)
            text_puts(&text, trial & 2 ? "7\n" : "7 ");
        struct reading reading = reading_of(INTS, text_string(&text));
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
        struct reading reading = reading_of(BYTES, text_string(&text));
        CU_ASSERT(width == 256 ? reading.rc && strstr(reading.err.text, "header = true")
                               : reading.rc == 0 && reading.input.table.height == 1);
        reading_free(&reading);
        text_free(&text);
    }
}

SUITE(rasters, TEST(rasters_are_read_in_every_dialect), TEST(bad_rasters_are_refused_with_line_and_column),
      TEST(cells_with_no_data_get_a_value_only_from_the_spec),
      TEST(empty_cells_at_the_edges_and_empty_rows_are_not_lost), TEST(esri_grids_follow_their_header),
      TEST(rasters_stop_at_the_largest_grid), TEST(a_counting_row_too_long_for_bytes_is_headings));
