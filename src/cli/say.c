#include "cli/say.h"

#include "base/number.h"

#include "mpi/launcher.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

void say_warnings(const struct text *warnings)
{
    const char *previous = "";
    for (const char *line = text_string(warnings); *line;) {
        size_t length = strcspn(line, "\n");
        if (strncmp(line, previous, length + 1) != 0)
            fprintf(stderr, "drove: warning: %.*s\n", (int)length, line);
        previous = line;
        line += length + (line[length] != 0);
    }
}

void say_warning_of_rank(const char *line)
{
    char host[256] = {0};
    gethostname(host, sizeof host - 1);
    fprintf(stderr, "%sdrove: warning: rank %d, on %s: %s\n", launcher_shows_terminal() ? "\n" : "",
            launcher_rank() < 0 ? 0 : launcher_rank(), host, line);
}

void say_error(const struct error *err)
{
    struct error shown = *err;
    for (char *at = shown.text; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = ' ';
    fprintf(stderr, "drove: error: %s\n", shown.text);
}

void say_not_ok(uint64_t not_ok, uint64_t runs, const char *out)
{
    if (not_ok)
        fprintf(stderr, "drove: warning: %s of %s runs are not ok; 'drove show %s' says why\n",
                number_as_count(not_ok).text, number_as_count(runs).text, out);
}
