/* Which edits of a model's file change its rule. */
#include "tests/unit/unit.h"

#include "model/rule.h"

#include <stdio.h>

static const char model[] = "#define ABOUT \"A model\"\n"
                            "#define PARAMS REAL(rate, (1), 0, 2, \"Per tick\") CHOICE(way, 0, \"a|b\", \"Which\")\n"
                            "#define STATS STAT(n, \"N\", \"How many\")\n"
                            "#define TWICE(x) (2 * x)\n"
                            "int f(int a, int b) { return strlen(\"/* a */\") + a++ + b + 1e+3 + g(a, \"key\"); }\n";

static void only_an_edit_that_can_change_a_result_counts(void)
{
    static const struct {
        const char *old, *new;
        int line;
    } edits[] = {
        {"A model", "Another\" \" one", 0},
        {"Per tick", "Per \\\"day\\\", or (so)", 0},
        {" CHOICE", " /* and\n*/ \\\n    CHOICE", 0},
        {"Which", "", 0},
        {"How many", "The count", 0},
        {"int f", "// don't\n\n\tint\nf", 0},
        {"a++ + b", "a+++b", 0},
        {"a++ + b", "a + ++b", 5},
        {"(1)", "(2)", 2},
        {"a|b", "b|a", 2},
        {"\"N\"", "\"M\"", 3},
        {"TWICE(x)", "TWICE (x)", 4},
        {"x)\nint", "x) int", 4},
        {"/* a */", "/* ab */", 5},
        {"key", "other", 5},
        {"int f", "// \\\nint f", 6},
        {"; }\n", "; }\nint more;", 6},
        {"#define TWICE", "#define SENSED_IF other->n\n#define TWICE", 4},
    };
    for (int at = 0; at < COUNT_OF(edits); at++) {
        struct text edited = {0};
        const char *place = strstr(model, edits[at].old);
        text_printf(&edited, "%.*s%s%s", (int)(place - model), model, edits[at].new, place + strlen(edits[at].old));
        int line = rule_first_change(model, edited.chars);
        if (line != edits[at].line)
            printf("\n'%s' gave line %d\n", edits[at].new, line);
        CU_ASSERT_EQUAL(line, edits[at].line);
        CU_ASSERT_EQUAL(rule_first_change(edited.chars, model) > 0, line > 0);
        text_free(&edited);
    }
    CU_ASSERT(rule_first_change("int a = __LINE__;", "\nint a = __LINE__;") > 0);
    CU_ASSERT(rule_first_change(model, "") > 0);
}

SUITE(rule, TEST(only_an_edit_that_can_change_a_result_counts));
