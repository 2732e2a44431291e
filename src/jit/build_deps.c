#include "jit/build_deps.h"

#include "base/files.h"
#include "base/hash.h"
#include "base/process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_NESTING = 8 };

/* Options that change no result, or only through the files that they lead to. Drove's own come after them, and keep
 * any level of optimisation to the same arithmetic. */
static const char *const harmless[] = {"-g*",
                                       "-w",
                                       "-W*",
                                       "-pedantic*",
                                       "-f*opt-info*",
                                       "-Rpass*",
                                       "-f*diagnostics*",
                                       "-fdump-*",
                                       "-f*sanitize*",
                                       "-f*omit-frame-pointer",
                                       "-f*stack-protector*",
                                       "-f*-prefix-map=*",
                                       "-fPIC",
                                       "-fpic",
                                       "-O",
                                       "-O[0-3gsz]",
                                       "-mtune=*",
                                       "-pipe",
                                       "-save-temps*",
                                       "-v",
                                       "-lm",
                                       "-[ILJ]*",
                                       "-iquote*",
                                       "-include*",
                                       "-imacros*",
                                       "-rpath*",
                                       "--rpath*"};
/* Those whose value may be the next word. */
static const char *const with_values[] = {"-D",     "-U",          "-I",       "-L",       "-J",
                                          "-l",     "-iquote",     "-isystem", "-include", "-imacros",
                                          "-rpath", "-rpath-link", "--rpath"};
static const char *const for_headers[] = {"-[DUIJO]*", "-iquote*", "-idirafter*", "-include*", "-imacros*",
                                          "-std=*",    "-m*",      "-fopenmp",    "-pthread"};
static const char *const c_sources[] = {"*.[cCS]", "*.cc", "*.cpp", "*.cxx"};
static const char *const fortran_sources[] = {"*.[fF]", "*.[fF][90][0-9]", "*.for", "*.FOR"};
static const char *const shared_libraries[] = {"*.so", "*.so.[0-9]*"};
static const char *const of_the_system[] = {"/lib/*", "/lib64/*", "/usr/lib/*", "/usr/lib64/*", "/usr/include/*"};

struct listing {
    struct arena arena;
    const char *compiler, *folder;
    const char **words; /* with each value joined to its option */
    int count;
    struct depends *found;
};

