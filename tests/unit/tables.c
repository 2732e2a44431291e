/* Design tables, observed data and grids, as people save them. */
#include "tests/unit/unit.h"

#include "base/number.h"
#include "formats/csv.h"
#include "formats/text_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <unicode/ucnv.h>

static struct study *with_table(const char *table, struct error *err)
{
    struct text spec = {0};
    text_puts(&spec, "model='probe'\n[[block]]\ndesign='table'\ntable_text=");
    text_quote(&spec, table);
    struct study *study = unit_try_study(spec.chars, NULL, err);
    text_free(&spec);
    return study;
}

static struct study *with_grid(const char *grid, struct error *err)
{
    return unit_try_study("model='sir'\ninputs={initial='grid'}", grid, err);
}

/* Each text must resolve to the same study as the first. */
static void check_alike(struct study *(*load)(const char *, struct error *), const char *const *texts, int count)
{
    struct error err = {{0}};
    struct study *clean = load(texts[0], &err);
    for (int at = 1; at < count; at++) {
        struct study *study = load(texts[at], &err);
        bool same = clean && study && strcmp(study->resolved.chars, clean->resolved.chars) == 0;
        if (!same)
            printf("\nmisread: %s\n%s\n", texts[at], study ? study->resolved.chars : err.text);
        CU_ASSERT(same);
        study_destroy(study);
    }
    study_destroy(clean);
}

static void check_refused(struct study *(*load)(const char *, struct error *), const char *const cases[][2], int count)
{
    for (int at = 0; at < count; at++) {
        struct error err = {{0}};
        struct study *study = load(cases[at][0], &err);
        if (study || !strstr(err.text, cases[at][1]))
            printf("\nexpected '%s', got '%s'\n", cases[at][1], err.text);
        CU_ASSERT(!study && strstr(err.text, cases[at][1]));
        study_destroy(study);
    }
}

