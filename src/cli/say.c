#include "cli/say.h"

#include "base/number.h"
#include "base/terminal.h"
#include "mpi/launcher.h"
#include "search/method.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

void say_warning(const char *line)
{
    terminal_printf(stderr, "drove: warning: %s\n", line);
}

void say_warnings(const struct text *warnings)
{
    struct text said = {0}, framed = {0};
    for (const char *line = text_string(warnings); *line;) {
        int length = (int)strcspn(line, "\n");
        text_clear(&framed);
        text_printf(&framed, "\n%.*s\n", length, line);
        if (!strstr(text_string(&said), framed.chars)) {
            terminal_printf(stderr, "drove: warning: %.*s\n", length, line);
            text_puts(&said, framed.chars);
        }
        line += length + (line[length] != 0);
    }
    text_free(&said);
    text_free(&framed);
}

void say_warning_of_rank(const char *line)
{
    char host[256] = {0};
    gethostname(host, sizeof host - 1);
    fputs(launcher_shows_terminal() ? "\n" : "", stderr);
    terminal_printf(stderr, "drove: warning: rank %d, on %s: %s\n", launcher_rank() < 0 ? 0 : launcher_rank(), host,
                    line);
}

void say_error(const struct error *err)
{
    terminal_printf(stderr, "drove: error: %s\n", err->text);
}

void say_not_ok(uint64_t not_ok, uint64_t runs, const char *out)
{
    if (not_ok)
        terminal_printf(stderr, "drove: warning: %s of %s runs are not ok; 'drove show %s' says why\n",
                        number_as_count(not_ok).text, number_as_count(runs).text, out);
}

void say_study(const struct study *study, struct text *out)
{
    const struct plan *plan = &study->plan;
    const struct method *method = study->search.method;
    text_printf(out, "%s: ", study->entry->name);
    if (method)
        text_printf(out, "%s search of up to ", method->name);
    text_printf(out, "%s config%s x %s%s replicate%s = %s run%s, to tick %u", number_as_count(plan->configs).text,
                text_plural(plan->configs), study->precision.reducer ? "up to " : "",
                number_as_count(plan->replicates).text, text_plural(plan->replicates),
                number_as_count(plan_runs(plan)).text, text_plural(plan_runs(plan)), study->measure.last_tick);
}
