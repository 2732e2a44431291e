#include "plan/expression.h"

#include "drove/maths.h"

#include <math.h>

/* A person who writes a + b <= 0.3 means it to hold for 0.1 and 0.2. */
#define ROUNDING 1e-12

static bool are_equal(double a, double b)
{
    return a == b || (isfinite(a - b) && fabs(a - b) <= ROUNDING * fmax(fabs(a), fabs(b)));
}

double expression_snap(double value)
{
    return are_equal(value, round(value)) ? round(value) : value;
}

static bool is_true(double value)
{
    return value != 0 && !isnan(value);
}

/* By multiplying where that is exact, as it is for 10^3 and (-2)^2. */
static double raise(double base, double exponent)
{
    if (exponent != trunc(exponent) || fabs(exponent) > 64)
        return base < 0 ? NAN : power(base, exponent);
    double product = 1;
    for (int at = 0; at < (int)fabs(exponent); at++)
        product *= base;
    return exponent < 0 ? 1 / product : product;
}

/* So that 0.3 - 0.1 - 0.2 is 0. */
static double sum(double a, double b)
{
    return isfinite(a) && are_equal(a, -b) ? 0 : a + b;
}

static double of_one(enum operation operation, double a)
{
    switch (operation) {
    case OPERATION_NEGATE:
        return -a;
    case OPERATION_NOT:
        return a == 0;
    case OPERATION_ABS:
        return fabs(a);
    case OPERATION_SQRT:
        return sqrt(a);
    case OPERATION_EXP:
        return natural_exp(a);
    case OPERATION_LOG:
        return natural_log(a);
    case OPERATION_LOG10:
        return expression_snap(natural_log(a) / M_LN10);
    case OPERATION_SIN:
        return sine(a);
    case OPERATION_COS:
        return cosine(a);
    case OPERATION_FLOOR:
        return floor(expression_snap(a));
    case OPERATION_CEIL:
        return ceil(expression_snap(a));
    default:
        return round(a);
    }
}

static double of_two(enum operation operation, double a, double b)
{
    switch (operation) {
    case OPERATION_ADD:
        return sum(a, b);
    case OPERATION_SUBTRACT:
        return sum(a, -b);
    case OPERATION_MULTIPLY:
        return a * b;
    case OPERATION_DIVIDE:
        return a / b;
    case OPERATION_REMAINDER:
        return sum(a, -b * floor(expression_snap(a / b)));
    case OPERATION_POWER:
        return raise(a, b);
    case OPERATION_MIN:
        return a < b || isnan(a) ? a : b;
    case OPERATION_MAX:
        return a > b || isnan(a) ? a : b;
    case OPERATION_LESS:
        return a < b && !are_equal(a, b);
    case OPERATION_AT_MOST:
        return a < b || are_equal(a, b);
    case OPERATION_GREATER:
        return a > b && !are_equal(a, b);
    case OPERATION_AT_LEAST:
        return a > b || are_equal(a, b);
    case OPERATION_EQUAL:
        return are_equal(a, b);
    case OPERATION_UNEQUAL:
        return (a < b || a > b) && !are_equal(a, b);
    case OPERATION_AND:
        return is_true(a) && is_true(b);
    default:
        return is_true(a) || is_true(b);
    }
}

double expression_value(const struct expression *expression, const double *columns)
{
    enum operation operation = expression->operation;
    if (operation <= OPERATION_COLUMN)
        return operation == OPERATION_NUMBER ? expression->number : columns[expression->column];
    double first = expression_value(expression->operands[0], columns);
    if (operation == OPERATION_IF)
        return expression_value(expression->operands[is_true(first) ? 1 : 2], columns);
    return operation < OPERATION_ADD ? of_one(operation, first)
                                     : of_two(operation, first, expression_value(expression->operands[1], columns));
}

bool expression_uses(const struct expression *expression, int column)
{
    bool uses = expression->operation == OPERATION_COLUMN && expression->column == column;
    for (int at = 0; at < 3 && expression->operands[at] && !uses; at++)
        uses = expression_uses(expression->operands[at], column);
    return uses;
}