static void design_tables_read_alike_in_every_dress(void)
{
    static const char *const tables[] = {
        "bias,ticket,loaded\n0.25,128,true\n0.5,7,false\n",
        "bias;ticket;loaded\n0,25;128;TRUE\n0,5;7;FALSE",
        "sep=;\nbias;ticket;loaded\n0.25;128.0;1\n0.5;7.0;0\n",
        "Bias\tTICKET\tLoaded\n\n2.5e-1\t128\tTrue\n\t\t\n.5\t7\tFalse\n",
        "\"bias\", \"ticket\" ,\"loaded\"\n\"0,25\",\"128\",\"true\",,\n\"0.5\",\"7\",\"false\"\n",
        "My design, second try\n# made by a script\nbias,ticket,loaded\n0.25,128,true\n0.5,7,false\n",
        "config,block,bias,ticket,loaded\n0,0,0.25,128,true\n1,0,0.5,7,false\n",
        "X,bias,ticket,loaded\n1,0.25,128,TRUE\n2,0.5,7,FALSE\n",
        ",bias,ticket,loaded\n0,0.25,128,True\n1,0.5,7,False\n",
        "\"bias\" \"ticket\" \"loaded\"\n\"1\" 0.25 128 TRUE\n\"2\" 0.5 7 FALSE\n",
        "bias  ticket  loaded\n0.25  128     true\n0.5   7       false\n",
        "# bias,ticket,loaded\n2.500000000000000000e-01,1.28e+02,1.0e+00\n5.0e-01,7.0e+00,0.0e+00\n",
        "# By NumPy\n# bias, ticket, loaded\n# - - -\n0.25 128 1\n0.5 7 0\n",
        "# bias is varied\nbias,ticket,loaded\n0.25,128,true\n# 0.3,5,true\n#0.4,5,true\n#to do, later\n0.5,7,false\n",
        "%eval_id interface bias ticket loaded Clock response_fn_2\n1 NO_ID 0.25 128 1 3.5 2\n2 NO_ID 0.5 7 0 1 2\n",
        "%bias ticket loaded\n2.5D-01 1.28d2 1\n0.5 7 0\n",
        "% bias ticket loaded\n0.25 128 1\n0.5 7 0\n",
        ("\"BehaviorSpace results (NetLogo 6.4.0)\"\n\"m.nlogo\"\n\"bias\"\n\"01/02/2026 10:11:12:000 +0100\"\n"
         "\"min-pxcor\",\"max-pxcor\"\n\"-16\",\"16\"\n\"[run "
         "number]\",\"bias\",\"ticket\",\"loaded?\",\"[step]\",\"count x\"\n"
         "\"1\",\"0.25\",\"128\",\"true\",\"9\",\"4\"\n\"2\",\"0.5\",\"7\",\"\"\"false\"\"\",\"9\",\"5\"\n"),
        "\"bias\" \"ticket\" \"loaded\"\n\"low\" 0.25 128 TRUE\n\"17\" 0.5 7 FALSE\n",
        "bias\tticket\tloaded\n1\t0.25\t128\tTRUE\n2\t0.5\t7\tFALSE\n",
        "run,bias,ticket,loaded\n# 1,0.25,128,true\n# 2,0.5,7,false\n",
        "run,bias,ticket,loaded\n1,0.25,128,true\n# 2,0.3,5,true\n3,0.5,7,false\n",
        "# Columns: bias ticket loaded\n0.25 128 1\n0.5 7 0\n",
        "run,bias,ticket,loaded\n#1,0.25,128,true\n#2,0.5,7,false\n",
        "#,bias,ticket,loaded\n#####,0.25,128,true\n#north,0.5,7,false\n",
        "colour,bias,ticket,loaded\n#00e000,0.25,128,true\n#1.1,0.5,7,false\n",
        "bias,ticket,loaded\n0.25,128,1 # as before\n0.5,7,0\n",
        "| bias | ticket | loaded |\n|---|--:|---|\n| 0.25 | 128 | true |\n| 0.5 | 7 | false |\n",
        "run bias ticket loaded\n#1 0.25 128 true\n#2 0.5 7 false\n",
        "bias,why,ticket,loaded\n0.25,first; rough,128,true\n0.5,second; better,7,false\n",
        "bias,ticket,loaded,Notes\n0.25,128,true,one, two or 3\n0.5,7,false,5\n",
        "bias,ticket,loaded\n0.25,128,true,,as before\n0.5,7,false\n",
        "bias,ticket,loaded,why\n0.25,128,true,\"\n0.5,7,false,\"\n",
        "bias,ticket,loaded,why\n0.25,128,true,\"two\nlines\"\n0.5,7,false,\",\"\n",
        "Exported,2024\n2,rows\nbias,ticket,loaded\n0.25,128,true\n0.5,7,false\n",
        "```csv\nbias,ticket,loaded\n0.25,128,true\n0.5,7,false\n```\n",
    };
    check_alike(with_table, tables, COUNT_OF(tables));
}

static void a_ditto_mark_repeats_the_cell_above(void)
{
    static const char *const tables[] = {
        "bias,offset,ticket\n0.25,2,1\n0.25,2,2\n0.25,3,3\n",
        "bias,offset,ticket\n0.25,2,1\n\",\",2\n\",3,3\n",
        "bias offset ticket\n0.25 2 1\n\" \" 2\n\" 3 3",
        "bias;offset;ticket\n0,25;2;1\n\"\"\"\";\xE3\x80\x83;2\n \" ;3;3\n",
    };
    check_alike(with_table, tables, COUNT_OF(tables));
}

static void numbers_are_mended_or_left_alone(void)
{
    static const char *const cases[][2] = {{"1.5D+01", "15"}, {"2.5-100", "2.5e-100"}, {"-0.125+101", "-1.25e+100"},
                                           {"1,5e2", "150"},  {",5", "0.5"},           {"1d-2", "0.01"},
                                           {"3D7", NULL},     {"2.5-10", NULL},        {"10-100", NULL},
                                           {"1.5D", NULL},    {"1,2,3", NULL}};
    for (int at = 0; at < COUNT_OF(cases); at++) {
        char cell[32];
        struct error err;
        double value;
        snprintf(cell, sizeof cell, "%s", cases[at][0]);
        CU_ASSERT(csv_is_number(cell) == (cases[at][1] != NULL) && csv_mend_number(&(struct csv){0}, cell, &err) == 0);
        CU_ASSERT(cases[at][1] ? number_parse(cell, &value) && value == strtod(cases[at][1], NULL)
                               : strcmp(cell, cases[at][0]) == 0);
    }
}

