#include "job/same_model.h"

#include "io/results/hashes.h"
#include "model/lexer.h"
#include "model/rule.h"
#include "runner/command/command.h"

#include <ctype.h>

/* A job watches these as it does a command's files, since each new subprocess loads them again. */
static int list_libraries(struct study *study, struct error *err)
{
    int rc = 0;
    if (!study->shared_libraries.length)
        return 0;
    study->depends = depends_create(study->folder);
    study->depends->are_libraries = true;
    char *rest = arena_printf(&study->arena, "%s", study->shared_libraries.chars);
    for (const char *path; rc == 0 && (path = strtok_r(rest, "\n", &rest));)
        rc = depends_add(study->depends, path, ROLE_CODE, err);
    return rc;
}

/* All that a user's model has from outside its C file, once its libraries are listed. */
static struct depends *build_deps_of(const struct study *study)
{
    struct depends *build_deps = depends_create("");
    depends_add_hashed(build_deps, BUILD_DEPS_HEADING, 0);
    depends_read(build_deps, text_string(&study->build_deps));
    for (int at = 0; study->depends && at < study->depends->count; at++) {
        const struct dependency *library = &study->depends->items[at];
        depends_add_hashed(build_deps, strrchr(library->name, '/') + 1, library->hash);
    }
    return build_deps;
}

int same_model_list_files(struct study *study, struct error *err)
{
    if (study->bundle.length)
        return list_libraries(study, err);
    if (study->model->kind != DROVE_KIND_COMMAND)
        return 0;
    study->depends = depends_create(study->folder);
    return command_list_files(study, study->depends, err);
}

void same_model_share_files(const struct comm *comm, struct study *study)
{
    struct text lines = {0};
    if (study->model->kind != DROVE_KIND_COMMAND && !study->bundle.length)
        return;
    if (comm->rank == 0 && study->depends)
        depends_write(study->depends, true, &lines);
    comm_broadcast_text(comm, &lines);
    if (comm->rank != 0 && (lines.length || !study->bundle.length)) {
        study->depends = depends_create(study->folder);
        study->depends->are_libraries = study->bundle.length > 0;
        depends_read(study->depends, text_string(&lines));
    }
    text_free(&lines);
}

static int check_rule(struct results *results, const struct study *study, const char *advice, struct error *err)
{
    const char *kept, *name = study->entry->name;
    int rc = results_keep_string(results, MODEL_SOURCE, &kept, err);
    int line = rc ? 0 : rule_first_change(kept, study->entry->source);
    struct line_mark origin = lexer_origin(study->entry->source, line);
    if (line && origin.file)
        return error_at(err, NOWHERE, "%s holds a different study: the model's file differs, at line %d of %.*s%s",
                        results->path, origin.line, origin.file_length, origin.file, advice);
    if (line && study->bundle.length)
        return error_at(err, NOWHERE, "%s holds a different study: the model's file differs, at line %d of %s.c%s",
                        results->path, line, name, advice);
    if (line)
        return error_at(err, NOWHERE,
                        "%s was made with another rule of the model %s; use the Drove that made it, which 'drove show' "
                        "names%s",
                        results->path, name, advice);
    return rc;
}

/* `warnings` may be NULL. */
static int check_build_deps(struct results *results, const struct study *study, const char *advice,
                            struct text *warnings, struct error *err)
{
    struct depends *kept = depends_create(""), *given = build_deps_of(study);
    struct text change = {0};
    int rc = hashes_read(results, kept, err);
    if (rc == 0 && kept->count && depends_describe_change(kept, given, &change))
        rc = error_at(err, NOWHERE,
                      "%.300s holds a different study: of what DROVE_CFLAGS adds to the model, %.400s; build the model "
                      "as it was built then%s",
                      results->path, change.chars, advice);
    if (rc == 0 && !kept->count && given->count > 1 && warnings)
        text_printf(warnings,
                    "%s is from a release that kept no record of what DROVE_CFLAGS adds; that must be as it was\n",
                    results->path);
    text_free(&change);
    depends_destroy(kept);
    depends_destroy(given);
    return rc;
}

static int check_c_model(struct results *results, const struct study *study, struct text *warnings, struct error *err)
{
    const char *advice = "; or choose another --out, or use --overwrite";
    int rc = check_rule(results, study, advice, err);
    return rc || !study->bundle.length ? rc : check_build_deps(results, study, advice, warnings, err);
}