static bool matches(struct names patterns, const char *word)
{
    for (int at = 0; at < patterns.count; at++)
        if (fnmatch(names_at(patterns, at), word, 0) == 0)
            return true;
    return false;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_file(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
}

static void take_word(struct listing *listing, const char *word)
{
    if (listing->count && names_find(NAMES_OF(with_values), listing->words[listing->count - 1]) >= 0)
        word = arena_printf(&listing->arena, "%s%s", listing->words[--listing->count], word);
    /* The compiler would leave such a folder's headers out of its list. */
    if (starts_with(word, "-isystem") && word[strlen("-isystem")])
        word = arena_printf(&listing->arena, "-I%s", word + strlen("-isystem"));
    if (strcmp(word, "-Xlinker") == 0)
        return;
    listing->words = alloc_resize(listing->words, (size_t)listing->count + 1, sizeof *listing->words);
    listing->words[listing->count++] = word;
}

/* What is passed on to the linker or preprocessor, and what an @file holds, is taken as if it were given directly. */
static void take_words(struct listing *listing, const char *text, const char *separators, int depth)
{
    char *rest = arena_printf(&listing->arena, "%s", text);
    for (const char *word; (word = strtok_r(rest, separators, &rest));) {
        struct text more = {0};
        if (fnmatch("-W[alp],*", word, 0) == 0)
            take_words(listing, word + strlen("-Wl,"), ",", depth);
        else if (*word == '@' && depth < MOST_NESTING && file_load(word + 1, &more))
            take_words(listing, text_string(&more), " \t\r\n\"'", depth + 1);
        else
            take_word(listing, word);
        text_free(&more);
    }
}

/* By its name alone, so that a study's folder may move. */
static void add_file(struct listing *listing, const char *path)
{
    const char *slash = strrchr(path, '/');
    depends_add_hashed(listing->found, slash ? slash + 1 : path, depends_hash_file(path));
}

static void add_option(struct listing *listing, const char *option)
{
    depends_add_hashed(listing->found, option, hash_bytes(0, option, strlen(option)));
}

/* Add the archive that -l names, and return whether the library is in a folder of the user's. */
static bool add_library(struct listing *listing, const char *name)
{
    struct text folders = {0};
    const char *more = getenv("LIBRARY_PATH");
    for (int at = 0; at < listing->count; at++)
        if (starts_with(listing->words[at], "-L"))
            text_printf(&folders, "%s:", listing->words[at] + strlen("-L"));
    char *rest = arena_printf(&listing->arena, "%s%s", text_string(&folders), more ? more : "");
    text_free(&folders);
    for (const char *folder; (folder = strtok_r(rest, ":", &rest));) {
        const char *archive = *name == ':' ? arena_printf(&listing->arena, "%s/%s", folder, name + 1)
                                           : arena_printf(&listing->arena, "%s/lib%s.a", folder, name);
        if (matches(NAMES_OF(of_the_system), archive))
            continue;
        if (is_file(archive) && !matches(NAMES_OF(shared_libraries), archive))
            add_file(listing, archive);
        if (is_file(archive) || is_file(arena_printf(&listing->arena, "%s/lib%s.so", folder, name)))
            return true;
    }
    return false;
}

/* Of the options for one macro, the last holds. */
static bool is_overridden(const struct listing *listing, int index)
{
    const char *word = listing->words[index];
    size_t length = strcspn(word, "=");
    for (int at = index + 1; at < listing->count && fnmatch("-[DU]?*", word, 0) == 0; at++) {
        const char *later = listing->words[at];
        if (fnmatch("-[DU]?*", later, 0) == 0 && strcspn(later, "=") == length &&
            strncmp(word + 2, later + 2, length - 2) == 0)
            return true;
    }
    return false;
}

/* The rule that the compiler wrote for make, in which a backslash escapes a blank or continues a line. */
static void add_prerequisites(struct listing *listing, const char *rule)
{
    struct text path = {0};
    const char *colon = strstr(rule, ": ");
    for (const char *at = colon ? colon + 1 : ""; *at; at++) {
        bool is_escaped = (*at == '\\' && (at[1] == ' ' || at[1] == '#')) || (*at == '$' && at[1] == '$');
        if (is_escaped || !strchr(" \n\\", *at)) {
            at += is_escaped;
            text_add(&path, at, 1);
            continue;
        }
        if (path.length && !starts_with(path.chars, listing->folder) && !matches(NAMES_OF(of_the_system), path.chars))
            add_file(listing, path.chars);
        text_clear(&path);
    }
    text_free(&path);
}

/* The compiler would leave the headers of $C_INCLUDE_PATH out of its list, even where -I names the same folder. */
static const char **environment_for_listing(struct arena *arena)
{
    size_t count = 0;
    while (environ[count])
        count++;
    const char **kept = arena_zeroed(arena, count + 1, sizeof *kept), **next = kept;
    for (size_t at = 0; at < count; at++)
        if (!starts_with(environ[at], "C_INCLUDE_PATH="))
            *next++ = environ[at];
    return kept;
}

/* The source has compiled, so this has nothing to say that has not been said. */
static void add_headers(struct listing *listing, const char *source, const char *language_option)
{
    const char *rule_path = arena_printf(&listing->arena, "%s/headers", listing->folder);
    const char *fixed[] = {listing->compiler, "-MM",           "-MF",
                           rule_path,         language_option, "-O3",
                           "-D_GNU_SOURCE",   source,          arena_printf(&listing->arena, "-I%s", listing->folder)};
    const char **words = arena_zeroed(&listing->arena, (size_t)(COUNT_OF(fixed) + listing->count) + 1, sizeof *words);
    memcpy(words, fixed, sizeof fixed);
    for (int at = 0, count = COUNT_OF(fixed); at < listing->count; at++)
        if (matches(NAMES_OF(for_headers), listing->words[at]))
            words[count++] = listing->words[at];
    int sink = open("/dev/null", O_WRONLY | O_CLOEXEC);
    pid_t compiler;
    struct process_options options = {
        .words = words, .environment = environment_for_listing(&listing->arena), .descriptors = {0, sink, sink}};
    if (process_start(&options, &compiler) == 0)
        process_wait(compiler);
    if (sink > 0)
        close(sink);
    struct text rule = {0};
    file_load(rule_path, &rule);
    unlink(rule_path);
    add_prerequisites(listing, text_string(&rule));
    text_free(&rule);
}

static void add_word(struct listing *listing, int index)
{
    const char *word = listing->words[index];
    if (matches(NAMES_OF(harmless), word) || is_overridden(listing, index) ||
        (starts_with(word, "-l") && add_library(listing, word + strlen("-l"))))
        return;
    if (!is_file(word) || matches(NAMES_OF(of_the_system), word))
        add_option(listing, word);
    else if (!matches(NAMES_OF(shared_libraries), word))
        add_file(listing, word);
    if (*word != '-' && matches(NAMES_OF(c_sources), word))
        add_headers(listing, word, "-w");
    if (*word != '-' && matches(NAMES_OF(fortran_sources), word))
        add_headers(listing, word, "-cpp");
}

/* The folders that the environment adds to the compiler's search for headers, as -I options. */
static void take_header_folders(struct listing *listing)
{
    static const char *const variables[] = {"CPATH", "C_INCLUDE_PATH"};
    for (int at = 0; at < COUNT_OF(variables); at++) {
        const char *given = getenv(variables[at]);
        for (char *rest = given && *given ? arena_printf(&listing->arena, "%s", given) : NULL; rest;) {
            const char *folder = strsep(&rest, ":");
            take_word(listing, arena_printf(&listing->arena, "-I%s", *folder ? folder : "."));
        }
    }
}

/* With no options, a header of the user's has an absolute path, or is in one of those folders. Modules on a cluster
 * nearly always set them, so that alone must not cost a model the cache. */
bool build_deps_are_possible(const char *source)
{
    const char *given = getenv("DROVE_CFLAGS");
    bool is_possible = given && *given;
    struct listing folders = {0};
    take_header_folders(&folders);
    for (const char *at = source; !is_possible && (at = strstr(at, "include"));) {
        at += strlen("include");
        at += strspn(at, " \t");
        if (*at != '"' && *at != '<')
            continue;
        is_possible = at[1] == '/';
        for (int folder = 0; folder < folders.count; folder++)
            is_possible |= is_file(arena_printf(&folders.arena, "%s/%.*s", folders.words[folder] + strlen("-I"),
                                                (int)strcspn(at + 1, "\">\n"), at + 1));
    }
    free(folders.words);
    arena_free(&folders.arena);
    return is_possible;
}

bool build_deps_lead_to(const char *header)
{
    static const char *const options[] = {"-I", "-iquote", "-idirafter"};
    const char *given = getenv("DROVE_CFLAGS");
    struct listing listing = {0};
    bool is_found = false;
    take_words(&listing, given ? given : "", " \t\n", 0);
    take_header_folders(&listing);
    for (int at = 0; at < listing.count; at++)
        for (const char *const *option = options; option < options + COUNT_OF(options); option++)
            is_found |= starts_with(listing.words[at], *option) &&
                        is_file(arena_printf(&listing.arena, "%s/%s", listing.words[at] + strlen(*option), header));
    free(listing.words);
    arena_free(&listing.arena);
    return is_found;
}

void build_deps_list(const char *compiler, const char *folder, struct text *lines)
{
    const char *given = getenv("DROVE_CFLAGS");
    struct listing listing = {.compiler = compiler, .folder = folder, .found = depends_create("")};
    take_words(&listing, given ? given : "", " \t\n", 0);
    take_header_folders(&listing);
    for (int at = 0; at < listing.count; at++)
        add_word(&listing, at);
    add_headers(&listing, arena_printf(&listing.arena, "%s/model.c", folder), "-std=c11");
    depends_write(listing.found, false, lines);
    depends_destroy(listing.found);
    free(listing.words);
    arena_free(&listing.arena);
}

void build_deps_list_loaded(void *handle, struct text *paths)
{
    struct link_map *library = NULL;
    dlinfo(handle, RTLD_DI_LINKMAP, (void *)&library);
    while (library && (library = library->l_next)) {
        const char *name = library->l_name;
        if (!matches(NAMES_OF(of_the_system), name))
            text_printf(paths, "%s%s\n", strchr(name, '/') ? "" : "./", name);
    }
}