static void doubtful_design_tables_are_refused_with_the_cause(void)
{
    static const char *const cases[][2] = {
        {"bais\n0.5\n", "did you mean 'bias'"},
        {"bias,tickte\n0.5,1\n", "did you mean 'ticket'"},
        {"bias,bias\n0.5,0.5\n", "two columns"},
        {"0.5,1\n0.25,2\n", "needs a first row"},
        {"bias,ticket\n", "no rows"},
        {"bias,ticket\n0.5\n", "no value for ticket"},
        {"bias\n0,5\n0,25\n", "decimal marks"},
        {"bias,offset\n0.5,\"1,024\"\n", "thousands"},
        {"bias;ticket\n0,5;1.000\n", "thousands"},
        {"bias,label\n0.5,\"plain\n", "never closed"},
        {"bias\n50%\n", "50% is a percentage"},
        {"bias,ticket\n0.5,1\n#DIV/0!,2\n", "not '#DIV/0!'"},
        {"bias\n#N/A\n0.5\n", "not '#N/A'"},
        {"bias,ticket\n0.5,1\n#####,2\n", "not '#####'"},
        {"bias\n0.5\n#####\n", "not '#####'"},
        {"ticket,bias\n1,0.5\n#2,0.5\n", "'#2,0.5' may be a row whose label starts with #"},
        {"run,bias\nfirst,0.5\n# 2,0.25\n", "comments = false"},
        {"bias,why\n0.1,\"about\n0.2,a\n0.3,5\"\n", "never closed before the row"},
        {"# bais\n0.5\n", "did you mean 'bias'"},
        {"bias,speed\n0.5,3\n", "ignore = [\"speed\"]"},
        {"%eval_id interface bias tiket f\n1 NO_ID 0.5 3 2\n", "did you mean 'ticket'"},
        {"%eval_id interface speed bias f\n1 NO_ID 3 0.5 2\n", "unknown column 'speed'"},
        {"%eval_id bias speed response_fn_1\n1 0.5 3 2\n", "unknown column 'speed'"},
        {"bias,style\n0.5,plain\n", "holds values of label"},
        {"case,ticket\na,1\nb,2\nTotal,3\n", "hold totals"},
        {"", "needs a first row"},
    };
    check_refused(with_table, cases, COUNT_OF(cases));
}

/* The text is [observed]'s keys, an @, and the table. */
static struct study *with_data(const char *text, struct error *err)
{
    struct text spec = {0};
    int length = (int)strcspn(text, "@");
    text_printf(&spec, "model='probe'\n[observed]\nmatch={Clock='n'}\n%.*s\ntable_text=", length, text);
    text_quote(&spec, text + length + 1);
    struct study *study = unit_try_study(spec.chars, NULL, err);
    text_free(&spec);
    return study;
}

#define DATED "start=2020-02-27\n"

