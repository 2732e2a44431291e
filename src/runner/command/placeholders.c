/* What the names in braces in a command's words and templates stand for. */
#include "runner/command/command.h"

#include "base/number.h"
#include "formats/text_file.h"
#include "plan/value.h"
#include "runner/worker/worker.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* A parameter may have the name of one from CORES on, and then takes its place. */
enum { SEED, SEED_32, CONFIG, REPLICATE, STEPS, SPEC_DIR, CORES, RANKS, GPUS, RESTART, FIXED_PLACEHOLDERS };
static const char *const fixed_placeholders[FIXED_PLACEHOLDERS] = {
    "seed", "seed32", "config", "replicate", "steps", "spec_dir", "cores", "ranks", "gpus", "restart"};

static bool is_name(const char *name, size_t length)
{
    for (size_t at = 0; at < length; at++)
        if ((unsigned char)name[at] < ' ' || strchr(NOT_IN_PARAMS, name[at]))
            return false;
    return length >= 1 && length <= MAX_NAME && *name != ' ' && name[length - 1] != ' ';
}

bool command_can_name_param(const char *name)
{
    return is_name(name, strlen(name)) && names_find(NAMES(fixed_placeholders, CORES), name) < 0;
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

/* What follows a colon. It is the part of Python's format() that means the same to C's printf(). */
struct format {
    char align, sign, type; /* or 0 */
    bool pads_with_zeros;
    int width, precision; /* the second is -1 if it is not given */
};

static int take_digits(const char **at)
{
    int number = 0;
    for (int digits = 0; digits < 3 && **at >= '0' && **at <= '9'; digits++)
        number = 10 * number + *(*at)++ - '0';
    return number;
}

static char take_one_of(const char **at, const char *choices)
{
    return (char)(**at && strchr(choices, **at) ? *(*at)++ : 0);
}

static bool parse_format(const char *at, struct format *format)
{
    format->align = take_one_of(&at, "<>");
    format->sign = take_one_of(&at, "+ ");
    format->pads_with_zeros = take_one_of(&at, "0");
    format->width = take_digits(&at);
    format->precision = take_one_of(&at, ".") ? take_digits(&at) : -1;
    format->type = take_one_of(&at, "deEfgGs");
    bool is_real = format->type && strchr("eEfgG", format->type);
    return !at[strspn(at, " ")] && (format->precision < 0 || is_real) && !(format->pads_with_zeros && format->align);
}

struct filling {
    const struct command *command;
    const struct command_run *run;
    const char *open, *close;
    const char *word; /* or NULL for a template */
    struct place place;
    struct text *out;
};

static uint64_t fixed_value(const struct filling *filling, int fixed)
{
    const struct command *command = filling->command;
    const struct command_run *run = filling->run ? filling->run : &(struct command_run){0};
    const uint64_t numbers[] = {[SEED] = run->seed,
                                [SEED_32] = 1 + run->seed % INT32_MAX,
                                [CONFIG] = run->config,
                                [REPLICATE] = run->replicate,
                                [STEPS] = command->study->measure.last_tick,
                                [CORES] = larger((uint64_t)command->cores, 1),
                                [RANKS] = larger((uint64_t)command->ranks, 1),
                                [GPUS] = (uint64_t)command->gpus,
                                [RESTART] = run->restarts};
    return numbers[fixed];
}

static void add_rounded(double value, struct format format, struct text *out)
{
    int precision = format.precision < 0 ? 6 : format.precision;
    size_t first = out->length;
    if (format.type == 'f')
        text_printf(out, "%.*f", precision, value);
    else if (format.type == 'e' || format.type == 'E')
        text_printf(out, "%.*e", precision, value);
    else
        text_printf(out, "%.*g", precision, value);
    char *mark = strchr(out->chars + first, 'e');
    if (mark && (format.type == 'E' || format.type == 'G'))
        *mark = 'E';
}

/* `param` is NULL for a fixed placeholder, which `index` then counts among those. */
static void add_value(const struct filling *filling, const struct drove_param *param, int index, struct format format,
                      struct text *out)
{
    double value = param ? filling->run->values[index] : (double)fixed_value(filling, index);
    if (!param && index == SPEC_DIR)
        text_puts(out, filling->command->study->folder);
    else if (format.type && strchr("eEfgG", format.type))
        add_rounded(value, format, out);
    else if (!param)
        text_printf(out, "%" PRIu64, fixed_value(filling, index));
    else if (param->type == DROVE_PARAM_INTEGER || format.type == 'd')
        text_printf(out, "%.0f", value);
    else if (param->type == DROVE_PARAM_REAL)
        add_real(value, out);
    else
        value_write(param, value, out);
}

static void add_padded(const char *value, struct format format, bool is_number, struct text *out)
{
    char sign[2] = {(char)(is_number && *value == '-' ? *value++ : format.sign)};
    int room = format.width - (int)(strlen(sign) + strlen(value));
    bool is_at_left = format.align ? format.align == '<' : !is_number;
    room = room < 0 ? 0 : room;
    text_printf(out, "%*s%s", is_at_left || format.pads_with_zeros ? 0 : room, "", sign);
    for (int zeros = format.pads_with_zeros ? room : 0; zeros > 0; zeros--)
        text_puts(out, "0");
    text_printf(out, "%s%*s", value, is_at_left ? room : 0, "");
}

/* `types` are the letters that the value may have, with the one that suits it best first. */
static int read_format(const struct filling *filling, const char *name, const char *written, const char *types,
                       struct format *format, struct error *err)
{
    if (parse_format(written, format) && strchr(types, format->type) &&
        (*types != 's' || format->type == 'd' || !(format->sign || format->pads_with_zeros)))
        return 0;
    return error_at(err, filling->place, "'%.40s' is not a format for %s; write one such as %s", written, name,
                    *types == 'e'   ? ".6e, 10.3f or .8g"
                    : *types == 'd' ? "d, 8d or 04d"
                                    : "s or >8s");
}

static const char *types_of(const struct drove_param *param, int index)
{
    if (!param)
        return index == SPEC_DIR ? "s" : "deEfgG";
    if (param->type == DROVE_PARAM_REAL || param->type == DROVE_PARAM_INTEGER)
        return param->type == DROVE_PARAM_REAL ? "eEfgG" : "deEfgG";
    return param->type == DROVE_PARAM_BOOL ? "sd" : "s";
}

static int refuse_stray(const struct filling *filling, struct error *err)
{
    if (filling->word)
        return error_at(err, filling->place, "'%.80s' has a { that starts no placeholder; write {{ for a brace",
                        filling->word);
    return error_at(err, filling->place,
                    "a %s here starts no placeholder; write it twice, or give [%s] other delimiters, such as "
                    "delimiters = [\"<%%\", \"%%>\"]",
                    filling->open, filling->command->table);
}

/* `inside` is all that stands between the delimiters. */
static int fill_one(const struct filling *filling, char *inside, struct error *err)
{
    const struct drove_schema *schema = &filling->command->study->model->schema;
    const char *known[DROVE_MAX_PARAMS + FIXED_PLACEHOLDERS];
    struct names names = NAMES(known, schema->param_count + FIXED_PLACEHOLDERS);
    for (int at = 0; at < names.count; at++)
        known[at] = at < schema->param_count ? schema->params[at].id : fixed_placeholders[at - schema->param_count];
    char *written = inside, *name = strsep(&written, ":");
    name = filling->word ? name : text_trim(name);
    if (!is_name(name, strlen(name)) || (names_find(names, name) < 0 && strpbrk(name, " $,;'")))
        return refuse_stray(filling, err);
    int index, rc = names_require(names, name, "placeholder", filling->place, &index, err);
    if (rc)
        return rc;
    const struct drove_param *param = index < schema->param_count ? &schema->params[index] : NULL;
    index -= param ? 0 : schema->param_count;
    const char *types = types_of(param, index);
    struct format format = {.precision = -1};
    if (written && (rc = read_format(filling, name, written, types, &format, err)))
        return rc;
    if (!filling->run && (param || index < SPEC_DIR || index == RESTART)) {
        text_printf(filling->out, "{%s}", name);
        return 0;
    }
    struct text value = {0};
    add_value(filling, param, index, format, &value);
    add_padded(text_string(&value), format, *types != 's' || format.type == 'd', filling->out);
    text_free(&value);
    return 0;
}

static bool starts_with(const char *text, const char *start)
{
    return *text == *start && strncmp(text, start, strlen(start)) == 0;
}

static int fill(struct filling *filling, const char *text, struct error *err)
{
    size_t open_length = strlen(filling->open);
    bool has_braces = strcmp(filling->open, "{") == 0;
    const char stops[] = {*filling->open, '}', '\n', 0};
    for (const char *at = text; *at;) {
        bool opens = starts_with(at, filling->open);
        if (!opens || starts_with(at + open_length, filling->open)) {
            size_t length = opens ? open_length : larger(strcspn(at, stops), 1);
            text_add(filling->out, at, length);
            filling->place.line += !filling->word && *at == '\n';
            at += opens || (has_braces && starts_with(at, "}}")) ? 2 * length : length;
            continue;
        }
        char inside[2 * MAX_NAME] = {0};
        const char *first = at + open_length, *end = strstr(first, filling->close);
        /* In a deck or a script, ${x} is the program's own variable. */
        if (!end || end - first >= (long)sizeof inside || (!filling->word && has_braces && at > text && at[-1] == '$'))
            return refuse_stray(filling, err);
        int rc = fill_one(filling, memcpy(inside, first, (size_t)(end - first)), err);
        if (rc)
            return rc;
        at = end + strlen(filling->close);
    }
    return 0;
}

int command_fill(const struct command *command, const char *word, const struct command_run *run, struct place place,
                 struct text *out, struct error *err)
{
    return fill(&(struct filling){command, run, "{", "}", word, place, out}, word, err);
}

int command_fill_template(const struct command *command, const char *path, const struct command_run *run,
                          struct place named_at, struct text *out, struct error *err)
{
    const char *const *marks = command->delimiters[0] ? command->delimiters : (const char *const[]){"{", "}"};
    struct arena arena = {0};
    char *text;
    int rc = text_file_read(path, named_at, &arena, &text, err);
    if (rc == 0)
        rc = fill(&(struct filling){command, run, marks[0], marks[1], NULL, {path, 1}, out}, text, err);
    arena_free(&arena);
    return rc;
}

/* Whether a word, or the template at that path, is filled in differently for `other` than for a run of zeros. */
static bool shows_change(const struct command *command, const char *word, bool is_template,
                         const struct command_run *other)
{
    const struct command_run runs[] = {{.values = (double[DROVE_MAX_PARAMS]){0}}, *other};
    struct text filled[2] = {{0}};
    struct error unused;
    int rc = 0;
    for (int at = 0; at < 2 && rc == 0; at++)
        rc = (is_template ? command_fill_template : command_fill)(command, word, &runs[at], NOWHERE, &filled[at],
                                                                  &unused);
    bool shows = rc || strcmp(text_string(&filled[0]), text_string(&filled[1])) != 0;
    text_free(&filled[0]);
    text_free(&filled[1]);
    return shows;
}

static bool sees_change(const struct command *command, const struct command_run *other)
{
    struct arena arena = {0};
    bool sees = false;
    for (int at = 0; at < command->word_count && !command->worker; at++)
        sees = sees || shows_change(command, command->words[at], false, other);
    for (int at = 0; at < command->launcher_count; at++)
        sees = sees || shows_change(command, command->launcher[at], false, other);
    for (int at = 0; at < command->variable_count; at++)
        sees = sees || shows_change(command, command->variables[at].value, false, other);
    for (int at = 0; at < command->template_count; at++)
        sees =
            sees || shows_change(command, command_locate(command, command->templates[at].value, &arena), true, other);
    arena_free(&arena);
    return sees;
}

bool command_sees_config(const struct command *command)
{
    return (command->worker && !command->worker->ignores_config) ||
           sees_change(command, &(struct command_run){.values = (double[DROVE_MAX_PARAMS]){0}, .config = 1});
}

bool command_sees_param(const struct command *command, int param)
{
    double values[DROVE_MAX_PARAMS] = {0};
    values[param] = 1;
    return command->worker || sees_change(command, &(struct command_run){.values = values});
}
