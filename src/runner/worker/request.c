/* Writing the line that asks a worker for a run. */
#include "runner/worker/worker.h"

#include "base/number.h"
#include "measure/condition.h"
#include "plan/value.h"

#include <inttypes.h>

/* A real always has a point or an exponent, and an integer never, so that each gets its own type in any language. */
static void write_value(const struct drove_param *param, double value, struct text *line)
{
    size_t start = line->length;
    if (param->type == DROVE_PARAM_INTEGER)
        text_printf(line, "%.0f", value);
    else
        value_write_literal(param, value, line);
    if (param->type == DROVE_PARAM_REAL && !strpbrk(line->chars + start, ".e"))
        text_puts(line, ".0");
}

static void write_stop(const struct measure *measure, struct text *line)
{
    const struct stop_rule *stop = &measure->stop;
    uint64_t wait = stop->from > measure->warmup ? stop->from - measure->warmup : 0;
    text_puts(line, ", \"stop\": {\"stat\": ");
    text_quote(line, measure->stats[stop->stat].name);
    text_printf(line, ", \"comparison\": \"%s\", \"value\": %s, \"from\": %" PRIu64 ", \"every\": %u}",
                condition_sign(stop->condition), number_text(stop->condition.threshold).text,
                measure->warmup + round_up(wait, measure->stats_every), measure->stats_every);
}

void worker_write_request(const struct command *command, const struct command_run *run, const char *folder,
                          bool is_trial, struct text *line)
{
    const struct drove_schema *schema = &command->study->model->schema;
    const struct measure *measure = &command->study->measure;
    text_clear(line);
    text_puts(line, "{\"folder\": ");
    text_quote(line, folder);
    text_printf(line, ", \"config\": %" PRIu64 ", \"replicate\": %" PRIu64 ", \"seed\": %" PRIu64 ", \"steps\": %u",
                run->config, run->replicate, run->seed, measure->last_tick);
    text_puts(line, ", \"params\": {");
    for (int at = 0; at < schema->param_count; at++) {
        text_puts(line, at ? ", " : "");
        text_quote(line, schema->params[at].id);
        text_puts(line, ": ");
        write_value(&schema->params[at], run->values[at], line);
    }
    text_puts(line, "}");
    if (command->time) {
        text_puts(line, ", \"time\": ");
        text_quote(line, command->time);
    }
    if (measure->stop.set && !command->time && command->tick_length == 0 && !command->counts_rows)
        write_stop(measure, line);
    text_puts(line, is_trial ? ", \"trial\": true}\n" : "}\n");
}
