#include "jit/compile.h"

#include "base/alloc.h"
#include "base/cache.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/process.h"
#include "base/terminal.h"
#include "jit/build_deps.h"
#include "jit/declarations.h"
#include "jit/includes.h"
#include "jit/mistakes.h"
#include "jit/rules.h"
#include "model/embedded.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

/* The build defines MODEL_FLAGS and those of each set, as it has them for the built-in models. */
#define FLAGS                                                                                             \
    "-std=c11 -D_GNU_SOURCE -O3 -fPIC -shared -Werror=implicit-function-declaration -Werror=return-type " \
    "-Werror=incompatible-pointer-types -Wabsolute-value"
/* Without -Bsymbolic, a model's own `gamma` or `warn` would mean the C library's. */
#define LAST_FLAGS MODEL_FLAGS " -Wl,-Bsymbolic -lm"

/* The compiler's go to this file first, since they quote the source. */
#define MESSAGES "messages"

static const char *const isa_flags[ISA_LEVELS] = {"", AVX2_FLAGS, AVX512_FLAGS};

static const struct compiled_kind {
    const char *name, *driver;
    bool has_vectors;
} kinds[] = {{"automaton", "automaton", true}, {"grid", "phased", true},           {"agents", "phased", true},
             {"network", "phased", true},      {"sequential", "sequential", true}, {"serial", "serial", false}};

/* One library. */
struct build {
    bool is_due;
    struct text flags, identity;
    struct cache_entry entry;
    pid_t compiler;
};

const char *compile_compiler(void)
{
    const char *given = getenv("DROVE_CC");
    return given && *given ? given : "cc";
}

unsigned long long compile_interface(void)
{
    static uint64_t hash;
    struct utsname system;
    if (hash)
        return hash;
    uname(&system);
    hash = hash_bytes(0, system.machine, strlen(system.machine));
    for (int at = 0; at < embedded_file_count; at++)
        hash = hash_bytes(hash, embedded_files[at].text, strlen(embedded_files[at].text));
    return hash;
}

static int find_kind(const struct compilation *compilation, const struct compiled_kind **kind, struct error *err)
{
    for (const char *line = compilation->source; line; line = strchr(line + 1, '\n')) {
        char name[32];
        int index = sscanf(line + strspn(line, "\n"), " # include %*1[\"<]drove/%31[a-z].h", name) == 1
                        ? names_find(NAMES_OF(kinds), name)
                        : -1;
        if (index >= 0) {
            *kind = &kinds[index];
            return 0;
        }
        if (!*line)
            break;
    }
    return error_at(err, compilation->place,
                    "%s includes no kind's header, such as drove/agents.h; 'drove model new' writes an example",
                    compilation->path);
}

static void plan_build(const struct compilation *compilation, enum isa isa, struct build *build)
{
    const char *given = getenv("DROVE_CFLAGS");
    char libc[64] = "";
    confstr(_CS_GNU_LIBC_VERSION, libc, sizeof libc);
    text_printf(&build->flags, FLAGS " %s %s %s %s " LAST_FLAGS, isa_flags[isa],
                compilation->is_strict ? "-Wall -Wextra" : "", given ? given : "",
                compilation->more_flags ? compilation->more_flags : "-Wl,--no-undefined");
    /* The compiler's version is left out: it changes no result, and a compute node may have no compiler to ask. */
    text_printf(&build->identity, "%s\n%s\n%s\n%llx\n%s\n%s", compile_compiler(), build->flags.chars, libc,
                compile_interface(), compilation->name, compilation->source);
    cache_open(&build->entry, &build->identity);
}

static bool write_file(struct arena *arena, const char *folder, const char *name, const char *text)
{
    char *path = arena_printf(arena, "%s/%s", folder, name);
    folders_make(path);
    return file_save_new(path, text, strlen(text));
}