static void observed_data_read_alike_in_every_dress(void)
{
    static const char *const tables[] = {
        "@tick,n\n2,4\n16,12\n",
        "@# tick n\n2.0e+00 4.0e+00\n3 nan\n1.6e+01 1.2D+01\n",
        "tick='t'@%eval_id interface t n\n1 NO_ID 2 4\n2 NO_ID 16 12\n",
        "@\"[run number]\",\"[step]\",\"n\"\n\"1\",\"2\",\"4\"\n\"1\",\"16\",\"12\"\n",
        "@\"tick\" \"n\"\n\"3\" 2 4\n\"5\" 3 NA\n\"9\" 16 12\n",
        "@sample,tick,n\n# 1,2,4\n# 2,16,12\n",
        "@sample,tick,n\n# 1,2,4\n#2,16,12\n",
        "@sample;tick;n;note\n# 1;2;4,0;\"a; b\"\n# 2;16;12;\n",
        "@when,tick,n\n2 May,2,4\n# 3 May,3,5\n16 May,16,12\n",
        "@tick,n\n2,4\n# 3,5\n16,12\nTotal,16\n",
        "@# 1,2,3\nsite,tick,n\nnorth,2,4\n# moved, by Ann, 2020\n# see, 3\nsouth,16,12\n",
        "comments=false@site,tick,n\n# north,2,4\n# a note\nsouth,16,12\n",
        "comments=true@site,tick,n\nnorth,2,4\n# east,3,5\n#4,4,5\nsouth,16,12\n",
        DATED "@date,n\n\"Feb 29, 2020\",4\n# 1 March 2020,5\n\"March 14, 2020\",12\n",
        "@sample,tick,n\n#1,2,4\n#2,16,12\n",
        "@when,tick,n\n#####,2,4\n14.3.,16,12\nSource: a diary\n",
        "@tick,n,by\n1,,Ann\n2,4,\"\n16,12,\"\n",
        "@tick n remark\n2 4\n16 12 second count\n",
        "missing=[-999, '.']@tick,n\n2,4\n3,-999.0\n4,.\n16,12\n",
        DATED "@date,n\n2020-02-29,4\n2020-03-14 00:00:00,12\n",
        "@tick,n\nd,m3/s\n2,4\n16,12\nTotal,16\n",
        DATED "@,n\n2020-02-29,4\n2020-03-14,12\n",
        DATED "@agency\tdate\tn\n5s\t20d\t14n\nUSGS\t2020-02-29\t4\nUSGS\t2020-03-14\t12\n",
        DATED "@date,n\n#date,#affected\n2020-02-29,4\n2020-03-14,12\n",
        DATED "@date;n\n29.02.2020;4\n14.03.2020;12\n",
        DATED "@date,n\n2/29/2020,4\n3/14/2020,12\n",
        DATED "@date,n\n20200229,4\n20200314,12\n",
        DATED "@date,n\n\"Feb 29, 2020\",4\n\"March 14, 2020\",12\n",
        DATED "@date,n\n29-Feb-20,4\n14-Mar-20,12\n",
        "start=2020-01-01\ndate_format='%d/%m/%Y'\ntick_length='12h'@date,n\n02/01/2020,4\n09/01/2020,12\n",
        "start='2019-12-30'\ntick_length='1w'@date,n\n2020-01-13,4\n2020-04-20,12\n",
        "start=2019-12-31\ntick_length='1mo'@date,n\n2020-02-29,4\n2021-04-30,12\n",
        "start=2020-03-29T00:00:00Z\ntick_length='1h'@date,n\n2020-03-29T04:00+02:00,4\n2020-03-29 4:00 PM,12\n",
    };
    check_alike(with_data, tables, COUNT_OF(tables));
    struct error err;
    struct study *study = with_data("not_missing=9999@tick,n\n2,4\n3,9999\n", &err);
    struct study *again = study ? unit_try_study(study->resolved.chars, NULL, &err) : NULL;
    CU_ASSERT(again && again->measure.observed.columns[0].values[1] == 9999);
    study_destroy(study);
    study_destroy(again);
}

