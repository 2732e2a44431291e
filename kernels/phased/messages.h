/* Messages to an id. Those that one stage of the members sends are read in their next, by sender and then in the order
 * of sending. A message is addressed by id until then, since births and deaths may move its owner to another slot.
 *
 * DROVE_PART_SENT and DROVE_PART_RECEIVED change places at each delivery. Each has `message_room` items of lists.h, and
 * then as many messages. */
#ifndef DROVE_PHASED_MESSAGES_H
#define DROVE_PHASED_MESSAGES_H

#include "phased/by_id.h"
#include "phased/lists.h"

#define FIELD(type, name, help) type name;
typedef struct {
    MESSAGE_FIELDS
    int from; /* the sender's id, which send_message() fills in */
    uint32_t drove_next;
} Message;
#undef FIELD

DROVE_INLINE DROVE_GLOBAL Message *drove_message_at(DROVE_GLOBAL struct drove_store *store, enum drove_part part,
                                                    uint32_t item)
{
    return (DROVE_GLOBAL Message *)(drove_list_items(store, part) + 1 + store->message_room) + (item - 1);
}

DROVE_INLINE void send_message(Run *run, int id, Message message)
{
    const struct drove_context *context = run->context;
    DROVE_GLOBAL struct drove_store *store = context->store;
    if (run->role != DROVE_ROLE_MEMBER || context->args.rule != DROVE_RULE_STEP)
        run_fail(run, "send_message is for update_agent, update_node, and the rules of EACH_AGENT and EACH_NODE");
    else if (!drove_id_was_given(run, id))
        run_fail(run, "send_message was given NOBODY, or an id that nobody has had");
    else if (drove_slot_of_id(context->members.id, context->member_count, id) == DROVE_NO_PLACE)
        run_fail(run, "send_message was given the id of an agent that is not alive; ask is_alive first");
    uint32_t item = run->failure ? 0 : drove_list_take(context, &store->messages_sent, store->message_room);
    if (!item) {
        run_fail(run, "the messages of one stage outgrew max_mean_messages; raise it");
        return;
    }
    struct drove_list_item envelope = {(uint64_t)run->entity << 32 | run->sent++, (uint32_t)id, 0};
    message.from = (int)run->entity;
    drove_list_items(store, DROVE_PART_SENT)[item] = envelope;
    *drove_message_at(store, DROVE_PART_SENT, item) = message;
}

/* Copy an item's message into `held`, and return that. After the last item, returns NULL. */
DROVE_INLINE const Message *drove_message_read(const Run *run, uint32_t item, Message *held)
{
    if (!item)
        return 0;
    *held = *drove_message_at(run->context->store, DROVE_PART_RECEIVED, item);
    held->drove_next = drove_list_items(run->context->store, DROVE_PART_RECEIVED)[item].next;
    return held;
}

DROVE_INLINE uint32_t drove_first_message(Run *run)
{
    bool is_own = run->role == DROVE_ROLE_MEMBER || run->role == DROVE_ROLE_CLAIM || run->role == DROVE_ROLE_PAIR;
    if (is_own && run->context->args.rule == DROVE_RULE_STEP)
        return drove_store_words(run->context->store, DROVE_PART_INBOXES)[run->slot];
    run_fail(run, "FOR_MESSAGES is for the rules that sense, claim and update an agent or node in a step");
    return 0;
}

/* The outer loop only holds the copy, and goes round once. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `message` is declared here */
#define FOR_MESSAGES(message)                                                                                  \
    for (Message drove_held_##message, *drove_once_##message = &drove_held_##message; drove_once_##message;    \
         drove_once_##message = 0)                                                                             \
        for (const Message *message = drove_message_read(run, drove_first_message(run), drove_once_##message); \
             message; message = drove_message_read(run, message->drove_next, drove_once_##message))
/* NOLINTEND(bugprone-macro-parentheses) */

DROVE_INLINE void drove_inboxes_clear(const struct drove_context *context)
{
    DROVE_GLOBAL struct drove_store *store = context->store;
    DROVE_GLOBAL uint32_t *inboxes = drove_store_words(store, DROVE_PART_INBOXES);
    DROVE_EACH_ITEM (slot, context->args, context->member_count)
        inboxes[slot] = 0;
    if (context->args.worker > 0)
        return;
    drove_store_swap(store, DROVE_PART_SENT, DROVE_PART_RECEIVED);
    store->messages_received = store->messages_sent;
    store->messages_sent = 0;
}

/* Last first, so that a chain ends up in the order of the pool. A message to one who has died since is dropped. */
DROVE_INLINE void drove_inboxes_fill(const struct drove_context *context)
{
    DROVE_GLOBAL struct drove_list_item *items = drove_list_items(context->store, DROVE_PART_RECEIVED);
    DROVE_GLOBAL uint32_t *inboxes = drove_store_words(context->store, DROVE_PART_INBOXES);
    uint32_t count = context->store->messages_received;
    DROVE_EACH_ITEM (done, context->args, count) {
        uint32_t item = count - (uint32_t)done;
        uint32_t slot = drove_slot_of_id(context->members.id, context->member_count, (int)items[item].owner);
        if (slot != DROVE_NO_PLACE)
            drove_list_push(items, &inboxes[slot], item);
    }
}

DROVE_INLINE void drove_inboxes_order(const struct drove_context *context)
{
    DROVE_GLOBAL struct drove_list_item *items = drove_list_items(context->store, DROVE_PART_RECEIVED);
    DROVE_GLOBAL uint32_t *inboxes = drove_store_words(context->store, DROVE_PART_INBOXES);
    DROVE_EACH_ITEM (slot, context->args, context->member_count)
        drove_list_sort(items, &inboxes[slot]);
}

#endif
