#include "jit/includes.h"

#include "base/files.h"
#include "base/text.h"
#include "formats/text_file.h"
#include "jit/build_deps.h"
#include "jit/tokens.h"
#include "model/lexer.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_NESTING = 64, MOST_FILES = 1000, LARGEST_SOURCE = 64 << 20 };

struct source_file {
    const char *name, *path, *text; /* the first is from the model's folder */
    bool is_once, has_guard;
    bool is_open; /* its text is being added */
};

struct joining {
    const char *folder; /* the model's, with its slash, or empty */
    struct source_file files[MOST_FILES];
    int count, depth;
    struct text source;
    struct arena *arena;
    struct error *err;
};

static const char *folder_of(const char *path, struct arena *arena)
{
    const char *slash = strrchr(path, '/');
    return arena_printf(arena, "%.*s", slash ? (int)(slash + 1 - path) : 0, path);
}

/* A mark's name is a string of C, and is shown on terminals. */
static void add_name(struct text *source, const char *name)
{
    for (; *name; name++)
        text_add(source, *name == '"' || *name == '\\' || iscntrl((unsigned char)*name) ? "_" : name, 1);
}

static void add_mark(struct text *source, int line, const char *name)
{
    text_printf(source, "#line %d \"", line);
    add_name(source, name);
    text_puts(source, "\"\n");
}

static void find_guards(struct source_file *file)
{
    struct arena arena = {0};
    const struct tokens tokens = tokens_of(file->text, &arena);
    for (const struct token *at = tokens.first; at < tokens.end; at++)
        file->is_once |= at->starts_directive && token_is(at + 1, "pragma") && token_is(at + 2, "once");
    const struct token *first = tokens.first;
    file->has_guard =
        file->is_once || (first->starts_directive &&
                          (token_is(first + 1, "ifndef") || (token_is(first + 1, "if") && token_is(first + 2, "!"))));
    arena_free(&arena);
}

static int open_file(struct joining *joining, const char *name, struct place named_at, struct source_file **file)
{
    const char *path = arena_printf(joining->arena, "%s%s", joining->folder, name);
    for (*file = joining->files; *file < joining->files + joining->count; ++*file)
        if (file_is_same((*file)->path, path))
            return 0;
    if (joining->count == MOST_FILES)
        return error_at(joining->err, named_at, "a model may have at most %d files", MOST_FILES);
    char *text;
    int rc = text_file_read(path, named_at, joining->arena, &text, joining->err);
    if (rc)
        return rc;
    joining->files[joining->count++] = (struct source_file){.name = name, .path = path, .text = text};
    find_guards(*file);
    return 0;
}

static bool is_there(const struct joining *joining, const char *name)
{
    struct stat facts;
    return stat(arena_printf(joining->arena, "%s%s", joining->folder, name), &facts) == 0 && !S_ISDIR(facts.st_mode);
}

/* Beside the file that asks, as C has it, or else beside the model. NULL if it is for the compiler to find. */
static const char *find_file(const struct joining *joining, const struct source_file *asker, const char *name)
{
    if (*name == '/' || strncmp(name, "drove/", strlen("drove/")) == 0)
        return NULL;
    const char *sibling = arena_printf(joining->arena, "%s%s", folder_of(asker->name, joining->arena), name);
    if (asker != joining->files && is_there(joining, sibling))
        return sibling;
    return is_there(joining, name) && !build_deps_lead_to(name) ? name : NULL;
}

/* Past blanks and comments, within a line. */
static const char *past_gaps(const char *at)
{
    while (*at != '\n' && lexer_gap_length(at))
        at += lexer_gap_length(at);
    return at;
}

static bool is_word(const char *at, const char *word)
{
    return *at && lexer_token_length(at) == strlen(word) && strncmp(at, word, strlen(word)) == 0;
}

static int add_text(struct joining *joining, struct source_file *file);