static void doubtful_observed_data_are_refused_with_the_key(void)
{
    static const char *const cases[][2] = {
        {"@tick,n\n2,4\n3,-99999\n", "-99999 in n looks like a code for a missing value; say so with the key missing"},
        {"@tick,n\n2,-4.5\n3,-999\n", "missing = [-999]"},
        {"@tick,n\n2,4\n3,9999\n", "not_missing = [9999]"},
        {"@tick,n\n2,4\n3,-1\n", "missing = [-1]"},
        {"@site,tick,n\nnorth,1,4\n# 1,2,6\n", "'# 1,2,6' may be a row whose label starts with #"},
        {"@site,tick,n\n1st,1,4\n# 2,2,6\n", "comments = false"},
        {"@site,tick,n,by\nnorth,1,4,\n# south,2,6,Ann\n", "comments = false"},
        {"@remark,tick,n\n,1,4\n# recount,2,6\n", "comments = true"},
        {"@site tick n\nnorth 1 4\n# 2 6\n", "comments = false"},
        {"@tick,n\n2,25 %\n", "25 % is a percentage"},
        {"@tick,n\n2,4\n#####,5\n", "'#####' in column 1 is not a tick"},
        {"@tick,n\n#####,#####\n2,4\n", "'#####' in column 2"},
        {DATED "@date,n\n2020-02-29,four\n2020-03-14,12\n", "'four' in column 2"},
        {"@tick,n\n2,4\n3;5\n4,6\n", "'3;5' is one cell"},
        {"@week,tick,n\nfirst,2,4\nsecond,3,5\nTotal,5,9\n", "totals"},
        {"@tick,n\n2020-02-29,4\n", "as in start = "},
        {"tick_length='1d'@tick,n\n2,4\n", "need the date of tick 0"},
        {DATED "@date,n\n03/04/2020,4\n04/04/2020,5\n",
         "ambiguous; give the order of day and month with the key date_format"},
        {DATED "@date,n\n14/03/20,4\n", "ambiguous"},
        {DATED "@date,n\n14/03/2020,4\n03/15/2020,5\n", "not written as the dates above"},
        {DATED "@date,n\n2020-02-30,4\n", "is not a date"},
        {DATED "@date,n\n43890,4\n", "spreadsheet's number"},
        {DATED "@date,n\n2020-02-26,4\n", "before tick 0"},
        {DATED "@date,n\n2030-02-26,4\n", "raise steps"},
        {DATED "tick_length='1w'@date,n\n2020-02-29,4\n", "falls between ticks"},
        {DATED "tick_length=7@date,n\n2020-02-27,4\n", "tick_length must be a time"},
    };
    check_refused(with_data, cases, COUNT_OF(cases));
}

static void grids_read_alike_in_every_dress(void)
{
    static const char *const grids[] = {
        "0,1,0\n2,0,0\n",
        "010\n200",
        "# a comment\n\n 0 1 0\n 2 0 0 \n",
        "0;1,0;0\n2,0;0;0\n",
        "0.000000000000000000e+00 1.000000000000000000e+00 0.0\n2.0 0.0 0.0\n",
        ",0,1,2\n0,0,1,0\n1,2,0,0\n",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",0,1,0\n\"2\",2,0,0\n",
        "V1,V2,V3\n0,1,0\n2,0,0\n",
        "\"V1\" \"V2\" \"V3\"\n\"1\" 0 1 0\n\"2\" 2 0 0\n",
        "\"1\" 0 1 0\n\"2\" 2 0 0\n",
        "Unnamed: 0,0,1,2\n0,0,1,0\n1,2,0,0\n",
        "ncols 3\nnrows 2\nNODATA_value -9\n0 1 0\n2 0 0\n",
    };
    static const char *const patterns[] = {"bo2$2bo$3o",
                                           "#N glider\nx = 3, y = 4, rule = B3/S23\nbo$$2bo$\n3o!\nafter the end",
                                           ".A2$2.A$3A!", "!Name: glider\n.O\n\n..O\nOOO\n"};
    check_alike(with_grid, grids, COUNT_OF(grids));
    check_alike(with_grid, patterns, COUNT_OF(patterns));
    check_alike(with_grid, (const char *[]){"0110", "0,1,2,3\n0,1,1,0"}, 2);
    struct error err;
    struct study *study = with_grid(grids[0], &err);
    CU_ASSERT(study && memcmp(study->inputs[0].raster.cells, "\0\1\0\2\0\0", 6) == 0);
    CU_ASSERT(study && study->plan.columns[0].fixed == 3 && study->plan.columns[1].fixed == 2);
    study_destroy(study);
}

