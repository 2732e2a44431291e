#include "jit/declarations.h"

#include "base/names.h"

#include <stdio.h>
#include <string.h>

#define PHASED "grid, agents, network"
#define EVERY_KIND "automaton, " PHASED ", sequential, serial"

enum form { FORM_VALUE, FORM_FLAG, FORM_LIST, FORM_LIST_OR_EMPTY };

static const struct declaration {
    const char *name, *kinds;
    enum form form;
    const char *entries;     /* of a list, each between blanks */
    const char *agents_need; /* another declaration, without which it means nothing to agents */
    bool is_read_by_phased;  /* by their shared driver, so none of them can have the name for its own use */
} declarations[] = {
    /* Other kinds begin below these, so that their models may use the names as they like. */
    {"FIELDS", "sequential", FORM_LIST_OR_EMPTY, " FIELD ARRAY ", NULL, false},
    {"CELL_FIELDS", "sequential", FORM_LIST, " FIELD ARRAY ", NULL, false},
    {"EDGE_FIELDS", "sequential", FORM_LIST, " FIELD ARRAY ", NULL, false},
    {"WORLD_FIELDS", "sequential", FORM_LIST, " FIELD ARRAY ", NULL, false},
    {"TYPES", "sequential", FORM_LIST, " TYPE EMPTY_TYPE FIELD ARRAY ", NULL, false},
    {"STAGES", "sequential", FORM_LIST, " EACH_AGENT EACH_OF EACH_CELL ONCE ", NULL, false},
    {"EVENTS", "sequential", FORM_LIST, " EVENT ", NULL, false},
    {"TABLE", "sequential", FORM_LIST, " COLUMN ", NULL, false},
    {"ONE_PER_CELL", "sequential", FORM_FLAG, "", NULL, false},
    {"SPACE", "sequential", FORM_VALUE, "", NULL, false},
    {"BOUNDARY", "sequential", FORM_VALUE, "", NULL, false},
    {"WORLD_SIZE", "sequential", FORM_VALUE, "", NULL, false},
    {"WORLD_HEIGHT", "sequential", FORM_VALUE, "", NULL, false},
    {"WORLD_DEPTH", "sequential", FORM_VALUE, "", NULL, false},
    {"GRID_SIZE", "sequential", FORM_VALUE, "", NULL, false},
    {"NEIGHBOURS", "sequential", FORM_VALUE, "", NULL, false},
    {"REACH", "sequential", FORM_VALUE, "", NULL, false},
    {"NETWORK", "sequential", FORM_VALUE, "", NULL, false},
    {"AVERAGE_DEGREE", "sequential", FORM_VALUE, "", NULL, false},
    {"NUM_AGENTS", "sequential", FORM_VALUE, "", NULL, false},
    {"ACTIVATION", "sequential", FORM_VALUE, "", NULL, false},
    {"ABOUT", EVERY_KIND, FORM_VALUE, "", NULL, false},
    {"PARAMS", EVERY_KIND, FORM_LIST_OR_EMPTY, " REAL FLOAT INTEGER BOOL CHOICE ", NULL, false},
    {"STATS", EVERY_KIND, FORM_LIST, " STAT STAT_BY ", NULL, false},
    {"NAMED_AXES", EVERY_KIND, FORM_LIST, " AXIS NUMERIC_AXIS ", NULL, false},
    {"DATA_INPUTS", EVERY_KIND, FORM_LIST, " VECTOR MATRIX DATA_TABLE DATA_COLUMN ", NULL, false},
    {"ACTIONS", EVERY_KIND, FORM_LIST_OR_EMPTY, " ACTION ACTION_WITH_CELLS ", NULL, false},
    {"STATE_HAS_NO_POINTERS", "serial", FORM_FLAG, "", NULL, false},
    {"STATE_HAS_SAVE_AND_LOAD", "serial", FORM_FLAG, "", NULL, false},
    {"STATES", "automaton", FORM_VALUE, "", NULL, false},
    {"STATE_NAMES", "automaton", FORM_VALUE, "", NULL, false},
    {"COUNTED", "automaton", FORM_VALUE, "", NULL, false},
    {"NEIGHBOURS", "automaton", FORM_VALUE, "", NULL, false},
    {"UPDATE", "automaton", FORM_VALUE, "", NULL, false},
    {"CENSUS", "automaton", FORM_VALUE, "", NULL, false},
    {"CLUSTERED_STATE", "automaton", FORM_VALUE, "", NULL, false},
    {"BOUNDARY", "automaton, grid, agents", FORM_VALUE, "", NULL, false},
    {"GRID_SIZE", "automaton, grid", FORM_VALUE, "", NULL, false},
    {"FIELDS", PHASED, FORM_LIST, " FIELD ", NULL, false},
    {"SUMS", PHASED, FORM_LIST, " SUM ", NULL, false},
    {"CENSUS_MEASURES", PHASED, FORM_LIST, " HISTOGRAM EXTREMES DISTRIBUTION CLUSTERS REGIONS ", NULL, false},
    {"TABLE", PHASED, FORM_LIST, " COLUMN ", NULL, false},
    {"READS_STATS", PHASED, FORM_FLAG, "", NULL, false},
    {"REACH", "grid, agents", FORM_VALUE, "", "LAYERS", false},
    {"NUM_AGENTS", "agents, network", FORM_VALUE, "", NULL, false},
    {"SENSES", "agents, network", FORM_LIST, " SENSE ", NULL, true},
    {"SENSED_IF", "agents, network", FORM_VALUE, "", NULL, false},
    {"WORLD_SIZE", "agents", FORM_VALUE, "", NULL, false},
    {"CLAIMS", "agents", FORM_FLAG, "", NULL, true},
    {"MAX_AGENTS", "agents", FORM_VALUE, "", NULL, true},
    {"LAYERS", "agents", FORM_LIST, " FIELD ", NULL, true},
    {"LAYER_REACH", "agents", FORM_VALUE, "", "LAYERS", false},
    {"DEPOSITS", "agents", FORM_LIST_OR_EMPTY, " LARGEST ADDED ", NULL, true},
    {"TICK_STAGES", PHASED, FORM_LIST, " EACH_CELL EACH_AGENT EACH_NODE EACH_EDGE SENSING CLAIMING ROUNDS ", NULL,
     true},
    {"THREE_DIMENSIONS", "grid, agents", FORM_FLAG, "", NULL, false},
    {"READS_BY_ID", "agents, network", FORM_FLAG, "", NULL, false},
    {"MESSAGE_FIELDS", "agents, network", FORM_LIST_OR_EMPTY, " FIELD ", NULL, false},
    {"MAX_MEAN_MESSAGES", "agents, network", FORM_VALUE, "", NULL, false},
    {"CELL_OCCUPANCY", "agents", FORM_LIST, " OCCUPANTS ", NULL, false},
    {"UPDATED_IF", "network", FORM_VALUE, "", NULL, false},
    {"EDGE_FIELDS", "network", FORM_LIST, " FIELD ", NULL, false},
    {"EDGE_LAYERS", "network", FORM_LIST, " EDGE_LAYER ", NULL, false},
    {"MAX_MEAN_DEGREE", "network", FORM_VALUE, "", NULL, false},
};

