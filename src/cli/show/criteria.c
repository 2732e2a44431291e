/* A search's Pareto front and its requirements, in `drove show`. */
#include "cli/show/search.h"

#include "base/terminal.h"
#include "cli/table.h"

#include <math.h>
#include <stdio.h>

enum { FRONT_ROWS = 10 };

static double value_of(const struct kept_criteria *criteria, uint64_t config, int at)
{
    return array_real_at(criteria->values, config * (uint64_t)criteria->count + (uint64_t)at);
}

void show_front_as_text(const struct view *view)
{
    const struct answer *answer = &view->overview.answer;
    const struct kept_front *front = &answer->front;
    const struct kept_criteria *both[] = {&front->objectives, &answer->requirements.all};
    struct table table = {0};
    if (front->length == 0) {
        printf("No config %shas a finite value of every objective, so there is no Pareto front.\n",
               both[1]->count ? "both meets the requirements and " : "");
        return;
    }
    terminal_printf(stdout, "The Pareto front has %s config%s that no other beats on",
                    number_as_count(front->length).text, text_plural(front->length));
    for (int at = 0; at < both[0]->count; at++) {
        const char *joint = at + 1 < both[0]->count ? "," : " and";
        terminal_printf(stdout, "%s %s %s", at ? joint : "",
                        array_at(front->maximizes, (uint64_t)at).bits ? "high" : "low", both[0]->names[at]);
    }
    puts(both[1]->count ? " at once, of those that meet the requirements." : " at once.");
    show_add_factor_headings(&table, answer);
    for (int which = 0; which < COUNT_OF(both); which++)
        for (int at = 0; at < both[which]->count; at++)
            table_cell(&table, both[which]->names[at]);
    table_end_row(&table);
    uint64_t rows = smaller(front->length, view->rows_are_given ? view->rows : FRONT_ROWS);
    for (uint64_t row = 0; row < rows; row++) {
        uint64_t config = array_at(front->configs, row * (front->length - 1) / larger(rows - 1, 1)).bits;
        show_add_factor_cells(&table, answer, config);
        for (int which = 0; which < COUNT_OF(both); which++)
            for (int at = 0; at < both[which]->count; at++)
                table_cell(&table, show_rounded(value_of(both[which], config, at)).text);
        table_end_row(&table);
    }
    table_print(&table);
    if (rows < front->length)
        puts("  Those are spread along it. `drove export --table front` lists them all.");
    puts("  The front has not been validated on fresh seeds. With a random model, luck helped to put these configs on\n"
         "  it, so their values are likely too good.");
}

static const char *verdict_on(const struct kept_requirements *kept, uint64_t at)
{
    return array_at(kept->is_met, at).bits ? "is met" : "is NOT met";
}

void show_requirements_as_text(const struct answer *answer)
{
    const struct kept_requirements *kept = &answer->requirements;
    bool meets_all = true;
    for (uint64_t at = 0; at < (uint64_t)kept->all.count; at++) {
        double low = array_real_at(kept->low, at), high = array_real_at(kept->high, at);
        meets_all &= array_at(kept->is_met, at).bits != 0;
        terminal_printf(stdout, "  %s %s%s, at %s", kept->all.names[at], verdict_on(kept, at),
                        answer->is_validated ? " in those runs" : "",
                        show_rounded(array_real_at(kept->value, at)).text);
        if (low < high)
            terminal_printf(stdout, ", with a 95%% interval of %s to %s", show_rounded(low).text,
                            show_rounded(high).text);
        puts(".");
    }
    if (!meets_all && answer->is_validated)
        puts("  So it met the requirements only by luck. Search again with more replicates, or with a stricter bound.");
}

void show_unmet_requirements_as_text(const struct answer *answer)
{
    struct table table = {0};
    printf("No config meets the requirements, so there is no %s. This one comes nearest:\n",
           answer->front.configs ? "Pareto front" : "best");
    show_add_factor_headings(&table, answer);
    table_end_row(&table);
    show_add_factor_cells(&table, answer, (uint64_t)answer->requirements.nearest);
    table_end_row(&table);
    table_print(&table);
    show_requirements_as_text(answer);
}

static void add_front(struct json *json, const struct answer *answer)
{
    const struct kept_front *front = &answer->front;
    json_open(json, "goals", '{');
    for (int at = 0; at < front->objectives.count && answer->told; at++)
        json_string(json, front->objectives.names[at], goal_names[array_at(front->maximizes, (uint64_t)at).bits != 0]);
    json_close(json, '}');
    json_open(json, "front", '[');
    for (uint64_t place = 0; place < front->length; place++) {
        uint64_t config = array_at(front->configs, place).bits;
        json_open(json, NULL, '{');
        json_number(json, "config", (double)config);
        json_open(json, "objectives", '{');
        for (int at = 0; at < front->objectives.count; at++)
            json_number(json, front->objectives.names[at], value_of(&front->objectives, config, at));
        json_close(json, '}');
        show_add_factor_values(json, answer, config);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void show_criteria_as_json(struct json *json, const struct answer *answer)
{
    const struct kept_requirements *kept = &answer->requirements;
    if (answer->front.configs)
        add_front(json, answer);
    if (!kept->miss)
        return;
    json_number(json, "nearest", kept->nearest < 0 ? NAN : (double)kept->nearest);
    json_open(json, "requirements", '[');
    for (uint64_t at = 0; at < (uint64_t)kept->all.count; at++) {
        json_open(json, NULL, '{');
        json_string(json, "condition", kept->all.names[at]);
        if (answer->ranked || kept->nearest >= 0) {
            json_bool(json, "met", array_at(kept->is_met, at).bits != 0);
            json_number(json, "value", array_real_at(kept->value, at));
            json_number(json, "ci95_low", array_real_at(kept->low, at));
            json_number(json, "ci95_high", array_real_at(kept->high, at));
        }
        json_close(json, '}');
    }
    json_close(json, ']');
}
