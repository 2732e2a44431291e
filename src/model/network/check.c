#include "model/network/check.h"

#include "base/names.h"
#include "common/network_params.h"
#include "model/examples.h"
#include "model/network/network.h"

#include <string.h>

static bool may_be(const struct column *column, int value)
{
    return column->low <= value && value <= column->high;
}

static int check_sequence(const struct plan *plan, struct network_columns columns, const struct input *sequence,
                          struct error *err)
{
    const struct input_table *table = &sequence->table;
    double fewest = 0, most = 0, total = 0;
    for (int at = 0; at < columns.counts; at++)
        fewest += plan->columns[at].low, most += plan->columns[at].high;
    if (fewest != table->height || most != table->height)
        return error_at(err, sequence->place, "%s has %u degrees, but a run starts with %.0f nodes", sequence->path,
                        table->height, fewest != table->height ? fewest : most);
    for (uint32_t node = 0; node < table->height; node++) {
        total += table->numbers[node];
        if (table->numbers[node] < 0 || table->numbers[node] >= table->height)
            return error_at(err, sequence->place, "%s gives node %u a degree of %.0f, which must be from 0 to %u",
                            sequence->path, node, table->numbers[node], table->height - 1);
    }
    if ((uint64_t)total % 2)
        return error_at(err, sequence->place,
                        "the degrees in %s add up to %.0f, which is odd, but every edge has two ends; change one by 1",
                        sequence->path, total);
    if (!configuration_exists(table))
        return error_at(
            err, sequence->place,
            "no network has the degrees in %s, since its largest hubs would need repeated edges; lower them",
            sequence->path);
    const struct column *degree = &plan->columns[columns.degree];
    if (plan->columns[columns.generator].low == GENERATOR_CONFIGURATION &&
        (column_varies(degree) || degree->low != degree->param.preset))
        return error_at(err, sequence->place, "%s gives the degrees, so %s would have no effect; leave out one of them",
                        sequence->path, degree->param.id);
    return 0;
}

struct probe {
    struct network_columns columns;
    const struct input *sequence;
    struct note *flaw;
};

static bool has_flaw(const void *context, const double *values)
{
    const struct probe *probe = context;
    struct generation asked = {.generator = (enum generator)values[probe->columns.generator],
                               .degree = values[probe->columns.degree],
                               .shape = values + probe->columns.shape,
                               .sequence = probe->sequence};
    for (int at = 0; at < probe->columns.counts; at++)
        asked.nodes += (uint32_t)values[at];
    return network_find_flaw(&asked, probe->flaw);
}

int network_check_generator(const struct plan *plan, struct network_columns columns, const struct input *sequence,
                            struct error *err)
{
    const struct column *generator = &plan->columns[columns.generator];
    int rc =
        sequence->path && generator->high == GENERATOR_CONFIGURATION ? check_sequence(plan, columns, sequence, err) : 0;
    struct note flaw;
    double values[MAX_COLUMNS];
    if (rc == 0 && generator->high > GENERATOR_GEOMETRIC &&
        examples_find(plan, has_flaw, &(struct probe){columns, sequence, &flaw}, values))
        return error_at(err, NOWHERE, "%s", flaw.text);
    return rc;
}

static const struct use {
    enum generator generator;
    int law; /* of the degrees, or -1 for any */
    const char *words;
} uses[SHAPE_VALUES] = {
    [SHAPE_REWIRING] = {GENERATOR_SMALL_WORLD, -1, "a SmallWorld network"},
    [SHAPE_BLOCKS] = {GENERATOR_BLOCKS, -1, "a StochasticBlock network"},
    [SHAPE_MIXING] = {GENERATOR_BLOCKS, -1, "a StochasticBlock network"},
    [SHAPE_DEGREES] = {GENERATOR_CONFIGURATION, -1, "a Configuration network whose degrees are drawn"},
    [SHAPE_EXPONENT] = {GENERATOR_CONFIGURATION, DEGREES_POWER_LAW,
                        "a Configuration network whose drove_degrees are PowerLaw"},
    [SHAPE_DISPERSION] = {GENERATOR_CONFIGURATION, DEGREES_NEGATIVE_BINOMIAL,
                          "a Configuration network whose drove_degrees are NegativeBinomial"},
};

/* Degrees go to the nodes row by row, so two files that both name their nodes must agree. */
static int check_ids(const struct input *nodes, const struct input *sequence, struct error *err)
{
    const struct input_table *first = &nodes->table, *second = &sequence->table;
    for (uint32_t row = 0; first->ids && second->ids && row < first->height && row < second->height; row++)
        if (strcmp(first->ids[row], second->ids[row]) != 0)
            return error_at(err, sequence->place,
                            "%.200s has the node %.80s where %.200s has %.80s; list the same nodes in the same order",
                            sequence->path, second->ids[row], nodes->path, first->ids[row]);
    return 0;
}

/* Returns a bit for each generator that some config may have. */
static unsigned settle_choices(struct column *first, const struct column *end)
{
    unsigned generators = 0;
    for (struct column *column = first; column < end; column++) {
        if (!column->param.labels || strcmp(column->param.labels, DROVE_GENERATORS) != 0)
            continue;
        generators |= (2U << (int)column->high) - (1U << (int)column->low);
        if (column->high <= GENERATOR_GEOMETRIC)
            column->param.labels = DROVE_PLAIN_GENERATORS;
    }
    return generators;
}

int network_settle_plan(const struct drove_schema *schema, const struct input *inputs, struct plan *plan,
                        struct text *warnings, struct error *err)
{
    int first = network_shape_at(schema);
    if (first < 0)
        return 0;
    const struct input *sequence = network_sequence_of(schema, inputs);
    struct column *shape = &plan->columns[first];
    unsigned generators = settle_choices(plan->columns, shape);
    if (sequence->path && !(generators >> GENERATOR_CONFIGURATION))
        return error_at(err, sequence->place, "%s is for a Configuration network; set network = \"Configuration\"",
                        sequence->path);
    generators &= sequence->path ? ~(1U << GENERATOR_CONFIGURATION) : ~0U;
    for (int at = 0; at < SHAPE_VALUES; at++) {
        if (generators >> uses[at].generator & 1U && (uses[at].law < 0 || may_be(&shape[SHAPE_DEGREES], uses[at].law)))
            continue;
        if (column_varies(&shape[at]))
            return error_at(err, NOWHERE,
                            "%s shapes only %s, which no config has; set network, or leave out the factor",
                            shape[at].param.id, uses[at].words);
        if (shape[at].low != shape[at].param.preset)
            text_printf(warnings, "%s shapes only %s, which no config has\n", shape[at].param.id, uses[at].words);
        shape[at].is_left_out = shape[at].low == shape[at].param.preset && shape[at].low == shape[at].fixed;
    }
    return check_ids(&inputs[0], sequence, err);
}