static void bad_grids_are_refused_with_the_line(void)
{
    static const char *const cases[][2] = {
        {"0,1\n0,3\n", "grid:2: '3' in column 2 is not a state"},
        {"o$C!", "grid:1: state 3"},
        {"NA,NA\n0,1\n", "grid:1: 'NA'"},
        {"V1,V2,V3\n0,1\n", "line 1 has headings for 3"},
        {"0,1\n0,1,0\n", "grid:2: this row has 3"},
        {"01\n\n0\n", "grid:3: this row has 1"},
        {"0,1\n0,x\n", "grid:2: 'x'"},
        {"0,x,1\n0,1,1\n", "grid:1: 'x'"},
        {"x = 1, y = 1\nbo$\nq!", "grid:3: an RLE"},
        {"99999999999999999999o!", "16384"},
        {"2000bo!", "does not fit"},
        {"\n# nothing\n", "no cells"},
        {"#Life 1.06\n0 1\n1 0\n", "save it as RLE"},
        {"x = 3, y = 3\nb2o$2o", "grid:2: the pattern has no final !"},
        {"#REF!,1\n0,1\n", "grid:1: '#REF!'"},
        {"...\n#..\n", "grid:2: column 1"},
    };
    check_refused(with_grid, cases, COUNT_OF(cases));
}

static void an_empty_last_column_is_left_out(void)
{
    struct error err;
    struct study *study = with_grid("1,0,\n2,0,\n", &err);
    CU_ASSERT(study && strstr(text_string(&study->warnings), "square") && study->inputs[0].raster.width == 2);
    study_destroy(study);
}

static void text_is_read_back_from_every_encoding(void)
{
    static const char *const pieces[] = {"a", "7", ",", " ", "\n", "\xC3\xA9.", "\xE2\x82\xAC", "\xF0\x9F\x90\x91"};
    static const char *const encodings[] = {"WINDOWS-1252", "UTF-8", "UTF-16LE", "UTF-16BE"};
    static const char *const line_ends[] = {"\n", "\r\n", "\r"};
    uint64_t random = 3;
    for (int trial = 0; trial < 400; trial++) {
        int encoding = trial % COUNT_OF(encodings);
        const char *line_end = line_ends[trial % COUNT_OF(line_ends)];
        struct text clean = {0}, saved = {0};
        text_puts(&clean, "xy");
        text_puts(&saved, encoding && unit_random(&random, 2) ? "\xEF\xBB\xBFxy" : "xy");
        for (uint64_t count = unit_random(&random, 20); count; count--) {
            /* The last piece is not in Windows-1252. */
            const char *piece = pieces[unit_random(&random, COUNT_OF(pieces) - (encoding == 0))];
            text_puts(&clean, piece);
            text_puts(&saved, *piece == '\n' ? line_end : piece);
        }
        char bytes[256];
        UErrorCode status = U_ZERO_ERROR;
        int32_t length = ucnv_convert(encodings[encoding], "UTF-8", bytes, sizeof bytes, saved.chars, -1, &status);
        CU_ASSERT(U_SUCCESS(status));
        struct arena arena = {0};
        const char *read = text_file_decode(&(struct text){bytes, (size_t)length, 0}, &arena);
        if (!read || strcmp(read, clean.chars) != 0)
            printf("\nmisread from %s: '%s'\n", encodings[encoding], clean.chars);
        CU_ASSERT(read && strcmp(read, clean.chars) == 0);
        arena_free(&arena);
        text_free(&clean);
        text_free(&saved);
    }
}

