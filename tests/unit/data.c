/* Vectors, matrices and tables, as programs and people write them. */
#include "tests/unit/unit.h"

#include "io/inputs/data.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ANY = -1, AGE, DOSE };

static const struct drove_named_axis axes[] = {{.name = "age", .labels = "0-17|18-64|65+", .length = 3},
                                               {.name = "dose", .first = 0.5, .step = 0.5, .length = 2}};
static const struct drove_schema schema = {.axes = axes, .axis_count = COUNT_OF(axes)};

static const struct drove_data_input by_age = {"people", "", DROVE_DATA_VECTOR, {AGE, ANY}, ""},
                                     list = {"people", "", DROVE_DATA_VECTOR, {ANY, ANY}, ""},
                                     square = {"contacts", "", DROVE_DATA_MATRIX, {AGE, AGE}, ""},
                                     oblong = {"effect", "", DROVE_DATA_MATRIX, {AGE, DOSE}, ""},
                                     free_matrix = {"travel", "", DROVE_DATA_MATRIX, {ANY, ANY}, ""},
                                     groups = {"groups", "", DROVE_DATA_TABLE, {AGE, ANY}, "size|risk|"},
                                     towns = {"towns", "", DROVE_DATA_TABLE, {ANY, ANY}, "size|risk|"};

static const struct file_keys in_order = {.in_order = SAID_YES}, no_header = {.header = SAID_NO},
                              has_index = {.index = SAID_YES}, trimmed = {.trim = SAID_YES},
                              gaps_are_8 = {.has_nodata = true, .nodata = 8};

struct example {
    const struct drove_data_input *data;
    const char *text, *expected;  /* the rows that are read, or ! and part of the message */
    const struct file_keys *keys; /* or NULL */
};

static void check(const struct example *example)
{
    struct input input = {.path = "f.csv", .text = example->text};
    struct text found = {0};
    struct error err;
    struct table_options options = {0};
    if (example->keys)
        options.keys = *example->keys;
    int rc = data_read(&input, &schema, example->data, &options, &err);
    for (uint32_t at = 0; rc == 0 && at < input.table.width * input.table.height; at++)
        text_printf(&found, "%s%g", at == 0 ? "" : at % input.table.width ? " " : "; ", input.table.numbers[at]);
    bool is_right = *example->expected == '!' ? rc && strstr(err.text, example->expected + 1)
                                              : strcmp(text_string(&found), example->expected) == 0;
    if (!is_right)
        fprintf(stderr, "%s\ngave %s\nand not %s\n\n", example->text, rc ? err.text : found.chars, example->expected);
    CU_ASSERT(is_right);
    text_free(&found);
    free(input.table.numbers);
}

#define CHECK_ALL(examples)                         \
    for (int at = 0; at < COUNT_OF(examples); at++) \
    check(&(examples)[at])

#define NINE "1.5 2 3; 4 5 6; 7 8 9"

static void every_form_of_a_matrix_gives_the_same_numbers(void)
{
    static const char *const texts[] = {
        "1.5,2,3\n4,5,6\n7,8,9\n",
        "# from numpy\n1.5e+00 2 3\n4 5 6\n7 8 9\n",
        "1,5;2;3\n4;5;6\n7;8;9\n",
        "Contacts per day\n\n,0-17,18-64,65+\n0-17,1.5,2,3\n18-64,4,5,6\n65+,7,8,9\n",
        "0-17,18-64,65+\n1.5,2,3\n4,5,6\n7,8,9\n",
        "0-17,1.5,2,3\n18-64,4,5,6\n65+,7,8,9\n",
        ",0,1,2\n0,1.5,2,3\n1,4,5,6\n2,7,8,9\n",
        "0,1,2\n1.5,2,3\n4,5,6\n7,8,9\n",
        "0,1.5,2,3\n1,4,5,6\n2,7,8,9\n",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1.5,2,3\n\"2\",4,5,6\n\"3\",7,8,9\n",
        "\"V1\" \"V2\" \"V3\"\n\"1\" 1.5 2 3\n\"2\" 4 5 6\n\"3\" 7 8 9\n",
        "\"\",\"[0,18)\",\"[18,65)\",\"65+\"\n\"1\",1.5,2,3\n\"2\",4,5,6\n\"3\",7,8,9\n",
        "age,0,18,65\n0,1.5,2,3\n18,4,5,6\n65,7,8,9\n",
        "age,65+,0-17,18-64\n18-64,6,4,5\n65+,9,7,8\n0-17,3,1.5,2\n",
        "\"\",\"X65.\",\"X0.17\",\"X18.64\"\n\"0-17\",3,1.5,2\n\"18-64\",6,4,5\n\"65+\",9,7,8\n",
        "\"\",\"65+\",\"[18,65)\",\"[0,18)\"\n\"65+\",9,8,7\n\"[18,65)\",6,5,4\n\"[0,18)\",3,2,1.5\n",
    };
    for (int at = 0; at < COUNT_OF(texts); at++)
        check(&(struct example){.data = &square, .text = texts[at], .expected = NINE});
}

