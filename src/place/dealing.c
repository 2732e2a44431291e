#include "place/dealing.h"

#include "base/alloc.h"

#include <stdlib.h>

struct card {
    uint64_t identity;
    int seers, users;
};

struct deal {
    const struct outlook *outlooks;
    struct card *cards;
    int card_count;
    uint64_t *hands; /* for each rank, a bit for each device of its outlook */
};

static struct card *card_of(struct deal *deal, uint64_t identity)
{
    struct card *card = deal->cards;
    while (card < deal->cards + deal->card_count && card->identity != identity)
        card++;
    deal->card_count += card == deal->cards + deal->card_count;
    card->identity = identity;
    return card;
}

enum choice { FREE_AND_NEAR, FREE, ANY };

/* The least used; of those a near one; and of those the one that the fewest others could have. */
static bool pick(struct deal *deal, int rank, enum choice choice)
{
    const struct outlook *outlook = &deal->outlooks[rank];
    uint64_t lowest = UINT64_MAX;
    int best = -1;
    for (int at = 0; at < outlook->count; at++) {
        const struct card *card = card_of(deal, outlook->identities[at]);
        uint64_t cost = (uint64_t)card->users << 33 | (uint64_t)!outlook->is_near[at] << 32 | (uint64_t)card->seers;
        if (cost < lowest && (choice == ANY || card->users == 0) && (choice != FREE_AND_NEAR || outlook->is_near[at])) {
            lowest = cost;
            best = at;
        }
    }
    if (best < 0)
        return false;
    card_of(deal, outlook->identities[best])->users++;
    deal->hands[rank] |= (uint64_t)1 << best;
    return true;
}

/* A rank that holds `round` devices gets one more. Those that insist go first. */
static bool deal_round(struct deal *deal, int ranks, int round)
{
    bool has_dealt = false;
    for (int insists = 1; insists >= 0; insists--)
        for (enum choice choice = FREE_AND_NEAR; choice <= FREE; choice++)
            for (int rank = 0; rank < ranks; rank++)
                if (deal->outlooks[rank].insists == insists && __builtin_popcountll(deal->hands[rank]) == round)
                    has_dealt |= pick(deal, rank, choice);
    return has_dealt;
}

void dealing_deal(const struct outlook *outlooks, int ranks, int rank, int *users)
{
    struct deal deal = {outlooks, alloc_zeroed((size_t)ranks * MAX_SIGHTINGS, sizeof(struct card)), 0,
                        alloc_zeroed((size_t)ranks, sizeof(uint64_t))};
    for (const struct outlook *outlook = outlooks; outlook < outlooks + ranks; outlook++)
        for (int at = 0; at < outlook->count; at++)
            card_of(&deal, outlook->identities[at])->seers++;
    for (int round = 0; deal_round(&deal, ranks, round); round++)
        continue;
    for (int other = 0; other < ranks; other++)
        if (outlooks[other].insists && deal.hands[other] == 0)
            pick(&deal, other, ANY);
    for (int at = 0; at < outlooks[rank].count; at++)
        users[at] = deal.hands[rank] >> at & 1 ? card_of(&deal, outlooks[rank].identities[at])->users : 0;
    free(deal.cards);
    free(deal.hands);
}
