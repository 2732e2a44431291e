/* What the names in braces in a command's words stand for. */
#include "runner/command/command.h"

#include "base/number.h"
#include "plan/value.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { SEED, SEED_32, CONFIG, REPLICATE, STEPS, SPEC_DIR, FIXED_PLACEHOLDERS };
static const char *const fixed_placeholders[FIXED_PLACEHOLDERS] = {"seed",      "seed32", "config",
                                                                   "replicate", "steps",  "spec_dir"};

static bool is_name(const char *name, size_t length)
{
    for (size_t at = 0; at < length; at++)
        if ((unsigned char)name[at] < ' ' || strchr(NOT_IN_PARAMS, name[at]))
            return false;
    return length >= 1 && length <= MAX_NAME && *name != ' ' && name[length - 1] != ' ';
}

bool command_can_name_param(const char *name)
{
    return is_name(name, strlen(name)) && names_find(NAMES_OF(fixed_placeholders), name) < 0;
}

/* Python's argparse takes -1e-05 for an option, and -0.00001 for a number. The digits stay the same. */
static void add_real(double value, struct text *out)
{
    struct digits digits = number_text(value);
    char *mark = strchr(digits.text, 'e'), *point = strchr(digits.text, '.');
    if (value >= 0 || !mark) {
        text_puts(out, digits.text);
        return;
    }
    long power = strtol(mark + 1, NULL, 10);
    *mark = 0;
    if (point)
        memmove(point, point + 1, strlen(point));
    const char *figures = digits.text + 1;
    text_puts(out, power < 0 ? "-0." : "-");
    for (long zeros = -power - 1; zeros > 0; zeros--)
        text_puts(out, "0");
    text_puts(out, figures);
    for (long zeros = power + 1 - (long)strlen(figures); zeros > 0; zeros--)
        text_puts(out, "0");
}

static void add_value(const struct study *study, int index, const struct command_run *run, struct text *out)
{
    const struct drove_schema *schema = &study->model->schema;
    const uint64_t numbers[] = {[SEED] = run->seed,
                                [SEED_32] = 1 + run->seed % INT32_MAX,
                                [CONFIG] = run->config,
                                [REPLICATE] = run->replicate,
                                [STEPS] = study->measure.last_tick};
    if (index < schema->param_count && schema->params[index].type == DROVE_PARAM_INTEGER)
        text_printf(out, "%.0f", run->values[index]);
    else if (index < schema->param_count && schema->params[index].type == DROVE_PARAM_REAL)
        add_real(run->values[index], out);
    else if (index < schema->param_count)
        value_write(&schema->params[index], run->values[index], out);
    else
        text_printf(out, "%" PRIu64, numbers[index - schema->param_count]);
}

int command_fill(const struct command *command, const char *word, const struct command_run *run, struct place place,
                 struct text *out, struct error *err)
{
    const struct drove_schema *schema = &command->study->model->schema;
    const char *known[DROVE_MAX_PARAMS + FIXED_PLACEHOLDERS];
    for (int at = 0; at < schema->param_count + FIXED_PLACEHOLDERS; at++)
        known[at] = at < schema->param_count ? schema->params[at].id : fixed_placeholders[at - schema->param_count];
    for (const char *at = word; *at; at++) {
        if (*at != '{' || at[1] == '{') {
            text_add(out, at, 1);
            at += (*at == '{' || *at == '}') && at[1] == *at;
            continue;
        }
        char name[MAX_NAME + 1];
        int length = (int)strcspn(at + 1, "}"), index;
        snprintf(name, sizeof name, "%.*s", length, at + 1);
        bool is_known = names_find(NAMES(known, schema->param_count + FIXED_PLACEHOLDERS), name) >= 0;
        if (!at[1 + length] || !is_name(at + 1, (size_t)length) || (!is_known && strpbrk(name, " $,;'")))
            return error_at(err, place, "'%.80s' has a { that starts no placeholder; write {{ for a brace", word);
        int rc = names_require(NAMES(known, schema->param_count + FIXED_PLACEHOLDERS), name, "placeholder", place,
                               &index, err);
        if (rc)
            return rc;
        if (index == schema->param_count + SPEC_DIR)
            text_puts(out, command->study->folder);
        else if (run)
            add_value(command->study, index, run, out);
        else
            text_add(out, at, (size_t)length + 2);
        at += length + 1;
    }
    return 0;
}
