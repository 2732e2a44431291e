#include "cli/complete.h"

#include "cli/job_options.h"
#include "io/results/export.h"
#include "jit/bundle.h"
#include "load/graph.h"
#include "measure/reducer.h"
#include "model/catalogue.h"
#include "model_tools/files.h"
#include "plan/design.h"
#include "plan/value.h"

#include <ctype.h>
#include <string.h>

enum { MAX_OPERANDS = 8 };

struct query {
    struct arena arena;
    const struct command_row *command;
    const char *operands[MAX_OPERANDS]; /* the first of those before the word */
    int operand_count;
    const char *word;                  /* that is being typed */
    const char *lead;                  /* its start, up to the part that offers are for */
    const struct drove_schema *schema; /* of the built-in model that the line names; else empty */
};

static void offer(struct query *query, const char *kind, const char *text, const char *mark)
{
    const char *whole = arena_printf(&query->arena, "%s%s%s", query->lead, text, mark);
    if (strncmp(whole, query->word, strlen(query->word)) == 0)
        printf("%s %s\n", kind, whole);
}

static void offer_words(struct query *query, struct names names)
{
    for (int at = 0; at < names.count; at++)
        offer(query, "word", names_at(names, at), "");
}

static void offer_stems(struct query *query, struct names names, const char *mark)
{
    for (int at = 0; at < names.count; at++)
        offer(query, "stem", names_at(names, at), mark);
}

/* If `mark` has been typed, make offers for what follows it, and return what came before. Else NULL. */
static const char *pass_mark(struct query *query, char mark)
{
    const char *rest = query->word + strlen(query->lead), *found = strchr(rest, mark);
    if (!found)
        return NULL;
    query->lead = arena_printf(&query->arena, "%.*s", (int)(found + 1 - query->word), query->word);
    return arena_printf(&query->arena, "%.*s", (int)(found - rest), rest);
}

static void offer_setting(struct query *query)
{
    struct names ids = NAMES(query->schema->params, query->schema->param_count);
    const char *id = pass_mark(query, '=');
    if (!id) {
        offer_stems(query, ids, "=");
        return;
    }
    int index = names_find(ids, id);
    const char *labels = index < 0 ? NULL : value_labels(&query->schema->params[index]);
    for (char *rest = labels ? arena_printf(&query->arena, "%s", labels) : NULL; rest;)
        offer(query, "word", strsep(&rest, "|"), "");
}

/* One alternative of a form in the tables, such as FILE.h5 or ID=VALUE. One in lower case stands for itself. */
static void offer_form(struct query *query, const char *form)
{
    const struct drove_schema *schema = query->schema;
    if (islower((unsigned char)*form)) {
        offer(query, "word", form, "");
    } else if (strchr(form, '.')) {
        printf("file %s\n", strchr(form, '.'));
    } else if (strcmp(form, "FOLDER") == 0) {
        puts("folder");
    } else if (strcmp(form, "MODEL") == 0) {
        offer_words(query, NAMES(catalogue, catalogue_size));
        puts("file .c\nfile " BUNDLE_ENDING);
    } else if (strcmp(form, "KIND") == 0) {
        offer_words(query, model_files_templates());
    } else if (strncmp(form, "ID=", 3) == 0) {
        offer_setting(query);
    } else if (strcmp(form, "ID@TICK") == 0) {
        offer_stems(query, NAMES(schema->actions, schema->action_count), "@");
    } else if (strcmp(form, "NAME=FILE") == 0) {
        if (pass_mark(query, '='))
            puts("file");
        else
            offer_stems(query, NAMES(schema->inputs, schema->input_count), "=");
    } else if (strcmp(form, "STAT:KIND") == 0) {
        if (pass_mark(query, ':'))
            offer_words(query, reducer_kind_names());
        else
            offer_stems(query, NAMES(schema->stats, schema->stat_count), ":");
    }
}

static void offer_forms(struct query *query, const char *forms)
{
    for (char *rest = arena_printf(&query->arena, "%s", forms); rest;)
        offer_form(query, strsep(&rest, "|"));
}

