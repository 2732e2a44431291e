/* `drove model`. */
#include "base/names.h"
#include "base/terminal.h"
#include "cli/commands.h"
#include "cli/given_spec.h"
#include "io/spec/worker_name.h"
#include "model_tools/check.h"
#include "model_tools/check_program.h"
#include "model_tools/files.h"

#include <strings.h>

static int new_model(const struct arguments *arguments, struct error *err)
{
    const char *name = arguments->operands[2];
    struct arena arena = {0};
    struct new_files files;
    int rc = model_files_new(arguments->operands[1], name, &arena, &files, err);
    for (int at = 0; rc == 0 && at < files.count; at++)
        terminal_printf(stdout, "%s%s", at == 0 ? "Wrote " : at + 1 < files.count ? ", " : " and ", files.paths[at]);
    if (rc == 0)
        terminal_printf(stdout,
                        ". Next:\n  drove model check %s\n  drove run %s.toml --out %s.h5\n  drove show %s.h5\n",
                        files.to_check, name, name, name);
    arena_free(&arena);
    return rc;
}

static void print_trial(const char *verdict, const char *title, const char *problem, const char *output)
{
    terminal_printf(stdout, "%-8s%s%s%s\n", verdict, title, *problem ? ": " : "", problem);
    fflush(stdout);
    terminal_write(stderr, output);
}

static void print_lines(const char *lines)
{
    terminal_write(stdout, lines);
    fflush(stdout);
}

static int check_spec(const struct arguments *arguments, struct error *err)
{
    if (arguments->option_count && !worker_is_named(arguments->operands[1]))
        return error_at(err, arguments->options[0].place, "the check of a spec takes no options");
    struct arguments spec_alone = *arguments;
    spec_alone.operands++;
    spec_alone.operand_count = 1;
    struct arena arena = {0};
    struct spec_source source = {0};
    int rc = given_spec_read(&spec_alone, &arena, &source, err);
    if (rc == 0)
        rc = program_check(&source, print_lines, err);
    arena_free(&arena);
    return rc;
}

static int check_model(const struct arguments *arguments, struct error *err)
{
    const char *ending = strrchr(arguments->operands[1], '.');
    if ((ending && strcasecmp(ending, ".toml") == 0) || worker_is_named(arguments->operands[1]))
        return check_spec(arguments, err);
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
    } verbs[] = {{"new", "KIND NAME", 2, new_model},
                 {"check", "FILE.c|SPEC.toml", 1, check_model},
                 {"build", "FILE.c", 1, build_model}};
    int index, rc = names_require(NAMES_OF(verbs), arguments->operands[0], "subcommand", NOWHERE, &index, err);
    if (rc)
        return rc;
    if (arguments->operand_count != 1 + verbs[index].count)
        return error_at(err, NOWHERE, "usage: drove model %s %s", verbs[index].name, verbs[index].operands);
    if (arguments->option_count && verbs[index].run != check_model)
        return error_at(err, arguments->options[0].place, "only 'drove model check' takes options");
    return verbs[index].run(arguments, err);
}