/* The compiler sees a copy, so that what is compiled is what is recorded, and no other file can take part. */
static bool write_sources(const struct compilation *compilation, const char *folder, struct arena *arena)
{
    struct text model = {0}, path = {0};
    terminal_escape(&path, compilation->path);
    text_puts(&model, "#line 1 ");
    text_quote(&model, text_string(&path));
    text_free(&path);
    text_printf(&model, "\n%s\n", includes_with_folder(compilation->source, compilation->path, arena));
    bool is_written = write_file(arena, folder, "model.c", model.chars);
    text_free(&model);
    for (int at = 0; at < embedded_file_count && is_written; at++)
        is_written = write_file(arena, folder, embedded_files[at].name, embedded_files[at].text);
    return is_written;
}

/* Every build would say the same, so only the first one's messages are kept. Returns 0 or an errno. */
static int start_compiler(const struct compilation *compilation, const char *kind, const char *folder, int isa,
                          bool keeps_messages, struct build *build, struct arena *arena)
{
    const char *fixed[] = {compile_compiler(),
                           arena_printf(arena, "-I%s", folder),
                           "-DDROVE_MODEL_FILE=\"model.c\"",
                           arena_printf(arena, "-DDROVE_MODEL_NAME=\"%s\"", compilation->name),
                           ("-DDROVE_MODEL_SYMBOL=" MODEL_SYMBOL_NAME),
                           "-o",
                           arena_printf(arena, "%s/%d.so", folder, isa),
                           arena_printf(arena, "%s/%s/driver.c", folder, kind)};
    const char **words = arena_zeroed(arena, COUNT_OF(fixed) + build->flags.length, sizeof *words);
    char *rest = arena_printf(arena, "%s", build->flags.chars);
    memcpy(words, fixed, sizeof fixed);
    for (int at = COUNT_OF(fixed); (words[at] = strtok_r(rest, " \t\n", &rest)); at++)
        continue;
    int sink = open(keeps_messages ? arena_printf(arena, "%s/" MESSAGES, folder) : "/dev/null",
                    O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    int cause =
        process_start(&(struct process_options){.words = words, .descriptors = {0, sink, sink}}, &build->compiler);
    if (sink > 0)
        close(sink);
    return cause;
}

/* Wait for every compiler. The instruction set is named only if the failure is that set's own. */
static int collect_libraries(const struct compilation *compilation, const char *folder, const struct build *builds,
                             struct compiled *compiled, struct text *messages, struct arena *arena, struct error *err)
{
    int failed_isa = -1, failure = 0;
    bool has_one = false;
    for (int isa = 0; isa < ISA_LEVELS; isa++) {
        int status = builds[isa].compiler ? process_wait(builds[isa].compiler) : 0;
        if (builds[isa].compiler && failed_isa < 0 &&
            (status || !file_load(arena_printf(arena, "%s/%d.so", folder, isa), &compiled->libraries[isa])))
            failed_isa = isa, failure = status;
        has_one |= compiled->libraries[isa].length > 0;
    }
    file_load(arena_printf(arena, "%s/" MESSAGES, folder), messages);
    if (failed_isa < 0)
        return 0;
    bool names_isa = failed_isa > ISA_LEVEL_BASELINE && (has_one || strstr(text_string(messages), "-mavx"));
    return error_at(err, compilation->place, "%s does not compile%s%s: %s ended with %s", compilation->path,
                    names_isa ? " for " : "", names_isa ? isa_names[failed_isa] : "", compile_compiler(),
                    process_describe(failure).text);
}

/* Pass the compiler's messages on, unless there is a plainer one. */
static int relay_messages(const struct compilation *compilation, const char *kind, const struct text *messages, int rc,
                          struct arena *arena, struct error *err)
{
    const char *placed = includes_with_folder(compilation->source, compilation->path, arena);
    const struct compiler_report report = {kind, compilation->path, tokens_of(placed, arena), text_string(messages),
                                           rc != 0};
    if (mistakes_explain(&report, err))
        return EXIT_INPUT;
    terminal_write(stderr, report.messages);
    return rc;
}

static int run_compilers(const struct compilation *compilation, const struct compiled_kind *kind, struct build *builds,
                         struct compiled *compiled, struct error *err)
{
    struct arena arena = {0};
    struct text folder = {0}, messages = {0};
    struct error unheard;
    int rc = 0, started = 0;
    if (!scratch_make(&folder) || !write_sources(compilation, folder.chars, &arena))
        rc = error_of_machine(err, "cannot write the model's files under $TMPDIR: %s", strerror(errno));
    for (int isa = 0; isa < ISA_LEVELS && rc == 0; isa++) {
        int cause = builds[isa].is_due
                        ? start_compiler(compilation, kind->driver, folder.chars, isa, !started++, &builds[isa], &arena)
                        : 0;
        builds[isa].compiler = cause ? 0 : builds[isa].compiler;
        if (cause)
            rc = error_of_machine(err,
                                  "cannot start the compiler %s: %s; set DROVE_CC, or run 'drove model build %s' where "
                                  "there is one and use that bundle",
                                  compile_compiler(), strerror(cause), compilation->path);
    }
    int built =
        collect_libraries(compilation, text_string(&folder), builds, compiled, &messages, &arena, rc ? &unheard : err);
    if (rc == 0)
        rc = relay_messages(compilation, kind->name, &messages, built, &arena, err);
    for (int isa = 0; isa < ISA_LEVELS && rc == 0 && !build_deps_are_possible(compilation->source); isa++)
        if (builds[isa].is_due)
            cache_store(&builds[isa].entry, &compiled->libraries[isa]);
    text_free(&messages);
    if (rc == 0 && build_deps_are_possible(compilation->source))
        build_deps_list(compile_compiler(), folder.chars, &compiled->build_deps);
    scratch_remove(&folder);
    arena_free(&arena);
    return rc;
}

/* Only the compiler can say which files a model's build dependencies are. */
static bool is_cached(const struct compilation *compilation, struct build *build, struct text *library)
{
    return !compilation->is_strict && !build_deps_are_possible(compilation->source) &&
           cache_fetch(&build->entry, library);
}

static int build_libraries(const struct compilation *compilation, const struct compiled_kind *kind,
                           struct compiled *compiled, struct error *err)
{
    struct build builds[ISA_LEVELS] = {{0}};
    bool any_is_due = false;
    unsigned isas = kind->has_vectors ? compilation->isas : 1U << ISA_LEVEL_BASELINE;
    for (enum isa isa = 0; isa < ISA_LEVELS; isa++) {
        plan_build(compilation, isa, &builds[isa]);
        any_is_due |= builds[isa].is_due =
            isas >> isa & 1U && !is_cached(compilation, &builds[isa], &compiled->libraries[isa]);
    }
    int rc = any_is_due ? run_compilers(compilation, kind, builds, compiled, err) : 0;
    for (struct build *build = builds; build < builds + ISA_LEVELS; build++) {
        cache_close(&build->entry);
        text_free(&build->flags);
        text_free(&build->identity);
    }
    return rc;
}

static int check_and_build(const struct compilation *compilation, const struct compiled_kind *kind,
                           struct tokens tokens, struct compiled *compiled, struct error *err)
{
    int rc = declarations_check(kind->name, tokens, compilation->path, err);
    if (rc)
        return rc;
    rc = build_libraries(compilation, kind, compiled, err);
    const char *lacking = rc == EXIT_INPUT ? rules_find_lacking(kind->name, tokens) : NULL;
    if (lacking)
        return error_at(err, compilation->place,
                        "%s does not compile: it must define %s; 'drove model new %s' writes an example",
                        compilation->path, lacking, kind->name);
    if (rc)
        return rc;
    return rules_check_called(kind->name, tokens, compilation->path, err);
}

int compile_model(const struct compilation *compilation, struct compiled *compiled, struct error *err)
{
    const struct compiled_kind *kind;
    struct arena arena = {0};
    const char *placed = includes_with_folder(compilation->source, compilation->path, &arena);
    int rc = find_kind(compilation, &kind, err);
    if (rc == 0)
        rc = check_and_build(compilation, kind, tokens_of(placed, &arena), compiled, err);
    arena_free(&arena);
    return rc;
}
