#include "replay/study_files.h"

#include "base/files.h"
#include "base/terminal.h"
#include "io/results/hashes.h"
#include "io/results/lock.h"
#include "io/spec/spec.h"
#include "replay/recorded.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define SPEC_NAME "spec.toml"

static int add_file(struct results *results, struct study_files *list, const char *name, const char *path,
                    struct error *err)
{
    if (strchr(name, '/') || !*name)
        return error_at(err, NOWHERE, "%s is damaged: its spec names the file '%.100s'", results->path, name);
    list->files[list->count].name = name;
    const char **text = &list->files[list->count++].text;
    return results_find(results, path) ? results_keep_string(results, path, text, err) : 0;
}

/* The results hold only their hashes. */
static int name_own_files(struct results *results, const char *spec, struct text *warnings, struct error *err)
{
    enum { MOST_NAMED = 8 };
    struct depends *kept = depends_create("");
    struct text names = {0};
    int rc = hashes_read(results, kept, err), count = 0;
    for (const struct dependency *item = kept->items; item < kept->items + kept->count; item++)
        if (item->role != ROLE_OUTPUT && depends_shown_name(item->name) != item->name && count++ <= MOST_NAMED)
            text_printf(&names, "%s%s", count > 1 ? ", " : ": ",
                        count > MOST_NAMED ? "..." : depends_shown_name(item->name));
    if (rc == 0 && strstr(spec, "{spec_dir}"))
        text_printf(warnings, "the command's own files are not in the results; put the spec beside them%s\n",
                    text_string(&names));
    text_free(&names);
    depends_destroy(kept);
    return rc;
}

int study_files_gather(struct results *results, struct study_files *list, struct text *warnings, struct error *err)
{
    struct arena *arena = &results->arena;
    struct recorded_spec spec;
    int rc = recorded_spec(results, arena, &spec, err);
    if (rc)
        return rc;
    const struct node *inputs = node_child(spec.root, "inputs");
    list->files = arena_zeroed(arena, 2 + (inputs ? (size_t)inputs->count : 0), sizeof *list->files);
    list->files[0].name = SPEC_NAME;
    list->files[list->count++].text = spec.text;
    rc = spec.has_model_file ? add_file(results, list, spec.model, MODEL_SOURCE, err) : 0;
    for (const struct node *input = inputs ? inputs->first : NULL; input && rc == 0; input = input->next) {
        const char *name = arena_printf(arena, INPUT_PREFIX "%s", input->key);
        rc = add_file(results, list, name, arena_printf(arena, "provenance/%s", name), err);
    }
    if (rc)
        return rc;
    if ((rc = name_own_files(results, spec.text, warnings, err)))
        return rc;
    for (int at = 0; at < list->count; at++)
        if (!list->files[at].text)
            text_printf(warnings, "%s was too large to keep; save your own copy under that name beside the spec\n",
                        list->files[at].name);
    return 0;
}

int study_files_write(const struct study_files *list, const char *folder, struct text *paths, struct error *err)
{
    int rc = lock_check_free(folder, err);
    if (rc)
        return rc;
    if (mkdir(folder, ACCESSPERMS) != 0)
        return error_at(err, NOWHERE, "cannot make the folder %s: %s; --unpack needs a new one", folder,
                        strerror(errno));
    struct arena arena = {0};
    for (int at = 0; at < list->count && rc == 0; at++) {
        const char *path = arena_printf(&arena, "%s/%s", folder, list->files[at].name), *text = list->files[at].text;
        if (text && !file_save_new(path, text, strlen(text))) {
            rc = error_of_machine(err, "cannot write %s: %s", path, strerror(errno));
        } else if (text) {
            terminal_escape(paths, path);
            text_puts(paths, "\n");
        }
    }
    arena_free(&arena);
    return rc;
}
