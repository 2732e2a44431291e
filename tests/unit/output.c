/* What programs print, and the ticks that it comes to. */
#include "tests/unit/unit.h"

#include "base/number.h"
#include "runner/command/command.h"

#include <stdio.h>
#include <stdlib.h>

#define OBSERVED "observed = { match = { A = 'a' }, table_text = \"tick,a\\n2,4\" }\n"
#define EVEN "0:0 3:6 6:12"

/* `expected` is each sample as tick:A, or else a part of the message. */
struct reading {
    const char *keys, *output, *expected;
};

static void check_readings(const struct reading *readings, int count)
{
    for (const struct reading *at = readings; at < readings + count; at++) {
        struct study *study = unit_study("model = 'command'\nrun.steps = 6\ncommand.argv = ['true']\n%s%s",
                                         strstr(at->keys, "stats") ? "" : "command.stats = ['A']\n", at->keys);
        struct command_rows rows = {0};
        struct error err = {{0}};
        struct text found = {0};
        int rc = command_read_output(study->model->driver, at->output, &rows, &err);
        for (size_t row = 0; rc == 0 && row < rows.count; row++)
            text_printf(&found, "%s%u:%s", row ? " " : "", rows.ticks[row],
                        number_text(*command_rows_at(&rows, row)).text);
        bool is_right = rc ? strstr(err.text, at->expected) != NULL : strcmp(text_string(&found), at->expected) == 0;
        if (!is_right)
            printf("\n%s\ngave '%s', and not '%s'\n", at->output, rc ? err.text : found.chars, at->expected);
        CU_ASSERT(is_right);
        text_free(&found);
        command_rows_free(&rows);
        study_destroy(study);
    }
}

static void rows_keep_the_times_that_they_were_printed_with(void)
{
    static const struct reading readings[] = {
        {"", "Step,A\n0,0\n3,6\n6,12", EVEN},
        {"", "A;[STEP]\n0;0\n6;3\n12;6", EVEN},
        {"", "(t)\tA\n0.0\t0\n3.0\t6\n6.0\t12", EVEN},
        {"", "Time (s)   A (kg)\n0 0\n3 6\n6 12", EVEN},
        {"", "day,A\n1,2\n2,4", "1:2 2:4"},
        {"", "step,time,A\n0,0,0\n3,3,6\n6,6,12", EVEN},
        {"", "step,T,A\n0,5,0\n3,4,6\n6,7,12", EVEN},
        {"", "time,tick,A\n0,0,0\n1,3,6\n2,6,12", EVEN},
        {"command.stats = ['A', 'Step']", "Step,A\n0,0\n3,6\n6,12", EVEN},
        {"command.stats = ['A', 'T']", "T,A\n1,0\n3,6", "0:0 1:6"},
        {"command.params.t = { type = 'int', default = 1 }", "t,A\n1,0\n1,6", "0:0 1:6"},
        {"command.time = 'year'", "Year,step,A\n0,0,0\n3,1,6\n6,2,12", EVEN},
        {"command.time = false", "t,A\n0,0\n0.5,6", "0:0 1:6"},
        {"command.tick_length = 0.1", "t,A\n0,0\n0.30000001,6\n0.6,12", EVEN},
        {"command.tick_length = 2", "t,A\n0,0\n1,9\n2,1\n3,9\n4,2", "0:0 1:1 2:2"},
        {"", "Step,A\n6,12", "6:12"},
        {"", "A,time\n7,0.031", "0:7"},
        {"", "A,time\n7,3", "0:7"},
        {"", "A\n5\n7", "0:5 1:7"},
        {"", "i,A\n0,5\n1,7\n2,9", "0:5 1:7 2:9"},
        {"", "step,time,A\n0,0,0\n1,.1,1\n2,.3,2\n3,.4,3\n4,.6,4\n5,.7,5\n6,.9,6", "0:0 1:1 2:2 3:3 4:4 5:5 6:6"},
    };
    check_readings(readings, COUNT_OF(readings));
}