struct checking {
    const char *kind, *path;
    struct tokens tokens;
    const struct token *header;      /* the # of the kind's #include */
    const struct declaration *first; /* that the kind knows of */
    struct error *err;
};

#define DECLARATIONS_END (declarations + COUNT_OF(declarations))

#define refuse(checking, token, ...) error_at((checking)->err, token_place(token, (checking)->path), __VA_ARGS__)

static bool is_declared(const struct checking *checking, const char *name)
{
    return tokens_find_definition(checking->tokens, checking->tokens.first, name) != NULL;
}

static bool is_entry_of(const struct token *token, const struct declaration *list)
{
    char word[32];
    snprintf(word, sizeof word, " %s ", token->text);
    return token_is_word(token) && token_is(token + 1, "(") && strstr(list->entries, word);
}

/* The names of these lists' entries are a model's own, unless it has the list. */
static bool needs_asking(const struct declaration *list)
{
    return strcmp(list->name, "NAMED_AXES") == 0 || strcmp(list->name, "DATA_INPUTS") == 0;
}

/* The list that a token starts an entry of, or NULL. Of FIELDS and LAYERS, the first. */
static const struct declaration *list_of(const struct checking *checking, const struct token *token)
{
    for (const struct declaration *list = checking->first; list < DECLARATIONS_END; list++)
        if (is_entry_of(token, list) && (!needs_asking(list) || is_declared(checking, list->name)))
            return list;
    return NULL;
}

/* Likewise, but the words of these lists are the model's own unless it declares the list. */
static const struct declaration *declared_list_of(const struct checking *checking, const struct token *token)
{
    static const char *const optional[] = {"TICK_STAGES", "CELL_OCCUPANCY", "EDGE_LAYERS", "CENSUS_MEASURES"};
    const struct declaration *list = list_of(checking, token);
    return list && names_find(NAMES_OF(optional), list->name) >= 0 && !is_declared(checking, list->name) ? NULL : list;
}

/* An array or a pointer would shift the values that follow it. Sums are counted by their size, so they may be arrays.
 */
