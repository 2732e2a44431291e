/* Batagelj and Brandes' method: a uniform end of a uniform edge is a node in proportion to its degree.
 *
 * Each node brings the edges up to their share of the whole, as far as there are older nodes. So with a mean degree of
 * 2m, the first 2m + 1 nodes are all joined, and each later one brings m edges. */
#include "model/network/generators.h"

#include "base/number.h"
#include "phased/counters.h"
#include "serial/run.h"

#include <stdlib.h>

bool generate_scale_free(const struct generation *asked, struct drove_edge_ends *edges, size_t count)
{
    uint32_t *newest_partners = calloc(asked->nodes, sizeof *newest_partners);
    if (!newest_partners)
        return false;
    Run run = GENERATOR_DRAWS(asked);
    size_t made = 0;
    for (uint32_t node = 1; node < asked->nodes; node++) {
        uint64_t wanted = smaller(node, (uint64_t)count * (node + 1) / asked->nodes - made);
        int older_ends = (int)(2 * made);
        for (uint32_t at = 0; at < wanted; at++) {
            uint32_t partner = at;
            for (bool is_found = wanted == node; !is_found; is_found = newest_partners[partner] != node) {
                int end = draw_integer(&run, NAME_PARTNER, older_ends);
                partner = end % 2 ? edges[end / 2].to : edges[end / 2].from;
            }
            newest_partners[partner] = node;
            edges[made++] = (struct drove_edge_ends){node, partner, 1};
        }
    }
    free(newest_partners);
    return true;
}
