#include "gpu/source.h"

#include "model/embedded.h"
#include "model/lexer.h"

#include <stdio.h>
#include <string.h>

static const struct embedded_file *included_by(const char *line)
{
    char name[64];
    if (line[strspn(line, " \t")] != '#' || sscanf(line, " # include %*1[\"<]%63[^\">\n]", name) != 1)
        return NULL;
    /* What only the host includes would be skipped anyway, so it is left out. */
    return strstr(name, "_host.h") ? NULL : embedded_find(name);
}

void source_add(struct text *source, const char *name, const char *text)
{
    text_printf(source, "#line 1 \"%s\"\n", name);
    for (struct line_mark origin = {1, name, (int)strlen(name), 0}; *text;) {
        struct line_mark mark = lexer_line_mark(text);
        origin.line++;
        origin = mark.line ? mark : origin;
        const struct embedded_file *file = included_by(text);
        size_t length = strcspn(text, "\n");
        if (file) {
            source_add(source, file->name, file->text);
            text_printf(source, "#line %d \"%.*s\"", origin.line, origin.file_length, origin.file);
        } else {
            text_add(source, text, length);
        }
        text_puts(source, "\n");
        text += length + (text[length] != 0);
    }
}

void source_add_model(struct text *source, const struct catalogue_entry *model)
{
    /* Names that a C programmer may take, which OpenCL C has taken too. No driver uses them in its sense. */
    static const char *const taken[] = {
        "all",    "any",     "clamp",     "complex", "constant",   "cross",  "degrees", "distance",  "dot",
        "fract",  "generic", "global",    "half",    "imaginary",  "kernel", "length",  "local",     "max",
        "min",    "mix",     "normalize", "pipe",    "private",    "quad",   "radians", "read_only", "read_write",
        "rotate", "select",  "shuffle",   "sign",    "smoothstep", "step",   "uniform", "write_only"};
    for (size_t at = 0; at < sizeof taken / sizeof *taken; at++)
        text_printf(source, "#undef %s\n#define %s drove_own_%s\n", taken[at], taken[at], taken[at]);
    /* common/portable.h says so too, but too late for a function that comes before the model includes it. */
    text_puts(source, "#pragma OPENCL FP_CONTRACT OFF\n");
    char file[128];
    snprintf(file, sizeof file, "%s.c", model->name);
    source_add(source, file, model->source);
}