static int check_entry(const struct checking *checking, const struct token *entry)
{
    bool has_type = token_is(entry, "FIELD") || token_is(entry, "SENSE") || token_is(entry, "ARRAY");
    const struct token *name = entry + (has_type ? 4 : 2), *next = name + 1;
    if (has_type && !token_is(name - 1, ","))
        return refuse(checking, entry, "the type of a %s is one word: float, double, int or byte", entry->text);
    if (token_is_word(name) && (token_is(next, ",") || token_is(next, ")") || token_is(next, "##") ||
                                token_is(next, "(") || (token_is(entry, "SUM") && token_is(next, "["))))
        return 0;
    return refuse(checking, entry, "%s(%.80s%.80s...) must give one number a plain name; for an array, %s", entry->text,
                  name->text, next->text,
                  has_type && strcmp(checking->kind, "sequential") == 0 ? "use ARRAY(type, name, length, help)"
                  : token_is(entry, "STAT")                             ? "use STAT_BY(field, name, axis, help)"
                                                                        : "declare each element by itself");
}

/* The size of an entry of DATA_INPUTS that can be no axis, as it is a number or the model has it nowhere else; or NULL.
 */
static const struct token *find_bad_size(const struct checking *checking, const struct token *entry)
{
    int sizes = token_is(entry, "MATRIX") ? 2 : token_is(entry, "VECTOR") || token_is(entry, "DATA_TABLE");
    for (const struct token *size = entry + 4; sizes-- && token_is(size - 1, ","); size += 2)
        if (!token_is(size, "FROM_FILE") && (!token_is_word(size) || !tokens_use(checking->tokens, size)))
            return size;
    return NULL;
}

static int check_list(const struct checking *checking, const struct token *name, const struct declaration *list)
{
    if (name[1].is_in_directive ? !token_is_word(name + 1) : list->form == FORM_LIST)
        return refuse(checking, name, "%s must list its entries, each one of:%s", list->name, list->entries);
    int depth = 0;
    for (const struct token *at = name + 1; at->is_in_directive; at++) {
        if (depth == 0 && (token_is(at, ",") || (token_is(at, ";") && list->form == FORM_LIST_OR_EMPTY)))
            return refuse(checking, at, "the entries of %s follow each other with no '%s' between them", list->name,
                          at->text);
        if (depth == 0 && declared_list_of(checking, at) && !is_entry_of(at, list))
            return refuse(checking, at, "%s is an entry of %s, and not of %s", at->text, list_of(checking, at)->name,
                          list->name);
        if (token_is(at, "ACTION_WITH_CELLS") && !is_declared(checking, "LAYERS"))
            return refuse(checking, at, "ACTION_WITH_CELLS is for agents that have LAYERS; use ACTION");
        if (token_is(at, "STAT_BY") && !is_declared(checking, "NAMED_AXES") && !is_declared(checking, "STAT_BY"))
            return refuse(checking, at, "STAT_BY needs its axis, as in #define NAMED_AXES AXIS(age, 2, \"young|old\")");
        const struct token *size = token_is(name, "DATA_INPUTS") ? find_bad_size(checking, at) : NULL;
        if (size)
            return refuse(checking, size,
                          "a size in %s is the name of an axis in NAMED_AXES, or FROM_FILE, and not %.80s", at->text,
                          size->text);
        depth += token_is(at, "(") - token_is(at, ")");
    }
    return 0;
}

static int check_form(const struct checking *checking, const struct token *name, const struct declaration *declaration)
{
    const struct token *value = name + 1;
    bool says_yes =
        !value->is_in_directive || ((token_is(value, "1") || token_is(value, "true")) && !value[1].is_in_directive);
    if (declaration->form == FORM_FLAG && !says_yes)
        return refuse(checking, name, "%s takes no value: define it as nothing to turn it on, or leave it out",
                      name->text);
    if (declaration->form == FORM_VALUE && !value->is_in_directive)
        return refuse(checking, name, "%s needs a value", name->text);
    return *declaration->entries ? check_list(checking, name, declaration) : 0;
}

static bool names_continuous_space(const struct checking *checking)
{
    const struct token *at = checking->tokens.first;
    while (at < checking->header && !token_is(at, "PLANE") && !token_is(at, "VOLUME"))
        at++;
    return at < checking->header;
}

