#include "io/results/run_index.h"

#include "base/hash.h"
#include "io/results/layout.h"
#include "io/results/search.h"
#include "io/spec/diff.h"
#include "plan/value.h"

#include <stdlib.h>
#include <string.h>

/* How one side makes a word of a config's value. A label's word is a hash of its text, or of its file's contents. */
struct coding {
    const uint64_t *labels; /* NULL for a number, whose word is its bits */
    int label_count;
};

/* One word of what tells configs apart. */
struct part {
    int column;          /* of the study, or -1 for an input that is no factor */
    struct array *array; /* of the file, or NULL if it has one value */
    uint64_t file_word;  /* that value */
    struct coding study_coding, file_coding;
};

struct entry {
    uint64_t run, replicate, seed;
    uint64_t key; /* where its config's words start */
};

struct run_index {
    struct arena arena;
    struct results *file;
    const struct plan *plan;
    struct array *seeds, *offsets; /* the second is NULL unless the file is a search's */
    struct part *parts;
    int part_count;
    bool by_config;
    /* A key is its own hash, the config's id if that counts, and the parts that vary in the file. */
    size_t key_words;
    struct text keys, entries;
    uint64_t *slots, mask; /* each is an entry's number from 1, or 0 */
    uint64_t found;        /* the number of the last that was */
    /* The config that was last added or looked for. */
    uint64_t config, *key;
    bool may_be_there;
};

