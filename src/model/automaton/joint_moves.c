#include "model/automaton/joint_moves.h"

#include "automaton/chances.h"
#include "automaton/joint_table.h"
#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

/* A term's counts are the digits of its key. */
enum { KEY_BASE = DROVE_JOINT_ANY + 1 };

/* Counts that a cell can have, and what the state in hand does at them. */
struct combination {
    unsigned char counts[DROVE_MAX_COUNTED];
    double chances[DROVE_MAX_STATES];
    int certain;    /* the state that it moves to, or -1 */
    uint64_t value; /* for the move in hand, or 0 where that is not made */
};

struct tabulation {
    const struct drove_automaton_driver *driver;
    uint32_t counts, keys;
    struct combination *combinations, *end;
    const struct combination **first_with_key;
    struct drove_move_table *table;
    struct drove_joint_table *joint;
    uint32_t term_count;
};

static void list_combinations(struct tabulation *work)
{
    const struct drove_automaton_driver *driver = work->driver;
    bool are_full = work->counts == driver->states && driver->boundary == TORUS;
    for (uint32_t key = 0; key < work->keys; key++) {
        unsigned char counts[DROVE_MAX_COUNTED] = {0};
        uint32_t total = 0;
        for (uint32_t which = 0, rest = key; rest; which++, rest /= KEY_BASE) {
            counts[which] = (unsigned char)(rest % KEY_BASE);
            total += counts[which];
        }
        if (are_full ? total == driver->neighbours : total <= driver->neighbours)
            memcpy(work->end++->counts, counts, sizeof counts);
    }
}

static bool ask_rule(struct tabulation *work, const double *values, int from, struct moves_fault *fault)
{
    const struct drove_automaton_driver *driver = work->driver;
    *fault = (struct moves_fault){.state = from};
    for (struct combination *at = work->combinations; at < work->end; at++) {
        for (uint32_t which = 0; which < work->counts; which++)
            fault->neighbours[drove_state_of_count(driver->counted, which)] = at->counts[which];
        driver->transition(values, from, fault->neighbours, at->chances);
        if (!drove_chances_are_valid(at->chances, (int)driver->states))
            return false;
        at->certain = drove_chances_certain_move(at->chances, (int)driver->states, from);
    }
    return true;
}

/* `read` has a bit for each count that terms are to name. */
static uint32_t key_of(const struct tabulation *work, const struct combination *combination, uint32_t read)
{
    uint32_t key = 0;
    for (uint32_t which = 0; which < work->counts; which++)
        key = key * KEY_BASE + (read >> which & 1U ? combination->counts[which] : 0);
    return key;
}

/* Whether these counts alone settle the value. If so, `first_with_key` is left with a combination for each term. */
static bool counts_suffice(struct tabulation *work, uint32_t read)
{
    for (const struct combination *at = work->combinations; at < work->end; at++)
        work->first_with_key[key_of(work, at, read)] = NULL;
    for (const struct combination *at = work->combinations; at < work->end; at++) {
        const struct combination **first = &work->first_with_key[key_of(work, at, read)];
        if (!*first)
            *first = at;
        if ((*first)->value != at->value)
            return false;
    }
    return true;
}

static uint32_t fewest_counts(struct tabulation *work)
{
    for (uint32_t size = 0;; size++)
        for (uint32_t read = 0; read < 1U << work->counts; read++)
            if (drove_state_set_size(read) == size && counts_suffice(work, read))
                return read;
}

/* Add the terms that give each combination its value. */
static struct drove_joint_span add_terms(struct tabulation *work, int from)
{
    struct drove_joint_term *terms = (struct drove_joint_term *)(work->joint + 1);
    uint32_t read = fewest_counts(work), first = work->term_count;
    for (const struct combination *at = work->combinations; at < work->end; at++) {
        uint32_t key = key_of(work, at, read);
        if (!at->value || work->first_with_key[key] != at)
            continue;
        struct drove_joint_term *term = &terms[work->term_count++];
        term->value = at->value;
        for (uint32_t which = 0; which < work->counts; which++)
            term->counts[which] = read >> which & 1U ? at->counts[which] : DROVE_JOINT_ANY;
        work->table->spontaneous |= (uint32_t)(key == 0) << from;
    }
    work->table->counting |= (uint32_t)(read != 0) << from;
    return (struct drove_joint_span){first, work->term_count};
}

static void add_certain_moves(struct tabulation *work, int from)
{
    /* The lowest bit tells a move to state 0 from none. */
    for (struct combination *at = work->combinations; at < work->end; at++)
        at->value = at->certain < 0 ? 0 : (uint64_t)at->certain << DROVE_JOINT_DESTINATION_SHIFT | 1U;
    struct drove_joint_span span = add_terms(work, from);
    work->joint->certain[from] = span;
    work->joint->has_certain |= span.first < span.end;
}

static void add_chance_moves(struct tabulation *work, int from)
{
    struct drove_move_table *table = work->table;
    uint32_t attempt = 0, all_counts = (2U << work->driver->neighbours) - 1;
    for (int to = 0; to < (int)work->driver->states; to++) {
        if (to == from)
            continue;
        for (struct combination *at = work->combinations; at < work->end; at++)
            at->value = at->certain < 0 && at->chances[to] > 0 ? drove_chances_bound(at->chances, from, to) : 0;
        struct drove_joint_span span = add_terms(work, from);
        if (span.first == span.end)
            continue;
        work->joint->chance[attempt][from] = span;
        table->chance[attempt++][from] =
            (struct drove_chance_move){.counts = all_counts, .to = (uint32_t)to, .is_uniform = 1};
        table->by_chance[from] = all_counts;
    }
    if (attempt > table->attempts)
        table->attempts = attempt;
}

bool joint_moves_tabulate(struct drove_move_table *table, const struct drove_automaton_driver *driver,
                          const double *values, struct moves_fault *fault)
{
    struct tabulation work = {
        .driver = driver, .counts = drove_state_set_size(driver->counted), .keys = 1, .table = table};
    for (uint32_t which = 0; which < work.counts; which++)
        work.keys *= KEY_BASE;
    work.joint = (struct drove_joint_table *)((char *)table + drove_move_table_bytes(driver->states));
    work.first_with_key = alloc_zeroed(work.keys, sizeof(const struct combination *));
    work.combinations =
        alloc_zeroed(drove_joint_combinations(work.counts, driver->neighbours), sizeof *work.combinations);
    work.end = work.combinations;
    list_combinations(&work);
    int from = 0;
    for (; from < (int)driver->states && ask_rule(&work, values, from, fault); from++) {
        add_certain_moves(&work, from);
        add_chance_moves(&work, from);
    }
    free(work.combinations);
    free(work.first_with_key);
    return from == (int)driver->states;
}