/* These give a detector least to go by. */
static void one_accent_in_a_short_or_long_table_is_read(void)
{
    static const char *const cases[][2] = {
        {"\xE9", "\xC3\xA9"},
        {"caf\xE9", "caf\xC3\xA9"},
        {"# \xE9\n1,2\n", "# \xC3\xA9\n1,2\n"},
        {"\xB5,x\n", "\xC2\xB5,x\n"},
        {"\x80\n", "\xE2\x82\xAC\n"},
        {"# the rate of the caf\xE9 is in the table\n", "# the rate of the caf\xC3\xA9 is in the table\n"}};
    for (int trial = 0; trial < 4 * COUNT_OF(cases); trial++) {
        struct text saved = {0};
        struct arena arena = {0};
        for (int row = 0; trial & 2 && row < 300000; row++)
            text_puts(&saved, "1,2\n");
        size_t start = saved.length;
        text_puts(&saved, cases[trial / 4][trial & 1]);
        const char *read = text_file_decode(&saved, &arena);
        CU_ASSERT(read && strcmp(read + start, cases[trial / 4][1]) == 0);
        arena_free(&arena);
        text_free(&saved);
    }
    /* This has the form of UTF-8, but would be past Unicode's last code, which other readers refuse. */
    struct arena arena = {0};
    char bytes[] = "\xF6\xB0\xB0\xB0";
    const char *read = text_file_decode(&(struct text){bytes, sizeof bytes - 1, 0}, &arena);
    CU_ASSERT(read && text_character_length(read) > 0);
    arena_free(&arena);
}

static void exported_text_is_no_formula_and_is_read_back(void)
{
    static const char pieces[] = "=+-@'\",;|\n1a";
    uint64_t random = 4;
    for (int trial = 0; trial < 3000; trial++) {
        char label[8] = {0};
        for (uint64_t at = 1 + unit_random(&random, 6); at--;)
            label[at] = pieces[unit_random(&random, sizeof pieces - 1)];
        struct text table = {0};
        struct csv csv;
        struct error err;
        text_puts(&table, "sep=,\n0,");
        text_csv_cell(&table, label);
        csv_open(&csv, table.chars, NOWHERE);
        CU_ASSERT_FATAL(csv_next(&csv, &err) == 0 && csv.count == 2);
        const char *cell = csv.cells[1];
        CU_ASSERT(!strchr("=+-@", *cell) || !cell[1] ||
                  (*cell != '=' && *cell != '@' && !cell[1 + strspn(cell + 1, "1")]));
        CU_ASSERT_STRING_EQUAL(text_of_csv_cell(cell), label);
        csv_close(&csv);
        text_free(&table);
    }
}

/* Under the sanitizers this finds any read past an end. */
static void scrambled_text_is_read_or_refused(void)
{
    static const char *const pieces[] = {"bias", "ticket", "0", "1", "0.5", ",", ",", ";", "\t",  " ",    "\n",
                                         "\n",   "\"",     "#", "$", "b",   "o", "!", ".", "x =", "sep=", "\xC2\xA0"};
    uint64_t random = 7;
    int accepted = 0;
    for (int trial = 0; trial < (unit_is_full() ? 100000 : 4000); trial++) {
        struct text text = {0};
        struct error err = {{0}};
        for (uint64_t count = unit_random(&random, 12); count; count--)
            text_puts(&text, pieces[unit_random(&random, COUNT_OF(pieces))]);
        struct study *study = (trial % 2 ? with_table : with_grid)(text_string(&text), &err);
        CU_ASSERT(study || *err.text);
        accepted += study != NULL;
        study_destroy(study);
        text_free(&text);
    }
    CU_ASSERT(accepted > 0);
}

SUITE(tables, TEST(design_tables_read_alike_in_every_dress), TEST(doubtful_design_tables_are_refused_with_the_cause),
      TEST(observed_data_read_alike_in_every_dress), TEST(doubtful_observed_data_are_refused_with_the_key),
      TEST(grids_read_alike_in_every_dress), TEST(bad_grids_are_refused_with_the_line),
      TEST(an_empty_last_column_is_left_out), TEST(a_ditto_mark_repeats_the_cell_above),
      TEST(numbers_are_mended_or_left_alone), TEST(text_is_read_back_from_every_encoding),
      TEST(one_accent_in_a_short_or_long_table_is_read), TEST(exported_text_is_no_formula_and_is_read_back),
      TEST(scrambled_text_is_read_or_refused));