static void every_form_of_a_vector_gives_the_same_numbers(void)
{
    static const char *const texts[] = {
        "10\n20.5\n30\n",
        "10,20.5,30\n",
        "count\n10\n20.5\n30\n",
        "0-17,18-64,65+\n10,20.5,30\n",
        "65+,0-17,18-64\n30,10,20.5\n",
        "65+,30\n0-17,10\n18-64,20.5\n",
        "age,count\n65,30\n0,10\n18,20.5\n",
        "count,age,notes\n30,65+,\n10,0-17,checked\n20.5,18-64,\n",
        ",age,count\n0,65+,30\n1,0-17,10\n2,18-64,20.5\n",
        ",0\n0,10\n1,20.5\n2,30\n",
        "\"\",\"x\"\n\"1\",10\n\"2\",20.5\n\"3\",30\n",
        "\"x\"\n\"1\" 10\n\"2\" 20.5\n\"3\" 30\n",
        ",group,people,area\n0,65+,30,1\n1,0-17,10,2\n2,18-64,20.5,3\n",
    };
    for (int at = 0; at < COUNT_OF(texts); at++)
        check(&(struct example){.data = &by_age, .text = texts[at], .expected = "10; 20.5; 30"});
}

static void a_wrong_shape_is_refused_with_both_shapes(void)
{
    static const struct example examples[] = {
        {&square, "1,2,3\n4,5,6\n",
         "!f.csv has 2 rows by 3 columns, but the model's contacts is a matrix of 3 (age) rows by 3 (age) columns",
         NULL},
        {&square, "9,2,3\n4,5,6\n1,1,1\n2,2,2\n", "!has 4 rows by 3 columns", NULL},
        {&oblong, "1,2,3\n4,5,6\n",
         "!has 2 rows by 3 columns, but the model's effect is a matrix of 3 (age) rows by 2 (dose)", NULL},
        {&by_age, "0\n1\n2\n3\n", "!has 4 rows by 1 column, but the model's people is a vector of 3 (age) numbers",
         NULL},
        {&list, "5,6\n7,8\n9,9\n", "!has 3 rows by 2 columns", NULL},
        {&square, "1,2,3\n4,5\n7,8,9\n", "!f.csv:2: this row has 2 numbers", NULL},
        {&square, "", "!has no numbers", NULL},
        {&groups, "size,risk\n1,2\n3,4\n", "!has 2 rows, but the model's groups is a table of 3 (age) rows", NULL},
        {&towns, "size,area\n1,2\n", "!has no column risk", NULL},
    };
    CHECK_ALL(examples);
}

