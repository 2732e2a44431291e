/* `drove model`. */
#include "base/names.h"
#include "base/terminal.h"
#include "cli/commands.h"
#include "model_tools/check.h"
#include "model_tools/files.h"

static int new_model(const struct arguments *arguments, struct error *err)
{
    const char *name = arguments->operands[2];
    int rc = model_files_new(arguments->operands[1], name, err);
    if (rc == 0)
        terminal_printf(stdout,
                        "Wrote %s.c and %s.toml. Next:\n  drove model check %s.c\n  drove run %s.toml --out %s.h5\n"
                        "  drove show %s.h5\n",
                        name, name, name, name, name, name);
    return rc;
}

static void print_trial(const char *verdict, const char *title, const char *problem, const char *output)
{
    terminal_printf(stdout, "%-8s%s%s%s\n", verdict, title, *problem ? ": " : "", problem);
    fflush(stdout);
    terminal_write(stderr, output);
}

static int check_model(const struct arguments *arguments, struct error *err)
{
    struct arena arena = {0};
    const char **words = arena_zeroed(&arena, (size_t)arguments->option_count + 1, sizeof *words), **word = words;
    for (const struct option_given *at = arguments->options; at < arguments->options + arguments->option_count; at++)
        *word++ = at->value ? arena_printf(&arena, "%s=%s", at->name, at->value) : at->name;
    struct model_check_options options = {arguments->operands[1], words, arguments->option_count, print_trial};
    int rc = model_check(&options, err);
    arena_free(&arena);
    return rc;
}

static int build_model(const struct arguments *arguments, struct error *err)
{
    struct text path = {0};
    int rc = model_files_build(arguments->operands[1], &path, err);
    if (rc == 0)
        terminal_printf(stdout, "Wrote %s. Name it in place of the C file, where there is no compiler.\n", path.chars);
    text_free(&path);
    return rc;
}

int command_model(const struct arguments *arguments, struct error *err)
{
    static const struct {
        const char *name, *operands;
        int count;
        int (*run)(const struct arguments *arguments, struct error *err);
    } verbs[] = {
        {"new", "KIND NAME", 2, new_model}, {"check", "FILE.c", 1, check_model}, {"build", "FILE.c", 1, build_model}};
    int index, rc = names_require(NAMES_OF(verbs), arguments->operands[0], "subcommand", NOWHERE, &index, err);
    if (rc)
        return rc;
    if (arguments->operand_count != 1 + verbs[index].count)
        return error_at(err, NOWHERE, "usage: drove model %s %s", verbs[index].name, verbs[index].operands);
    if (arguments->option_count && verbs[index].run != check_model)
        return error_at(err, arguments->options[0].place, "only 'drove model check' takes options");
    return verbs[index].run(arguments, err);
}