static void offer_value(struct query *query, enum option_id id)
{
    switch (id) {
    case OPTION_BACKEND:
        offer_words(query, job_options_backend_names());
        break;
    case OPTION_ISA:
        offer(query, "word", "auto", "");
        offer_words(query, NAMES_OF(isa_names));
        break;
    case OPTION_POLICY:
        offer_words(query, NAMES_OF(policy_names));
        break;
    case OPTION_PRESET:
        offer_words(query, NAMES_OF(graph_presets));
        break;
    case OPTION_TABLE:
        offer_words(query, export_table_names());
        break;
    case OPTION_SAMPLE:
        for (int at = 0; at < design_names().count; at++)
            if (design_takes_samples(design_at(at)))
                offer(query, "stem", design_at(at)->name, ":");
        break;
    default:
        offer_forms(query, option_row(id)->form);
    }
}

/* OPTIONS unless the command has an option of this name that takes a value. */
static enum option_id find_with_value(const struct query *query, const char *name)
{
    for (enum option_id id = 0; id < OPTIONS; id++) {
        const struct option_row *option = option_row(id);
        if ((option->group & query->command->groups) && option->form && strcmp(option->name, name) == 0)
            return id;
    }
    return OPTIONS;
}

static void offer_options(struct query *query)
{
    const char *name = pass_mark(query, '=');
    if (name) {
        enum option_id id = find_with_value(query, name);
        if (id != OPTIONS)
            offer_value(query, id);
        return;
    }
    for (enum option_id id = 0; id < OPTIONS; id++)
        if (option_row(id)->group & query->command->groups)
            offer(query, "word", option_row(id)->name, "");
    offer(query, "word", "--help", "");
}

/* What comes next in one form of a command, such as "new KIND NAME". NULL if the line has left it, or is past it. */
static const char *next_operand(const struct query *query, char *usage)
{
    for (int at = 0; usage; at++) {
        char *form = strsep(&usage, " "), *ellipsis = strstr(form, "...");
        form += *form == '[';
        form[strcspn(form, "]")] = '\0';
        if (ellipsis)
            *ellipsis = '\0';
        if (*form == '-' || strcmp(form, "options") == 0 || at == MAX_OPERANDS)
            return NULL;
        if (ellipsis || at == query->operand_count)
            return form;
        if (islower((unsigned char)*form) && strcmp(form, query->operands[at]) != 0)
            return NULL;
    }
    return NULL;
}

/* Returns whether the command takes another. */
static bool offer_operands(struct query *query)
{
    bool takes_another = false;
    for (const char *usage = query->command->usage; usage;) {
        const char *end = strstr(usage, " | ");
        int length = end ? (int)(end - usage) : (int)strlen(usage);
        const char *forms = next_operand(query, arena_printf(&query->arena, "%.*s", length, usage));
        if (forms)
            offer_forms(query, forms);
        takes_another |= forms != NULL;
        usage = end ? end + strlen(" | ") : NULL;
    }
    return takes_another;
}

/* `words` follow the command's name. */
static void complete_arguments(struct query *query, char *const *words)
{
    enum option_id awaiting = OPTIONS;
    for (; words[1]; words++) {
        if (awaiting == OPTIONS && **words != '-' && query->operand_count < MAX_OPERANDS)
            query->operands[query->operand_count++] = *words;
        awaiting = find_with_value(query, *words);
    }
    int model = query->operand_count ? names_find(NAMES(catalogue, catalogue_size), query->operands[0]) : -1;
    if (model >= 0)
        query->schema = &catalogue[model].builds[ISA_LEVEL_BASELINE]->schema;
    if (awaiting != OPTIONS && strncmp(query->word, "--", 2) != 0)
        offer_value(query, awaiting);
    else if (*query->word == '-' || !offer_operands(query))
        offer_options(query);
}

void complete_print(const struct command_row *commands, int count, char *const *words)
{
    static const struct drove_schema no_schema;
    struct query query = {.word = "", .lead = "", .schema = &no_schema};
    int given = 0;
    while (words[given])
        query.word = words[given++];
    int index = given > 1 ? names_find(NAMES(commands, count), words[0]) : -1;
    if (index >= 0) {
        query.command = &commands[index];
        complete_arguments(&query, words + 1);
    } else if (given <= 1 && *query.word == '-') {
        offer(&query, "word", "--help", "");
        offer(&query, "word", "--version", "");
    } else if (given <= 1 || (given == 2 && strcmp(words[0], "help") == 0)) {
        offer_words(&query, NAMES(commands, count));
    }
    arena_free(&query.arena);
}