static uint64_t word_of(struct coding coding, double value)
{
    uint64_t bits;
    if (coding.labels)
        return value >= 0 && value < coding.label_count ? coding.labels[(int)value] : UINT64_MAX;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* `labels` are separated by |, and may be NULL. `input` is NULL unless they are those of its files in `spec`. */
static struct coding coding_of(struct arena *arena, const char *labels, const char *spec, const char *input)
{
    if (!labels && !input)
        return (struct coding){0};
    int count = labels ? value_label_count(&(struct drove_param){.type = DROVE_PARAM_CHOICE, .labels = labels}) : 1;
    const char **each = arena_zeroed(arena, (size_t)count, sizeof *each);
    uint64_t *words = arena_zeroed(arena, (size_t)count, sizeof *words);
    char *rest = labels ? arena_printf(arena, "%s", labels) : NULL;
    for (int at = 0; at < count && rest; at++) {
        each[at] = strsep(&rest, "|");
        words[at] = hash_bytes(0, each[at], strlen(each[at]));
    }
    if (input)
        spec_hash_input_files(spec, input, each, count, words);
    return (struct coding){words, count};
}

/* `column` is -1 for an input that the study does not vary. A file leaves out a parameter that had its default. */
static void add_part(struct run_index *index, const char *name, int column, const char *input,
                     const char *const specs[2])
{
    const struct drove_param *param = column < 0 ? NULL : &index->plan->columns[column].param;
    struct array *array = results_find(index->file, name);
    struct part *part = &index->parts[index->part_count++];
    const char *labels = param ? value_labels(param) : NULL;
    part->column = column;
    part->study_coding = coding_of(&index->arena, labels, specs[0], input);
    part->file_coding = coding_of(&index->arena, array ? array->labels : input ? NULL : labels, specs[1], input);
    part->array = array && array->axes ? array : NULL;
    if (!part->array)
        part->file_word = word_of(part->file_coding, array             ? array_real_at(array, 0)
                                                     : param && !input ? param->preset
                                                                       : 0);
    index->key_words += part->array != NULL;
}

int run_index_create(struct results *file, const struct study *study, bool by_config, struct run_index **out,
                     struct error *err)
{
    const struct plan *plan = &study->plan;
    const struct drove_schema *schema = &study->model->schema;
    const char *specs[2] = {text_string(&study->resolved)};
    struct run_index *index = *out = alloc_zeroed(1, sizeof *index);
    *index = (struct run_index){.file = file, .plan = plan, .by_config = by_config, .key_words = 2, .config = NO_RUN};
    index->offsets = results_find(file, SEARCH_REPLICATE_OFFSET);
    int rc = results_require(file, "seed", &index->seeds, err);
    if (rc || (rc = results_keep_string(file, RESOLVED_SPEC, &specs[1], err)))
        return rc;
    int columns = plan_column_count(plan);
    index->parts = arena_zeroed(&index->arena, (size_t)columns + MAX_INPUTS, sizeof *index->parts);
    for (int at = 0; at < columns - plan->input_count; at++)
        if (!plan_is_variable(plan, at))
            add_part(index, plan->columns[at].param.id, at, NULL, specs);
    for (int at = 0; at < MAX_INPUTS; at++) {
        if (!input_name(schema, at))
            continue;
        const char *name = arena_printf(&index->arena, INPUT_PREFIX "%s", input_name(schema, at));
        add_part(index, name, names_find(NAMES(plan->columns, columns), name), input_name(schema, at), specs);
    }
    index->key = arena_zeroed(&index->arena, index->key_words, sizeof *index->key);
    return results_check(file, err);
}

void run_index_destroy(struct run_index *index)
{
    if (!index)
        return;
    text_free(&index->keys);
    text_free(&index->entries);
    free(index->slots);
    arena_free(&index->arena);
    free(index);
}

static void finish_key(struct run_index *index, uint64_t config)
{
    index->config = config;
    index->key[0] = 0;
    index->key[1] = index->by_config ? config : 0;
    for (size_t at = 1; at < index->key_words; at++)
        index->key[0] = drove_hash_mix(index->key[0] + index->key[at] + at);
}

void run_index_add(struct run_index *index, uint64_t run)
{
    uint64_t config = run / index->file->replicates, *word = index->key + 2;
    if (config != index->config) {
        for (const struct part *part = index->parts; part < index->parts + index->part_count; part++)
            if (part->array)
                *word++ = word_of(part->file_coding, array_real_at(part->array, config));
        finish_key(index, config);
        text_add(&index->keys, (const char *)index->key, index->key_words * sizeof *word);
    }
    struct entry entry = {run, run % index->file->replicates, array_at(index->seeds, run).bits,
                          index->keys.length / sizeof *word - index->key_words};
    entry.replicate += index->offsets ? array_at(index->offsets, config).bits : 0;
    text_add(&index->entries, (const char *)&entry, sizeof entry);
}

uint64_t run_index_count(const struct run_index *index)
{
    return index->entries.length / sizeof(struct entry);
}

static const uint64_t *key_of(const struct run_index *index, const struct entry *entry)
{
    return (const uint64_t *)index->keys.chars + entry->key;
}

static bool is_entry_of(const struct run_index *index, const struct entry *entry, const uint64_t *key,
                        uint64_t replicate, uint64_t seed)
{
    return entry->seed == seed && entry->replicate == replicate &&
           memcmp(key_of(index, entry), key, index->key_words * sizeof *key) == 0;
}

/* The slot that has such a run, or else the empty one where it belongs. */
static uint64_t *slot_of(const struct run_index *index, const uint64_t *key, uint64_t replicate, uint64_t seed)
{
    const struct entry *entries = (const struct entry *)index->entries.chars;
    for (uint64_t at = drove_hash_mix(key[0] + seed);; at++) {
        uint64_t *slot = &index->slots[at & index->mask];
        if (!*slot || is_entry_of(index, &entries[*slot - 1], key, replicate, seed))
            return slot;
    }
}

/* Of runs that are the same, the first is kept: the first configs are the ones that have snapshots. */
void run_index_close(struct run_index *index)
{
    const struct entry *entries = (const struct entry *)index->entries.chars;
    uint64_t count = run_index_count(index), slots = 1;
    while (slots <= 2 * count)
        slots *= 2;
    index->slots = alloc_zeroed(slots, sizeof *index->slots);
    index->mask = slots - 1;
    for (uint64_t at = 0; at < count; at++) {
        uint64_t *slot = slot_of(index, key_of(index, &entries[at]), entries[at].replicate, entries[at].seed);
        *slot = *slot ? *slot : at + 1;
    }
    index->config = NO_RUN;
}

static void look_for_config(struct run_index *index, uint64_t config)
{
    double values[MAX_COLUMNS];
    uint64_t *next = index->key + 2;
    plan_config(index->plan, config, values);
    index->may_be_there = true;
    for (const struct part *part = index->parts; part < index->parts + index->part_count; part++) {
        double value = part->column < 0 ? 0 : values[part->column];
        /* The file has whole numbers as integers, which have no -0. */
        bool is_real = part->column >= 0 && index->plan->columns[part->column].param.type == DROVE_PARAM_REAL;
        uint64_t word = word_of(part->study_coding, is_real ? value : value + 0.0);
        if (part->array)
            *next++ = word;
        else
            index->may_be_there &= word == part->file_word;
    }
    finish_key(index, config);
}

uint64_t run_index_find(struct run_index *index, uint64_t run)
{
    const struct plan *plan = index->plan;
    uint64_t config = run / plan->replicates;
    if (config != index->config)
        look_for_config(index, config);
    if (!index->may_be_there)
        return NO_RUN;
    const struct entry *entries = (const struct entry *)index->entries.chars;
    uint64_t replicate = plan_replicate(plan, run), seed = plan_seed(plan, config, replicate);
    /* Runs mostly keep their order, and a look at the next entry spares the table's cache misses. */
    bool is_next = index->found < run_index_count(index) &&
                   is_entry_of(index, &entries[index->found], index->key, replicate, seed);
    uint64_t number = is_next ? index->found + 1 : *slot_of(index, index->key, replicate, seed);
    if (!number)
        return NO_RUN;
    index->found = number;
    return entries[number - 1].run;
}
