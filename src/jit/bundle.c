#include "jit/bundle.h"

#include "base/files.h"
#include "base/hash.h"
#include "base/library_rng.h"
#include "jit/build_deps.h"
#include "jit/includes.h"
#include "jit/libm_calls.h"
#include "jit/mistakes.h"

#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define MARK "a Drove model bundle"
enum { LONGEST_NAME = 64, LARGEST_BUNDLE = 1 << 28 };

static bool ends_in(const char *path, const char *ending)
{
    return strlen(path) >= strlen(ending) && strcasecmp(path + strlen(path) - strlen(ending), ending) == 0;
}

bool bundle_is_path(const char *model)
{
    return ends_in(model, ".c") || ends_in(model, BUNDLE_ENDING);
}

int bundle_compile(const struct compilation *how, struct text *bundle, struct error *err)
{
    struct compiled compiled = {0};
    uint64_t interface = compile_interface();
    int rc = compile_model(how, &compiled, err);
    parcel_add(bundle, bytes_of_string(MARK));
    parcel_add(bundle, (struct bytes){(const char *)&interface, sizeof interface});
    parcel_add(bundle, bytes_of_string(how->name));
    parcel_add(bundle, bytes_of_string(how->source));
    for (int isa = 0; isa < ISA_LEVELS; isa++) {
        parcel_add(bundle, bytes_of_text(&compiled.libraries[isa]));
        text_free(&compiled.libraries[isa]);
    }
    parcel_add(bundle, bytes_of_text(&compiled.build_deps));
    text_free(&compiled.build_deps);
    uint64_t seal = hash_bytes(0, bundle->chars, bundle->length);
    text_add(bundle, (const char *)&seal, sizeof seal);
    return rc;
}

bool bundle_unpack(const struct text *bundle, struct bytes parts[BUNDLE_PARTS])
{
    uint64_t seal;
    if (bundle->length < sizeof seal)
        return false;
    struct bytes rest = {bundle->chars, bundle->length - sizeof seal};
    memcpy(&seal, rest.first + rest.length, sizeof seal);
    bool is_whole = seal == hash_bytes(0, rest.first, rest.length);
    for (int at = 0; at < BUNDLE_PARTS; at++)
        if (!parcel_take(&rest, &parts[at]))
            parts[at] = bytes_of_string("");
    return is_whole && strcmp(parts[BUNDLE_MARK].first, MARK) == 0;
}

static int read_bundle(struct compilation how, struct text *bundle, struct error *err)
{
    struct bytes parts[BUNDLE_PARTS];
    struct stat facts;
    uint64_t interface = compile_interface();
    bool is_plausible = stat(how.path, &facts) != 0 || (S_ISREG(facts.st_mode) && facts.st_size < LARGEST_BUNDLE);
    if (is_plausible && !file_load(how.path, bundle))
        return error_at(err, how.place, "cannot read %s: %s", how.path, strerror(errno));
    if (!bundle_unpack(bundle, parts))
        return error_at(err, how.place, "%s is damaged, or is not a bundle; make it again with 'drove model build'",
                        how.path);
    if (parts[BUNDLE_INTERFACE].length == sizeof interface &&
        memcmp(parts[BUNDLE_INTERFACE].first, &interface, sizeof interface) == 0 && !how.is_strict && !how.more_flags)
        return 0;
    struct text old = *bundle;
    *bundle = (struct text){0};
    how.name = parts[BUNDLE_NAME].first;
    how.source = parts[BUNDLE_SOURCE].first;
    int rc = bundle_compile(&how, bundle, err);
    text_free(&old);
    return rc;
}

/* The file's, without its ending, and with _ for anything that would need quoting. */
static const char *name_of(const char *path, struct arena *arena)
{
    const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path;
    size_t length = strlen(file) - strlen(".c");
    char *name = arena_printf(arena, "%.*s", length < LONGEST_NAME ? (int)length : LONGEST_NAME, file);
    for (char *at = name; *at; at++)
        *at = isalnum((unsigned char)*at) || *at == '-' ? *at : '_';
    return *name ? name : "model";
}

int bundle_from_file(struct compilation how, struct text *bundle, struct error *err)
{
    if (!bundle_is_path(how.path))
        return error_at(err, how.place, "%s is not a model's file, whose name ends in .c or " BUNDLE_ENDING, how.path);
    if (ends_in(how.path, BUNDLE_ENDING))
        return read_bundle(how, bundle, err);
    struct arena arena = {0};
    int rc = includes_read_model(how.path, how.place, &arena, &how.source, err);
    how.name = name_of(how.path, &arena);
    if (rc == 0)
        rc = bundle_compile(&how, bundle, err);
    arena_free(&arena);
    return rc;
}

/* From memory, since a node's scratch space may forbid programs. The loader knows a library by its path, so the
 * descriptor stays open, as the library does, until the process ends. */
static int load_library(struct bytes library, struct study *study, struct error *err)
{
    const char *name = study->entry->name;
    char path[64];
    int file = memfd_create(name, MFD_CLOEXEC);
    if (file < 0 || write(file, library.first, library.length) != (ssize_t)library.length)
        return error_of_machine(err, "cannot load the model %s: %s", name, strerror(errno));
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    study->model = handle ? dlsym(handle, MODEL_SYMBOL_NAME) : NULL;
    if (!study->model)
        return error_of_machine(err, "cannot load the model %s: %s", name, dlerror());
    build_deps_list_loaded(handle, &study->shared_libraries);
    if (study->model->kind == DROVE_KIND_SERIAL)
        library_rng_find(handle);
    return 0;
}

static void warn_of_doubts(struct study *study)
{
    struct arena arena = {0};
    struct tokens tokens = tokens_of(study->entry->source, &arena);
    /* A serial model is any C, and its manual says what that gives up. */
    if (study->model->kind != DROVE_KIND_SERIAL)
        libm_calls_warn(tokens, study->entry->name, study->model->kind == DROVE_KIND_SEQUENTIAL, &study->warnings);
    mistakes_warn(tokens, study->entry->name, &study->warnings);
    arena_free(&arena);
}

int bundle_open(struct study *study, enum isa isa, struct place place, struct error *err)
{
    struct bytes parts[BUNDLE_PARTS];
    if (!bundle_unpack(&study->bundle, parts))
        return error_at(err, place, "the model's bundle is damaged");
    while (isa > ISA_LEVEL_BASELINE && parts[BUNDLE_LIBRARIES + isa].length == 0)
        isa--;
    struct catalogue_entry *entry = arena_zeroed(&study->arena, 1, sizeof *entry);
    *entry = (struct catalogue_entry){.name = parts[BUNDLE_NAME].first, .source = parts[BUNDLE_SOURCE].first};
    study->entry = entry;
    text_puts(&study->build_deps, parts[BUNDLE_BUILD_DEPS].first);
    int rc = load_library(parts[BUNDLE_LIBRARIES + isa], study, err);
    if (rc)
        return rc;
    warn_of_doubts(study);
    return schema_check(&study->model->schema, place, err);
}