static void a_time_that_is_in_doubt_names_the_key_that_settles_it(void)
{
    static const struct reading readings[] = {
        {"", "step,time,A\n0,0,0\n1,3,6\n2,6,12", "both step and time may be the time; name one with time ="},
        {"", "t,A\n0,0\n0.5,1\n1,2", "output:3: t is 0.5, between ticks; set tick_length"},
        {"command.tick_length = 1", "t,A\n0,0\n0.4,1\n1.3,2\n2,3", "t is 1.3, between ticks"},
        {"command.tick_length = 1", "t,A\n0,0\n1,1\n1.5,2", "t is 1.5, between ticks"},
        {"command.tick_length = 1", "A\n1\n2", "tick_length needs a time column"},
        {"", "step,A\n0,0\n100,1", "tick 100 is past the last, which is 6; raise steps, or set tick_length"},
        {"", "generation,A\n0,0\n3,6\n6,12", "set time = \"generation\", or time = false"},
        {"", "A,year\n0,1\n6,2\n12,3", "set time = \"year\""},
        {OBSERVED, "n,A\n1,0\n2,0\n3,0\n4,0\n5,0\n6,0\n7,0", "set time = \"n\""},
        {"", "day,A\n2020-03-01,0\n2020-03-04,6", "day is no number that rises"},
        {"", "step,A\n0,0\n1,1\n0,5\n1,6", "step is no number that rises"},
        {"", "tick,A\n-1,0\n0,1", "ticks must be numbers from 0"},
        {"command.time = 'year'", "t,A\n0,0", "the header has no column year"},
        {"run.warmup = 4", "A\n1\n2", "in the warmup; set ends_early"},
        {"measure.reducers = [{ column = 'A', kinds = ['mean@1..5'] }]", "A\n1\n2",
         "within A:mean@1..5; set ends_early"},
    };
    check_readings(readings, COUNT_OF(readings));
}

static void the_table_is_found_among_other_text(void)
{
    static const struct reading readings[] = {
        {"", "Sim 2.1, built today\nA model of things\n\nseed = 42\nt,A\n0,0\n3,6\n6,12\nDone, in 3 s\n", EVEN},
        {"", "Counting A now\nseed 42 ok\nstep A B\n---- - -\n0 0 0\n3 6 0\n6 12 0\n100 steps in 3 s\n", EVEN},
        {"", "t,A\ndays,people\n0,0\n3,6\nWARNING: slow\n6,12\nTotal,18\n", EVEN},
        {"", "Step A B\n0 0 1\n3 6 1\nLoop time of 0.1 on 1 procs\n4000 atoms\nStep B A\n3 1 6\n6 1 12\n*** END ***",
         EVEN},
        {"", "t,A\n0,0\n3,6\n6,12\n\nt,B\n0,1\n3,1\n6,1\n", EVEN},
        {"", "t,A\n0,0\n3,6\n6,12\nA\n18\n", EVEN},
        {"", "# A over time\n# t A\n# made today\n0 0\n3 6\n#4 8\n6 12\n", EVEN},
        {"", "# columns: tick A\n0 0\n3 6\n6 12\n", EVEN},
        {"", "# Column names = A, t\n0,0\n6,3\n12,6\n", EVEN},
        {"", "# columns: tick A\ntick,A\n0,0\n3,6\n6,12\n", EVEN},
        {"", "run t A\n1 0 5\n1 1 6\nTotal 2 11\nMean 3 5.5\n", "0:5 1:6"},
        {"", "city,t,A\nBern,0,5\nBern,1,6\nTOTAL,2,11\ncity,t,A\nBern,2,7\nElapsed:,3,0.1", "0:5 1:6 2:7"},
        {"", "city,A\nBern,5\nBern,6\nTotal,11", "0:5 1:6"},
        {"", "A t\n5 0\n6 1\nTotal 2", "0:5 1:6"},
        {"", "group,t,A\ntotal,0,5\ntotal,1,6", "0:5 1:6"},
        {"", "rule,t,A\nmax,0,5\nmean,1,6\nmax,2,7\nmean,3,8", "0:5 1:6 2:7 3:8"},
        {"", "# t,A\n0.0e+00 0\n3.0e+00 6\n6.0e+00 12\n", EVEN},
        {"", "| t | A |\n|---|---|\n| 0 | 0 |\n| 3 | 6 |\n| 6 | 12 |\n", EVEN},
        {"", "\"t\" \"A\"\n\"1\" 0 0\n\"2\" 3 6\n\"3\" 6 12\n", EVEN},
        {"", "t,A,remark\n0,0,\"two\nlines\"\n3,6,\n6,12,ok", EVEN},
        {"",
         "\"BehaviorSpace results (NetLogo 6.4.0)\"\n\"a.nlogo\"\n\"trial\"\n\"01/02/2026 10:11\"\n"
         "\"min-pxcor\",\"max-pxcor\"\n\"-16\",\"16\"\n\"[run number]\",\"[step]\",\"A\"\n"
         "\"1\",\"0\",\"0\"\n\"1\",\"3\",\"6\"\n\"1\",\"6\",\"12\"\n",
         EVEN},
        {"", "  t  A\n1 0  0\n2 3  6\n3 6 12\n", EVEN},
        {"", "     t  A\n[1,] 0  0\n[2,] 3  6\n[3,] 6 12\n", EVEN},
        {"", "t,A,remark\n0,0,ok\n3,6,\"\n6,12,\"\n", EVEN},
        {"", "    A\n0   5\n1  17\n", "0:5 1:17"},
        {"", "phase,t,A\n0,0,0\nwarm,3,6\n1,6,12\n", EVEN},
        {"", "t A B\n0 0 0\n3 6 0\n6 12 0\n600 steps done", EVEN},
        {"", "label,A\n#1,5\n# a comment, of words\n#2,7\nDone", "0:5 1:7"},
        {"", "label,A\n# 1,5\nsecond,6\n# 3,7\n\"# last\",8", "0:5 1:6 2:7 3:8"},
        {"", "note,tick,A\n# start,0,5\n,1,6", "0:5 1:6"},
        {"", "run,A\n7,5\n# 7,6\n7,7", "0:5 1:7"},
        {"", "A\n0\n1\n2\nA\n3\n4\n5\n6", "0:0 1:1 2:2 3:3 4:4 5:5 6:6"},
        {"command.stats = ['wind speed', 'B']", "t  wind speed  B\n0 0 1\n3 6 1\n6 12 1", EVEN},
    };
    check_readings(readings, COUNT_OF(readings));
}