/* The first release kept no hashes, and let any command's last row stand for later data. */
static int check_first_release(struct results *results, const struct study *study, struct text *warnings,
                               struct error *err)
{
    const struct observed *observed = &study->measure.observed;
    struct array *ticks;
    int rc = results_require(results, "ticks", &ticks, err);
    for (uint64_t run = 0; rc == 0 && observed->form && run < results->runs; run++)
        if (status_has_values(array_at(results->status, run).bits) &&
            array_real_at(ticks, run) < observed->ticks[observed->rows - 1])
            return error_at(err, NOWHERE,
                            "%s holds runs that ended before the observed data do, so their distances may be wrong; "
                            "run the study afresh, with ends_early = true if a last row holds",
                            results->path);
    text_printf(warnings, "%s is from a release that kept no hashes of a command's files; they must be as they were\n",
                results->path);
    return rc ? rc : results_check(results, err);
}

int same_model_for_resume(struct results *results, const struct study *study, bool has_values, struct text *warnings,
                          struct error *err)
{
    if (study->model->kind != DROVE_KIND_COMMAND)
        return check_c_model(results, study, warnings, err);
    struct depends *kept = depends_create(study->folder);
    int rc = hashes_read(results, kept, err);
    const char *changed = rc || !kept->count ? NULL : depends_resume(study->depends, kept, has_values);
    if (changed)
        rc =
            error_at(err, NOWHERE,
                     "%.300s holds a different study: %.200s has changed; put it back, choose another --out, or use "
                     "--overwrite. If the change affects no result, add unchecked = [\"%.200s\"] to [%s]",
                     results->path, depends_shown_name(changed), depends_shown_name(changed), command_of(study)->table);
    if (rc == 0 && has_values && !results_find(results, FILE_HASHES))
        rc = check_first_release(results, study, warnings, err);
    depends_destroy(kept);
    return rc;
}

int same_model_check_stops(struct results *results, const struct stop_rule *stop, struct error *err)
{
    struct array *reasons, *ticks;
    if (!stop->set || stop->from == stop->min_tick)
        return 0;
    int rc = results_require(results, "stop_reason", &reasons, err);
    if (rc || (rc = results_require(results, "ticks", &ticks, err)))
        return rc;
    for (uint64_t run = 0; run < results->runs; run++)
        if (status_has_values(array_at(results->status, run).bits) && array_at(reasons, run).bits == STOP_CONDITION &&
            array_at(ticks, run).bits < stop->from)
            return error_at(
                err, NOWHERE,
                "%s holds runs that stopped before the observed data end at tick %u, so their distances may "
                "be wrong; run the study afresh, with another --out or with --overwrite",
                results->path, stop->from);
    return results_check(results, err);
}

static bool has_word(const char *text, const char *word)
{
    for (const char *at = text; *word && (at = strstr(at, word)); at++)
        if ((at == text || !isalnum((unsigned char)at[-1])) && !isalnum((unsigned char)at[strlen(word)]))
            return true;
    return false;
}

/* Whether a file's name has a label that the old study's choice lacked, which may be what picks it. */
static bool is_picked_by_new_label(const struct results *results, const struct study *study, const char *name)
{
    const struct plan *plan = &study->plan;
    struct arena arena = {0};
    bool is_picked = false;
    for (const struct column *column = plan->columns; column < plan->columns + plan->param_count; column++) {
        const struct array *kept = results_find(results, column->param.id);
        if (column->param.type != DROVE_PARAM_CHOICE || !kept || !kept->labels)
            continue;
        const char *before = arena_printf(&arena, "|%s|", kept->labels);
        for (char *rest = arena_printf(&arena, "%s", column->param.labels); rest;) {
            const char *label = strsep(&rest, "|");
            is_picked |=
                has_word(depends_shown_name(name), label) && !strstr(before, arena_printf(&arena, "|%s|", label));
        }
    }
    arena_free(&arena);
    return is_picked;
}

/* Stricter than for a resumed job: a file that the old study did not know of may have had any contents then. The
 * study's own list is left as it is. */