/* A name that means nothing to this kind is the model's own, if the model uses it. */
static int check_declaration(const struct checking *checking, const struct token *name,
                             const struct declaration *declaration)
{
    const char *kind = checking->kind, *needed = strcmp(kind, "agents") == 0 ? declaration->agents_need : NULL;
    bool is_own = tokens_use(checking->tokens, name) && !(declaration->is_read_by_phased && strstr(PHASED, kind));
    if (!is_own && strcmp(kind, "sequential") == 0 && token_is(name, "LAYERS"))
        return refuse(checking, name, "a sequential model calls the fields of its cells CELL_FIELDS");
    if (!strstr(declaration->kinds, kind))
        return is_own
                   ? 0
                   : refuse(checking, name, "a model of the kind %s has no %s, which is for: %s; remove or rename it",
                            kind, name->text, declaration->kinds);
    if (name > checking->header)
        return refuse(checking, name, "%s must be defined before drove/%s.h is included", name->text, kind);
    const struct token *again = tokens_find_definition(checking->tokens, name + 1, name->text);
    if (again && again < checking->header && !name->is_conditional && !again->is_conditional)
        return refuse(checking, again, "%s is defined twice, and only the second would count", name->text);
    if (token_is(name, "MAX_MEAN_MESSAGES") && !is_own && !is_declared(checking, "MESSAGE_FIELDS"))
        return refuse(checking, name, "MAX_MEAN_MESSAGES needs MESSAGE_FIELDS");
    if (token_is(name, "REACH") && is_declared(checking, "CELL_OCCUPANCY"))
        needed = NULL;
    if (needed && !is_own && !is_declared(checking, needed))
        return refuse(checking, name, "%s needs %s; how far agents sense each other is the rule radius", name->text,
                      needed);
    if (!is_own && strcmp(kind, "sequential") == 0 && token_is(name, "REACH") && !names_continuous_space(checking))
        return refuse(checking, name, "REACH needs SPACE to be PLANE or VOLUME; among cells, each search has its own");
    return check_form(checking, name, declaration);
}

/* Whether one letter has been added, dropped or changed, or only the case differs. Short names are too often near. */
static bool is_typo_of(const char *given, const char *name)
{
    size_t same = 0;
    while (given[same] && given[same] == name[same])
        same++;
    const char *a = given + same, *b = name + same;
    return strcasecmp(given, name) == 0 || (strlen(name) > 5 && same > 1 &&
                                            ((*a && strcmp(a + 1, b) == 0) || (*b && strcmp(a, b + 1) == 0) ||
                                             (*a && *b && strcmp(a + 1, b + 1) == 0)));
}

static int check_other_macro(const struct checking *checking, const struct token *name)
{
    const struct declaration *list = name[1].is_in_directive ? list_of(checking, name + 1) : NULL;
    const char *meant = NULL;
    for (const struct declaration *at = checking->first; at < DECLARATIONS_END && !meant; at++)
        if (strstr(at->kinds, checking->kind) && is_typo_of(name->text, at->name) && !is_declared(checking, at->name))
            meant = at->name;
    if (!meant && list && !is_declared(checking, name[1].text))
        meant = list->name;
    if (!meant || name > checking->header || tokens_use(checking->tokens, name))
        return 0;
    return refuse(checking, name, "%.80s is no declaration, and nothing uses it; did you mean %s?", name->text, meant);
}

static const struct token *find_header(struct tokens tokens, const char *kind)
{
    char quoted[32];
    snprintf(quoted, sizeof quoted, "\"drove/%s.h\"", kind);
    const struct token *at = tokens.first;
    while (at < tokens.end && !(at->starts_directive && token_is(at + 1, "include") &&
                                (token_is(at + 2, quoted) || (token_is(at + 3, "drove") && token_is(at + 5, kind)))))
        at++;
    return at;
}

int declarations_check(const char *kind, struct tokens tokens, const char *path, struct error *err)
{
    const struct declaration *first = declarations;
    while (!strstr(first->kinds, kind))
        first++;
    const struct checking checking = {kind, path, tokens, find_header(tokens, kind), first, err};
    int rc = 0;
    for (const struct token *at = tokens.first; at < tokens.end && rc == 0; at++) {
        int index = at->is_in_directive ? names_find(NAMES(first, (int)(DECLARATIONS_END - first)), at->text) : -1;
        const struct declaration *list =
            at->is_in_directive && at < checking.header ? declared_list_of(&checking, at) : NULL;
        if (token_is_defined(at))
            rc = index < 0 ? check_other_macro(&checking, at) : check_declaration(&checking, at, &first[index]);
        else if (index >= 0 && token_is(at - 1, "undef") && at > checking.header && strstr(first[index].kinds, kind))
            rc = refuse(&checking, at, "%s cannot be undefined once drove/%s.h is included", at->text, kind);
        else if (list && strstr(list->kinds, kind) && !token_is(at, "ROUNDS"))
            rc = check_entry(&checking, at);
    }
    return rc;
}