static void no_row_is_dropped_or_invented(void)
{
    static const struct reading readings[] = {
        {"", "t,A\n0,0\n1,oops", "output:3: 'oops' is not a number"},
        {"", "t,A\n0,oops\n1,1", "output:2: 'oops' is not a number"},
        {"command.stats = ['A', 'B']", "t A B\n0 0 0\n1 oops oops", "output:3: 'oops' is not a number"},
        {"", "A,B\n0,0\noops,1", "output:3: 'oops' is not a number"},
        {"", "A\n1\noops\n3", "output:4: rows go on after other text"},
        {"", "A\n1\nElapsed:\n3.2", "output:4: rows go on after other text"},
        {"", "t,A\n0,0\n1,1\nseed,seconds\n5,3", "output:5: this row may be another table's"},
        {"", "A,B\n1,2\nC,A\n3,4", "a second table has the same stats"},
        {"", "t A B\n0 1.5-2.5\n", "2 cells for 3 headings"},
        {"", "t city A\n0 New York 5\n", "more cells than the header"},
        {"", "A\n0,5\n1,7", "more cells than the header"},
        {"", "t A\n0 1\n1 *****", "output:3: A is *****, a number too wide"},
        {"", "A B\n1 1\n***** 2", "output:3: A is *****, a number too wide"},
        {"", "label,A\nfirst,5\n# total,5", "output:3: this may be a row or a comment"},
        {"", "age,tick,A\nold,0,5\ntotal,0,9\nold,1,6\ntotal,1,9", "ticks must be numbers from 0 up that rise"},
        {"", "A,B\n1,1\n#####,2", "output:3: A is #####"},
        {"", "t,A,A\n0,1,1\n1,1,2", "output:3: two columns called A differ; in the spec, write A#1 or A#2"},
        {"command.stats = ['a', 'A']", "A\n1", "has no column a"},
    };
    check_readings(readings, COUNT_OF(readings));
}

static void numbers_are_read_as_each_language_writes_them(void)
{
    static const struct reading readings[] = {
        {"", "A B\n1.5D+01 *****\n2.5-100 1\n-.5d0 1\n", "0:15 1:2.5e-100 2:-0.5"},
        {"", "A\ntrue\nFALSE\nNone\n-Infinity\n", "0:1 1:0 2:NaN 3:-inf"},
        {"", "t,A,A\n0,1,1", "0:1"},
        {"", "a,A\n1,2", "0:2"},
        {"command.stats = ['A#2']", "t,A,A\n0,1,2", "0:2"},
    };
    check_readings(readings, COUNT_OF(readings));
}

SUITE(output, TEST(rows_keep_the_times_that_they_were_printed_with),
      TEST(a_time_that_is_in_doubt_names_the_key_that_settles_it), TEST(the_table_is_found_among_other_text),
      TEST(no_row_is_dropped_or_invented), TEST(numbers_are_read_as_each_language_writes_them));