static int check_files_for_reuse(struct results *results, const struct study *study, struct error *refusal,
                                 struct error *err)
{
    struct depends *kept = depends_create(study->folder), *own = depends_create(study->folder);
    struct text lines = {0};
    depends_write(study->depends, true, &lines);
    depends_read(own, text_string(&lines));
    own->unchecked = study->depends->unchecked;
    int rc = hashes_read(results, kept, err);
    const char *unknown = NULL;
    for (const struct dependency *item = own->items; item < own->items + own->count && !unknown; item++)
        if (item->role != ROLE_OUTPUT && !depends_find(kept, item->name) &&
            !is_picked_by_new_label(results, study, item->name))
            unknown = item->name;
    const char *changed = unknown ? NULL : depends_resume(own, kept, true);
    if (!results_find(results, FILE_HASHES))
        error_describe(refusal, NOWHERE, "it is from a release that kept no hashes of a command's files");
    else if (changed || unknown)
        error_describe(refusal, NOWHERE, "%.200s %s. If that affects no result, add unchecked = [\"%.200s\"] to [%s]",
                       depends_shown_name(changed ? changed : unknown),
                       changed ? "has changed" : "was not among the files of its runs",
                       depends_shown_name(changed ? changed : unknown), command_of(study)->table);
    text_free(&lines);
    depends_destroy(own);
    depends_destroy(kept);
    return rc;
}

int same_model_for_reuse(struct results *results, const struct study *study, struct error *refusal, struct error *err)
{
    if (same_model_check_stops(results, &study->measure.stop, &(struct error){{0}}))
        error_describe(refusal, NOWHERE, "its runs could stop before the observed data end");
    if (*refusal->text)
        return results_check(results, err);
    if (study->model->kind == DROVE_KIND_COMMAND)
        return check_files_for_reuse(results, study, refusal, err);
    struct text doubts = {0};
    if (check_rule(results, study, "", refusal) == 0 && study->bundle.length &&
        check_build_deps(results, study, "", &doubts, refusal) == 0 && doubts.length)
        error_describe(refusal, NOWHERE, "it is from a release that kept no record of what DROVE_CFLAGS adds");
    text_free(&doubts);
    return 0;
}

/* A replay may well be on another machine, with its own build of these. The digest answers for them. */
static bool is_installed(const char *name)
{
    return !strchr(name, '/') || strncmp(name, "/usr/", strlen("/usr/")) == 0 ||
           strncmp(name, "/bin/", strlen("/bin/")) == 0;
}

int same_model_for_replay(struct results *results, struct study *study, struct error *err)
{
    if (study->bundle.length) {
        int rc = list_libraries(study, err);
        return rc ? rc : check_build_deps(results, study, "", NULL, err);
    }
    if (study->model->kind != DROVE_KIND_COMMAND)
        return check_rule(results, study, "", err);
    struct depends *kept = depends_create(study->folder);
    int rc = hashes_read(results, kept, err);
    for (struct dependency *item = kept->items; rc == 0 && item < kept->items + kept->count; item++)
        if (item->role != ROLE_OUTPUT && !is_installed(item->name) && !depends_holds(kept, item))
            rc = error_at(err, NOWHERE, "%.400s is missing, or is not the one that %.400s was made with", item->path,
                          results->path);
    depends_destroy(kept);
    return rc;
}

int same_model_record_files(struct results *results, const struct study *study, int *outputs, struct error *err)
{
    struct text lines = {0};
    if (study->bundle.length ? *outputs == 0 : !study->depends || depends_outputs_found(study->depends) == *outputs)
        return 0;
    struct depends *build_deps = study->bundle.length ? build_deps_of(study) : NULL;
    *outputs = depends_write(build_deps ? build_deps : study->depends, false, &lines);
    depends_destroy(build_deps);
    int rc = hashes_write(results, text_string(&lines), err);
    text_free(&lines);
    return rc;
}

void same_model_gather_outputs(const struct study *study)
{
    struct depends *depends = study->depends;
    if (!depends || comm_sum((uint64_t)depends->outputs_found) == 0)
        return;
    for (struct dependency *item = depends->items; item < depends->items + depends->count; item++)
        if (comm_sum(item->role == ROLE_OUTPUT))
            item->role = ROLE_OUTPUT;
    depends->outputs_found++;
}
