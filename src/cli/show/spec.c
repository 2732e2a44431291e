/* `drove show --spec` and `--unpack`: the study that made a file, in a form that makes it again. */
#include "cli/show/show.h"

#include "base/terminal.h"
#include "cli/say.h"
#include "replay/study_files.h"

static int gather(struct results *results, struct study_files *list, struct error *err)
{
    struct text warnings = {0};
    int rc = study_files_gather(results, list, &warnings, err);
    say_warnings(&warnings);
    text_free(&warnings);
    return rc;
}

int show_spec(struct results *results, struct error *err)
{
    struct study_files list = {0};
    int rc = gather(results, &list, err);
    if (rc)
        return rc;
    terminal_write(stdout, list.files[0].text);
    for (int at = 1; at < list.count; at++)
        if (list.files[at].text)
            terminal_printf(stderr, "drove: warning: this spec needs %s beside it; --unpack FOLDER writes both\n",
                            list.files[at].name);
    return 0;
}

int show_unpack(struct results *results, const char *folder, struct error *err)
{
    struct study_files list = {0};
    int rc = gather(results, &list, err);
    if (rc)
        return rc;
    struct text paths = {0};
    rc = study_files_write(&list, folder, &paths, err);
    terminal_write(stdout, text_string(&paths));
    text_free(&paths);
    return rc;
}
