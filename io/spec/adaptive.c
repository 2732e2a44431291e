/* The [adaptive] table, read and written. */
#include "io/spec/spec.h"

#include "base/number.h"

#include <float.h>
#include <inttypes.h>

enum { DEFAULT_MIN_REPLICATES = 10 };

int spec_read_adaptive(const struct node *root, struct study *study, struct error *err)
{
    static const char *const keys[] = {"column", "half_width", "relative_half_width", "min_replicates",
                                       "rarest_chance"};
    const struct node *table = node_child(root, "adaptive");
    struct precision *precision = &study->precision;
    if (!table)
        return 0;
    if (node_child(root, "search"))
        return error_at(err, table->place,
                        "a search gives each candidate all its replicates, so it cannot have [adaptive]");
    precision->min_replicates = DEFAULT_MIN_REPLICATES;
    precision->rarest_chance = DEFAULT_RAREST_CHANCE;
    int rc = node_expect_keys(table, NAMES_OF(keys), err);
    if (rc)
        return rc;
    struct node *plain = node_copy(&study->arena, NULL, table), *column = node_child(plain, "column");
    if (column && (precision->is_of_difference = column->text[precision_reducer_length(column->text)] != 0))
        column->text = arena_printf(&study->arena, "%.*s", (int)precision_reducer_length(column->text), column->text);
    if ((rc = spec_read_column(plain, study, &precision->reducer, err)))
        return rc;
    precision->column = arena_printf(&study->arena, "%s%s", precision->reducer->name,
                                     precision->is_of_difference ? DIFFERENCE_ENDING : "");
    if ((rc = node_real(node_child(table, "half_width"), 0, DBL_MAX, &precision->half_width, err)))
        return rc;
    if ((rc = node_real(node_child(table, "relative_half_width"), 0, 1, &precision->relative_half_width, err)))
        return rc;
    if ((rc = node_count(node_child(table, "min_replicates"), 2, MAX_REPLICATES, &precision->min_replicates, err)))
        return rc;
    if ((rc = node_real(node_child(table, "rarest_chance"), 1e-8, 1, &precision->rarest_chance, err)))
        return rc;
    if (precision->half_width == 0 && precision->relative_half_width == 0)
        return error_at(
            err, table->place,
            "[adaptive] needs a half_width above 0, or a relative_half_width such as 0.05 for 5%% of the mean");
    if (study->plan.replicates < precision->min_replicates)
        return error_at(
            err, table->place,
            "replicates under [run] is the most that a config gets, so it must be at least min_replicates, %" PRIu64
            ", and not %" PRIu64,
            precision->min_replicates, study->plan.replicates);
    return 0;
}

void spec_write_adaptive(const struct precision *precision, struct text *out)
{
    if (!precision->reducer)
        return;
    text_puts(out, "\n[adaptive]\ncolumn = ");
    text_quote(out, precision->column);
    text_printf(out, "\nhalf_width = %s\nrelative_half_width = %s\nmin_replicates = %" PRIu64 "\n",
                number_text(precision->half_width).text, number_text(precision->relative_half_width).text,
                precision->min_replicates);
    if (precision->rarest_chance != DEFAULT_RAREST_CHANCE)
        text_printf(out, "rarest_chance = %s\n", number_text(precision->rarest_chance).text);
}
