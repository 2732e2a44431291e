#include "io/results/adaptive.h"

#include "base/number.h"
#include "io/results/differences.h"

#define COLUMN "adaptive/column"
#define HALF_WIDTH "adaptive/half_width"
#define RELATIVE_HALF_WIDTH "adaptive/relative_half_width"
#define MIN_REPLICATES "adaptive/min_replicates"
#define RAREST_CHANCE "adaptive/rarest_chance"

static void add_real(struct layout *layout, const char *path, const char *about, const double *value)
{
    layout_add(
        layout,
        (struct field){.path = path, .about = about, .type = CELL_REAL, .content = CONTENT_VALUES, .values = value});
}

void adaptive_lay_out(struct layout *layout)
{
    const struct precision *precision = &layout->study->precision;
    if (!precision->reducer)
        return;
    layout_add_string(layout, COLUMN, "The reducer whose 95% interval ends a config's replicates", precision->column);
    add_real(layout, HALF_WIDTH, "Half of the widest interval that will do, or 0", &precision->half_width);
    add_real(layout, RELATIVE_HALF_WIDTH, "The same as a share of the mean, or 0", &precision->relative_half_width);
    layout_add_number(layout, MIN_REPLICATES, "The fewest values that an interval may rest on",
                      precision->min_replicates);
    if (precision->rarest_chance != DEFAULT_RAREST_CHANCE)
        add_real(layout, RAREST_CHANCE, "Of an outcome that a config must have had time to show",
                 &precision->rarest_chance);
    layout_add(layout, (struct field){.path = ADAPTIVE_SETTLED,
                                      .about = "1 once every run that is not needed is marked so",
                                      .type = CELL_U8});
}

bool adaptive_is_settled(const struct results *results)
{
    struct array *settled = results_find(results, ADAPTIVE_SETTLED);
    return !settled || array_at(settled, 0).integer == 1;
}

static int read_real(struct results *results, const char *path, double *value, struct error *err)
{
    struct array *array;
    int rc = results_require(results, path, &array, err);
    return rc ? rc : array_read(array, 0, 1, CELL_REAL, value, err);
}

static void count_configs(struct results *results, struct array *const arrays[SUMMARY_PARTS],
                          struct adaptive_account *account)
{
    account->fewest = account->first_unmet = UINT64_MAX;
    for (uint64_t config = 0; config < results->configs; config++) {
        double parts[SUMMARY_PARTS];
        uint64_t used = 0;
        for (int part = 0; part < SUMMARY_PARTS; part++)
            parts[part] = array_real_at(arrays[part], config);
        parts[SUMMARY_SD] -= account->precision.is_of_difference ? parts[SUMMARY_LOW] : 0;
        while (used < results->replicates &&
               array_at(results->status, config * results->replicates + used).bits != STATUS_NOT_NEEDED)
            used++;
        account->fewest = smaller(account->fewest, used);
        account->most = larger(account->most, used);
        if (used < results->replicates || precision_is_met(&account->precision, parts))
            account->configs_met++;
        else
            account->first_unmet = smaller(account->first_unmet, config);
    }
}

int adaptive_read_account(struct results *results, struct adaptive_account *account, struct error *err)
{
    struct array *arrays[SUMMARY_PARTS];
    struct precision *precision = &account->precision;
    *account = (struct adaptive_account){0};
    if (!results_find(results, COLUMN))
        return 0;
    int rc = results_keep_string(results, COLUMN, &account->column, err);
    if (rc)
        return rc;
    if ((rc = read_real(results, HALF_WIDTH, &precision->half_width, err)))
        return rc;
    if ((rc = read_real(results, RELATIVE_HALF_WIDTH, &precision->relative_half_width, err)))
        return rc;
    if ((rc = results_read_counter(results, MIN_REPLICATES, &precision->min_replicates, err)))
        return rc;
    precision->rarest_chance = DEFAULT_RAREST_CHANCE;
    if (results_find(results, RAREST_CHANCE))
        rc = read_real(results, RAREST_CHANCE, &precision->rarest_chance, err);
    /* Only whether the spread is 0 matters, and the width of the interval tells that. */
    static const char *const of_difference[SUMMARY_PARTS] = {"difference", "ci95_high", "count", "ci95_low",
                                                             "ci95_high"};
    int length = (int)precision_reducer_length(account->column);
    precision->is_of_difference = account->column[length] != 0;
    for (int part = 0; part < SUMMARY_PARTS && rc == 0; part++)
        rc = results_require(results,
                             arena_printf(&results->arena, "%s%.*s:%s",
                                          precision->is_of_difference ? COMPARE_GROUP : SUMMARY_GROUP, length,
                                          account->column,
                                          (precision->is_of_difference ? of_difference : summary_part_names)[part]),
                             &arrays[part], err);
    if (rc == 0)
        count_configs(results, arrays, account);
    return rc;
}