/* A file that includes itself through others is left out there, as its guard would have it. */
static int add_included(struct joining *joining, const char *name, struct place place)
{
    struct text *source = &joining->source;
    struct source_file *file;
    int rc = open_file(joining, name, place, &file);
    if (rc || (file->is_open && file->has_guard))
        return rc;
    if (file->is_open || joining->depth == MOST_NESTING)
        return error_at(joining->err, place, "%.300s includes itself, or is nested too deeply; give it #pragma once",
                        file->path);
    if (source->length > LARGEST_SOURCE)
        return error_at(joining->err, place, "with all that it includes, a model may have at most 64 MiB of source");
    if (file->is_once)
        text_printf(source, "#ifndef DROVE_INCLUDED_%td\n#define DROVE_INCLUDED_%td\n", file - joining->files,
                    file - joining->files);
    add_mark(source, 1, file->name);
    rc = add_text(joining, file);
    /* The first line break may follow a backslash. */
    text_puts(source, file->is_once ? "\n\n#endif\n" : "\n\n");
    return rc;
}

/* A compiler passes over the marks in a branch that it skips, so each branch of an #if is followed by another. */
static int add_text(struct joining *joining, struct source_file *file)
{
    struct text *source = &joining->source;
    bool starts_line = true, has_included = false, needs_mark = false;
    int line = 1, rc = 0;
    file->is_open = true;
    joining->depth++;
    for (const char *at = file->text; *at && rc == 0;) {
        size_t gap = lexer_gap_length(at), length = gap ? gap : lexer_token_length(at);
        const char *directive = starts_line && *at == '#' ? past_gaps(at + 1) : "";
        const char *quoted = is_word(directive, "include") ? past_gaps(directive + strlen("include")) : "";
        int name_length = *quoted == '"' ? (int)lexer_token_length(quoted) - 2 : 0;
        const char *name = name_length > 0 && quoted[1 + name_length] == '"'
                               ? find_file(joining, file, arena_printf(joining->arena, "%.*s", name_length, quoted + 1))
                               : NULL;
        length = name ? (size_t)(quoted + name_length + 2 - at) : length;
        if (name)
            rc = add_included(joining, name, (struct place){file->path, line});
        else
            text_add(source, at, length);
        has_included |= name != NULL;
        needs_mark |=
            has_included && (is_word(directive, "else") || is_word(directive, "elif") || is_word(directive, "endif"));
        bool ends_line = *at == '\n' && (at == file->text || at[-1] != '\\');
        starts_line = ends_line || (gap && starts_line);
        for (; length; length--)
            line += *at++ == '\n';
        if (name || (needs_mark && ends_line))
            add_mark(source, line, file->name);
        needs_mark &= !ends_line;
    }
    joining->depth--;
    file->is_open = false;
    return rc;
}

int includes_read_model(const char *path, struct place named_at, struct arena *arena, const char **source,
                        struct error *err)
{
    struct joining joining = {.folder = folder_of(path, arena), .arena = arena, .err = err};
    struct source_file *model;
    int rc = open_file(&joining, path + strlen(joining.folder), named_at, &model);
    if (rc == 0 && (rc = add_text(&joining, model)) == 0)
        *source = arena_printf(arena, "%s", text_string(&joining.source));
    text_free(&joining.source);
    return rc;
}

const char *includes_with_folder(const char *source, const char *path, struct arena *arena)
{
    const char *folder = folder_of(path, arena);
    struct text placed = {0};
    for (size_t length; *source; source += length) {
        struct line_mark mark = lexer_line_mark(source);
        size_t before = mark.line && *mark.file != '/' ? (size_t)(mark.file - source) : 0;
        length = strcspn(source, "\n");
        length += source[length] != 0;
        text_add(&placed, source, before);
        add_name(&placed, before ? folder : "");
        text_add(&placed, source + before, length - before);
    }
    source = arena_printf(arena, "%s", text_string(&placed));
    text_free(&placed);
    return source;
}
