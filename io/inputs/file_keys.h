/* The keys that a spec may put beside a file's name, to settle what the file leaves open. */
#ifndef IO_INPUTS_FILE_KEYS_H
#define IO_INPUTS_FILE_KEYS_H

#include "base/text.h"
#include "base/tree.h"
#include "formats/csv.h"

#include <stdbool.h>

enum answer { UNSAID, SAID_NO, SAID_YES };

/* Zeroed, it says nothing. */
struct file_keys {
    struct names missing, not_missing, ignore; /* `first` is NULL unless the key is given */
    enum answer header, index, digits, named, simplify, pad, trim, in_order, comments;
    const char *dataset; /* or NULL */
    bool has_nodata, has_first_node;
    double nodata;
    uint64_t first_node;
    /* The file comes with a resolved spec. Its job has settled every doubt, and a results file of the first release
     * records no keys, so what they do not say is taken as it is written. */
    bool is_recorded;
};

/* Read whichever of them `table` has. The caller has checked that it has only those that apply. */
int file_keys_read(const struct node *table, struct arena *arena, struct file_keys *keys, struct error *err);

enum hash_rule file_keys_hash_rule(const struct file_keys *keys);

/* Add ", key = value" for each that is given. */
void file_keys_write(const struct file_keys *keys, struct text *out);

#endif
