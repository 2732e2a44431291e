#include "io/inputs/node_ids.h"

#include "base/number.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A name such as 1e5 is a number only if it has a point or a sign, as programs write them. */
static bool parse_id(const char *text, uint64_t *number)
{
    return isdigit((unsigned char)*text) && (!strpbrk(text, "eE") || strpbrk(text, ".+")) &&
           number_parse_count(text, number);
}

int node_ids_compare(const char *one, const char *other)
{
    uint64_t a, b;
    bool is_number = parse_id(one, &a), other_is_number = parse_id(other, &b);
    if (is_number && other_is_number)
        return (a > b) - (a < b);
    return is_number != other_is_number ? other_is_number - is_number : strcmp(one, other);
}

static int by_text(const void *first, const void *second)
{
    return node_ids_compare(((const struct node_id *)first)->text, ((const struct node_id *)second)->text);
}

static int by_text_and_index(const void *first, const void *second)
{
    const struct node_id *one = first, *other = second;
    int order = by_text(one, other);
    return order ? order : (one->index > other->index) - (one->index < other->index);
}

void node_ids_sort(struct node_id *ids, size_t count)
{
    qsort(ids, count, sizeof *ids, by_text_and_index);
}

int node_ids_of(const struct input_table *members, struct place place, struct node_id **ids, struct error *err)
{
    struct node_id *sorted = *ids = alloc_zeroed(members->height, sizeof *sorted);
    for (uint32_t row = 0; row < members->height; row++)
        sorted[row] = (struct node_id){members->ids[row], row};
    node_ids_sort(sorted, members->height);
    for (uint32_t at = 1; at < members->height; at++)
        if (by_text(&sorted[at - 1], &sorted[at]) == 0)
            return error_at(err, place, "rows %u and %u of the members have the same id, '%.40s'; give each its own",
                            sorted[at - 1].index + 1, sorted[at].index + 1, sorted[at].text);
    return 0;
}

const struct node_id *node_ids_find(const struct node_id *ids, size_t count, const char *text)
{
    return bsearch(&(struct node_id){text, 0}, ids, count, sizeof *ids, by_text);
}

static void copy_ids(struct input_table *members, struct arena *arena)
{
    size_t bytes = 0;
    for (uint32_t row = 0; row < members->height; row++)
        bytes += strlen(members->ids[row]) + 1;
    char *next = arena_zeroed(arena, bytes, 1);
    for (uint32_t row = 0; row < members->height; row++) {
        size_t length = strlen(members->ids[row]) + 1;
        members->ids[row] = memcpy(next, members->ids[row], length);
        next += length;
    }
}

static void reorder(struct input_table *members, const struct node_id *sorted)
{
    size_t row_bytes = members->width * sizeof(double);
    double *before = memcpy(alloc_zeroed(members->height, row_bytes), members->numbers, members->height * row_bytes);
    for (size_t row = 0; row < members->height; row++) {
        memcpy(members->numbers + row * members->width, before + (size_t)sorted[row].index * members->width, row_bytes);
        members->ids[row] = sorted[row].text;
    }
    free(before);
}

int node_ids_keep(struct input_table *members, struct place place, struct arena *arena, struct error *err)
{
    copy_ids(members, arena);
    if (members->ids_are_labels)
        return 0;
    struct node_id *sorted;
    uint64_t lowest, highest;
    int rc = node_ids_of(members, place, &sorted, err);
    if (rc == 0 && parse_id(sorted[0].text, &lowest) && parse_id(sorted[members->height - 1].text, &highest) &&
        highest - lowest + 1 == members->height)
        reorder(members, sorted);
    free(sorted);
    return rc;
}
