/* Built programs and libraries, kept on disk for other devices, ranks and jobs. An entry appears whole or not at all,
 * and one that is damaged reads as missing. Nothing here fails: without a usable folder, every program is simply built.
 */
#ifndef BASE_CACHE_H
#define BASE_CACHE_H

#include "base/text.h"

#include <stdbool.h>

struct cache_entry {
    const struct text *identity; /* all that the program depends on */
    struct text path;            /* empty if there is no folder */
    int lock;
};

void cache_open(struct cache_entry *entry, const struct text *identity);
void cache_close(struct cache_entry *entry);

/* Add the entry's bytes to `binary`, which is empty, and stays so if this returns false. If they are missing, this
 * first waits a while for anyone who is building the same, and then keeps others waiting until the entry is closed. */
bool cache_fetch(struct cache_entry *entry, struct text *binary);

void cache_store(const struct cache_entry *entry, const struct text *binary);

#endif
