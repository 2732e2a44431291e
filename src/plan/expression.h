/* Arithmetic on a config's values, for constraints and derived parameters. It uses only the engine's own maths, so
 * every machine gets the same bits. docs/reference/constraints.md gives the grammar. */
#ifndef PLAN_EXPRESSION_H
#define PLAN_EXPRESSION_H

#include "base/alloc.h"
#include "base/error.h"

#include <stdbool.h>

enum { MAX_EXPRESSION_BYTES = 2000, MAX_EXPRESSION_DEPTH = 64 };

enum operation {
    OPERATION_NUMBER,
    OPERATION_COLUMN,
    /* Of one value. */
    OPERATION_NEGATE,
    OPERATION_NOT,
    OPERATION_ABS,
    OPERATION_SQRT,
    OPERATION_EXP,
    OPERATION_LOG,
    OPERATION_LOG10,
    OPERATION_SIN,
    OPERATION_COS,
    OPERATION_FLOOR,
    OPERATION_CEIL,
    OPERATION_ROUND,
    /* Of two. */
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_REMAINDER,
    OPERATION_POWER,
    OPERATION_MIN,
    OPERATION_MAX,
    /* Those that give true or false, which are 1 and 0. */
    OPERATION_LESS,
    OPERATION_AT_MOST,
    OPERATION_GREATER,
    OPERATION_AT_LEAST,
    OPERATION_EQUAL,
    OPERATION_UNEQUAL,
    OPERATION_AND,
    OPERATION_OR,
    /* Of three. */
    OPERATION_IF
};

struct expression {
    enum operation operation;
    const struct expression *operands[3];
    double number;
    int column;
};

/* How the parser learns what names mean. */
struct expression_names {
    int (*find_column)(void *context, const char *name, struct place place, int *column, struct error *err);
    int (*find_label)(void *context, int column, const char *label, struct place place, double *value,
                      struct error *err);
    void *context;
};

/* `spelled` gets the text with its blanks in one fixed form. All is kept in the arena. */
int expression_parse(const char *text, struct place place, struct expression_names names, struct arena *arena,
                     const struct expression **out, const char **spelled, struct error *err);

double expression_value(const struct expression *expression, const double *columns);
bool expression_uses(const struct expression *expression, int column);

/* The nearest whole number if it differs from that only by rounding, as 0.1 * 30 does, and else the value itself. */
double expression_snap(double value);

#endif