static void labels_are_matched_or_refused(void)
{
    static const struct example examples[] = {
        {&oblong, ",1.0,0.5\n0-17,2,1\n18-64,4,3\n65+,6,5\n", "1 2; 3 4; 5 6", NULL},
        {&square, "old,young,adult\n1.5,2,3\n4,5,6\n7,8,9\n",
         "!labelled old | young | adult, but the axis age has 0-17 | 18-64 | 65+", NULL},
        {&square, "old,young,adult\n1.5,2,3\n4,5,6\n7,8,9\n", NINE, &in_order},
        {&square, "0-4,5-64,65+\n1.5,2,3\n4,5,6\n7,8,9\n", "!labelled 0-4", NULL},
        {&square, "65+,0-17,18-64\n1.5,2,3\n4,5,6\n7,8,9\n", "!nothing says what order the rows are in", NULL},
        {&by_age, ",x\n2,30\n0,10\n1,20\n", "!labelled 2 | 0 | 1", NULL},
        {&free_matrix, ",b,a\na,1,2\nb,3,4\n", "!same labels in different orders", NULL},
        {&groups, "risk,Age,size\n6,65+,5\n2,0-17,1\n4,18-64,3\n", "1 2; 3 4; 5 6", NULL},
        {&groups, "\"size\" \"risk\"\n\"65+\" 5 6\n\"0-17\" 1 2\n\"18-64\" 3 4\n", "1 2; 3 4; 5 6", NULL},
        {&groups, ",size,risk,note\n0,1,2,a\n1,3,4,b\n2,5,6,c\n", "1 2; 3 4; 5 6", NULL},
        {&groups, "size,lower_age,risk\n5,65,6\n1,0,2\n3,18,4\n", "1 2; 3 4; 5 6", NULL},
        {&groups, "who,size,risk\nold,1,2\nyoung,3,4\nadult,5,6\n", "!labelled old", NULL},
    };
    CHECK_ALL(examples);
}

static void a_size_left_to_the_file_loses_no_row_or_column(void)
{
    static const struct example examples[] = {
        {&list, "1\n2\n3\n", "1; 2; 3", NULL},
        {&list, "7\n", "7", NULL},
        {&list, "Census\n\ncount\n7\n", "7", NULL},
        {&list, "count\nabout 7\n8\n", "!'about 7' in column 1", NULL},
        {&list, "about 7\n8\n", "!header = true or header = false", NULL},
        {&free_matrix, "Trips,\n,\nx,y\n5,6\n", "5 6", NULL},
        {&list, "1.2.3\n2\n", "!'1.2.3' in column 1", NULL},
        {&list, "0\n2\n", "!header = true or header = false", NULL},
        {&list, "0\n2\n", "0; 2", &no_header},
        {&list, "town,count\na,1\nb,2\nTotal,3\n", "!seems to hold totals", NULL},
        {&free_matrix, "5,6\n7,8\n9,9\n", "5 6; 7 8; 9 9", NULL},
        {&free_matrix, ",101,205\n101,5,6\n205,7,8\n", "5 6; 7 8", NULL},
        {&free_matrix, "from,a,b,c\nx,1,2,3\n", "1 2 3", NULL},
        {&free_matrix, "1,5,6\n2,7,8\n", "!index = true or index = false", NULL},
        {&free_matrix, "1,5,6\n2,7,8\n", "5 6; 7 8", &has_index},
        {&free_matrix, ",5,6\n3,7,8\n", "!column 1 is empty", NULL},
        {&free_matrix, "5,6,\n7,8,\n", "!trim = true", NULL},
        {&free_matrix, "5,6,\n7,8,\n", "5 6; 7 8", &trimmed},
        {&free_matrix, "5,6\n,\n7,8\n", "!f.csv:2: this row is empty", NULL},
        {&towns, "name,risk,area,size\na,2,0,1\nb,4,0,3\n", "1 2; 3 4", NULL},
    };
    CHECK_ALL(examples);
}

static void a_missing_value_is_never_taken_for_a_number(void)
{
    static const struct example examples[] = {
        {&by_age, "1\nNA\n3\n", "!key nodata", NULL},
        {&by_age, "1\nNA\n3\n", "1; 8; 3", &gaps_are_8},
        {&by_age, "1\n-9999\n3\n", "!looks like a code for a missing value", NULL},
        {&by_age, "1\ninf\n3\n", "!a finite number", NULL},
        {&towns, "size,risk\n1,\n", "!column 2 is empty", NULL},
    };
    CHECK_ALL(examples);
}

SUITE(data, TEST(every_form_of_a_matrix_gives_the_same_numbers), TEST(every_form_of_a_vector_gives_the_same_numbers),
      TEST(a_wrong_shape_is_refused_with_both_shapes), TEST(labels_are_matched_or_refused),
      TEST(a_size_left_to_the_file_loses_no_row_or_column), TEST(a_missing_value_is_never_taken_for_a_number));
