/* `drove show --spec` and `--unpack`: the study that made a file, in a form that makes it again. */
#include "cli/show.h"

#include "base/files.h"
#include "base/terminal.h"
#include "cli/recorded.h"
#include "io/results/hashes.h"
#include "io/results/lock.h"
#include "io/spec/spec.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define SPEC_NAME "spec.toml"

/* The spec, and the files that it names. */
struct kit {
    struct results *results;
    struct {
        const char *name, *text; /* no text if the results hold only its hash */
    } files[MAX_INPUTS + 2];
    int count;
};

static int add_file(struct kit *kit, const char *name, const char *path, struct error *err)
{
    if (strchr(name, '/') || !*name || kit->count == COUNT_OF(kit->files))
        return error_at(err, NOWHERE, "%s is damaged: its spec names the file '%.100s'", kit->results->path, name);
    kit->files[kit->count].name = name;
    const char **text = &kit->files[kit->count++].text;
    return results_find(kit->results, path) ? results_keep_string(kit->results, path, text, err) : 0;
}

/* The results hold only their hashes. */
static int name_own_files(const struct kit *kit, struct error *err)
{
    enum { MOST_NAMED = 8 };
    struct depends *kept = depends_create("");
    struct text names = {0};
    int rc = hashes_read(kit->results, kept, err), count = 0;
    for (const struct dependency *item = kept->items; item < kept->items + kept->count; item++)
        if (item->role != ROLE_OUTPUT && depends_shown_name(item->name) != item->name && count++ <= MOST_NAMED)
            text_printf(&names, "%s%s", count > 1 ? ", " : ": ",
                        count > MOST_NAMED ? "..." : depends_shown_name(item->name));
    if (rc == 0 && strstr(kit->files[0].text, "{spec_dir}"))
        terminal_printf(stderr,
                        "drove: warning: the command's own files are not in the results; put the spec beside them%s\n",
                        text_string(&names));
    text_free(&names);
    depends_destroy(kept);
    return rc;
}

static int gather(struct kit *kit, struct error *err)
{
    struct arena *arena = &kit->results->arena;
    struct recorded_spec spec;
    int rc = recorded_spec(kit->results, arena, &spec, err);
    if (rc)
        return rc;
    kit->files[0].name = SPEC_NAME;
    kit->files[kit->count++].text = spec.text;
    rc = spec.has_model_file ? add_file(kit, spec.model, MODEL_SOURCE, err) : 0;
    const struct node *inputs = node_child(spec.root, "inputs");
    for (const struct node *input = inputs ? inputs->first : NULL; input && rc == 0; input = input->next) {
        const char *name = arena_printf(arena, INPUT_PREFIX "%s", input->key);
        rc = add_file(kit, name, arena_printf(arena, "provenance/%s", name), err);
    }
    rc = rc ? rc : name_own_files(kit, err);
    for (int at = 0; at < kit->count && rc == 0; at++)
        if (!kit->files[at].text)
            terminal_printf(
                stderr,
                "drove: warning: %s was too large to keep; save your own copy under that name beside the spec\n",
                kit->files[at].name);
    return rc;
}

int show_spec(struct results *results, struct error *err)
{
    struct kit kit = {.results = results};
    int rc = gather(&kit, err);
    if (rc)
        return rc;
    terminal_write(stdout, kit.files[0].text);
    for (int at = 1; at < kit.count; at++)
        if (kit.files[at].text)
            terminal_printf(stderr, "drove: warning: this spec needs %s beside it; --unpack FOLDER writes both\n",
                            kit.files[at].name);
    return 0;
}

int show_unpack(struct results *results, const char *folder, struct error *err)
{
    struct kit kit = {.results = results};
    int rc = gather(&kit, err);
    rc = rc ? rc : lock_check_free(folder, err);
    if (rc == 0 && mkdir(folder, ACCESSPERMS) != 0)
        return error_at(err, NOWHERE, "cannot make the folder %s: %s; --unpack needs a new one", folder,
                        strerror(errno));
    for (int at = 0; at < kit.count && rc == 0; at++) {
        const char *path = arena_printf(&results->arena, "%s/%s", folder, kit.files[at].name),
                   *text = kit.files[at].text;
        if (text && !file_save_new(path, text, strlen(text)))
            return error_of_machine(err, "cannot write %s: %s", path, strerror(errno));
        if (text)
            terminal_printf(stdout, "%s\n", path);
    }
    return rc;
}
