/* `drove plot`. */
#include "base/names.h"
#include "cli/commands.h"
#include "cli/say.h"
#include "io/report/launch.h"
#include "io/results/lock.h"
#include "io/results/results.h"

static int check_options(const struct arguments *arguments, struct error *err)
{
    static const char *const formats[] = {"png", "svg"};
    const struct option_given *format = arguments_find(arguments, OPTION_FORMAT);
    bool has_figures = arguments_find(arguments, OPTION_FIGURES) != NULL;
    int index;
    if (!has_figures && !arguments_find(arguments, OPTION_PLOT_OUT))
        return error_at(err, NOWHERE, "say where the report goes, with --out REPORT.html");
    if (format && !has_figures)
        return error_at(err, format->place, "this is the format of the files that --figures FOLDER writes");
    for (const struct option_given *at = arguments->options; at < arguments->options + arguments->option_count; at++)
        if ((at->id == OPTION_PLOT_OUT || at->id == OPTION_FIGURES) && lock_check_free(at->value, err))
            return EXIT_INPUT;
    return format ? names_require(NAMES_OF(formats), format->value, "format", format->place, &index, err) : 0;
}

int command_plot(const struct arguments *arguments, struct error *err)
{
    int rc;
    if ((rc = check_options(arguments, err)) || (rc = results_vet(arguments->operands[0], err)))
        return rc;
    struct arena arena = {0};
    const char **words = arena_zeroed(&arena, (size_t)arguments->option_count + 1, sizeof *words), **word = words;
    *word++ = arguments->operands[0];
    for (const struct option_given *at = arguments->options; at < arguments->options + arguments->option_count; at++)
        *word++ = arena_printf(&arena, "%s=%s", at->name, at->value ? at->value : "");
    rc = report_launch(words, arguments->option_count + 1, say_warning, err);
    arena_free(&arena);
    return rc;
}
