#include "tests/unit/unit.h"

#include "io/spec/diff.h"

#include <stdio.h>

#define MODEL "model = \"sir\"\n"
#define RUN(replicates) "[run]\nsteps = 5\nreplicates = " #replicates "\n"
#define BLOCK(values) "[[block]]\nfactors = [{ param = \"rate\", values = [" values "] }]\n"
#define INPUT(keys, hash) "[inputs]\nmap = " keys " # 2 by 2 cells with the hash " hash "\n"
#define OBSERVED(keys, rows) "[observed]\n" keys "table_text = \"\"\"\ntick,n\n" rows "\n\"\"\"\n"
#define PARAM(keys) "[command.params]\nx = { " keys " }\n"

struct expectation {
    const char *kept, *given, *change;
};

static void expect(enum spec_relation relation, const struct expectation *cases, int count)
{
    for (const struct expectation *at = cases; at < cases + count; at++) {
        struct spec_diff diff = spec_diff_of(at->kept, at->given, "this one");
        bool is_right = diff.relation == relation && strstr(diff.change, at->change ? at->change : "");
        if (!is_right)
            printf("\n%s\nagainst\n%s\ngives %d: %s\n", at->kept, at->given, diff.relation, diff.change);
        CU_ASSERT(is_right);
    }
}

static void only_values_count(void)
{
    static const struct expectation cases[] = {
        {MODEL RUN(2), "run = { replicates = 2, steps = 5 } # a remark\nmodel = 'sir'", NULL},
        {BLOCK("0.5, 1, 1000"), "[[block]]\n[[block.factors]]\nvalues = [5e-1, 1.0, 1_000]\nparam = 'rate'", NULL},
        {"model = \"a.c\" # with the hash 1", "model = \"b.c\" # with the hash 2", NULL},
        {INPUT("\"input.map\"", "ab"), "\n\n" INPUT("{ file = \"input.map\", nodata = 0 }", "ab"), NULL},
        {OBSERVED("", "0,1.5\n1,NaN"), OBSERVED("missing = []\n", "0,15e-1\n1.0,nan"), NULL},
        {PARAM("type = 'real', default = 1, max = 2"), PARAM("type = 'real', default = 3, max = 4"), NULL},
    };
    expect(SPEC_SAME, cases, COUNT_OF(cases));
}

static void a_study_grows_only_by_runs_that_change_no_earlier_one(void)
{
    static const struct expectation cases[] = {
        {RUN(9), RUN(10), "under [run], where it has 'replicates = 9', this one has 'replicates = 10'"},
        {"[set]\n" BLOCK("1"), "[set]\nrate = 3\n" BLOCK("1") "[[block]]", "where it has nothing"},
        {BLOCK("1"), BLOCK("1") BLOCK("2"), "this one has more blocks"},
        {"[search]\nmax_evaluations = 5", "[search]\nmax_evaluations = 6", "max_evaluations"},
    };
    expect(SPEC_GROWN, cases, COUNT_OF(cases));
}

static void any_other_change_is_named(void)
{
    static const struct expectation cases[] = {
        {MODEL, "model = \"sir.c\"", "where it has 'model = \"sir\"', this one has 'model = \"sir.c\"'"},
        {RUN(10), RUN(9), "'replicates = 9'"},
        {RUN(2) "[search]", RUN(3) "[search]", "'replicates = 3'"},
        {RUN(2) "[seeds]\nroot = 1", RUN(3) "[seeds]\nroot = 2", "under [seeds]"},
        {"[set]\nb = 1\na = 1", "[set]\nb = 2\na = 2", "'b = 1'"},
        {"[set]\nkind = \"1.0\"", "[set]\nkind = \"1.00\"", "under [set]"},
        {BLOCK("1, 2"), BLOCK("2, 1"), "under [[block]]"},
        {BLOCK("1") BLOCK("2"), BLOCK("1"), "this one has fewer blocks"},
        {MODEL, MODEL "[[action]]\nid = 'a'", "this one has more actions"},
        {MODEL, MODEL "[adaptive]\nhalf_width = 1",
         "where it has nothing, this one has 'adaptive = { half_width = 1 }'"},
        {INPUT("\"input.map\"", "ab"), INPUT("\"input.map\"", "ac"), "the input map differs"},
        {OBSERVED("", "0,1"), OBSERVED("", "0,1\n1,2"), "this one adds the row '1,2'"},
        {OBSERVED("", "0,1"), OBSERVED("", "0,NaN"), "where it has the row '0,1', this one has '0,NaN'"},
        {PARAM("type = 'real'"), PARAM("type = 'int'"), "under [command.params]"},
        {PARAM("type = 'choice', choices = ['a']"), PARAM("type = 'choice', choices = ['b']"), "choices = [\"b\"]"},
        {"[run", MODEL, "its spec:1: this is not valid TOML"},
    };
    expect(SPEC_OTHER, cases, COUNT_OF(cases));
}

SUITE(spec_diff, TEST(only_values_count), TEST(a_study_grows_only_by_runs_that_change_no_earlier_one),
      TEST(any_other_change_is_named));
