#include "gpu/pack.h"

#include "base/number.h"
#include "model/values.h"

#include <stdlib.h>
#include <string.h>

/* Uploads that are no further apart go in one write, which costs less than two. */
enum { MAX_GAP_WORDS = 4096 };

struct pack {
    const struct device_study *device_study;
    struct pipeline pipeline;
    uint32_t room, slot_words, data_at, words_at, sent_at; /* the last is in the transfer buffer */
    int capacity, used;                                    /* the second is one more than the highest slot with a run */
    uint64_t turn;
    cl_mem buffer;
    struct drove_slot *slots; /* the host's own record */
    uint32_t *action_ticks;   /* of each slot */
    uint64_t *joined_turns;   /* the first that each slot's run makes in this pack, or 0 if it has none */
    /* For the next submission. */
    struct drove_start *starts;
    int start_count;
    uint64_t config;                 /* of the latest start */
    uint32_t config_words;           /* of them all */
    size_t upload_first, upload_end; /* in the images, and not yet queued */
};

static void send_data(struct pack *pack, size_t first_word)
{
    for (const struct input *file = pack->device_study->study->files; file; file = file->next)
        if (file->is_data)
            queue_write(&pack->pipeline.queue, pack->buffer,
                        first_word * sizeof(uint32_t) + file->data_at * sizeof(double),
                        sizeof(double) * file->table.width * file->table.height, file->table.numbers);
}

struct pack *pack_create(const struct device_study *device_study, uint32_t room, int slots)
{
    struct pack *pack = alloc_zeroed(1, sizeof *pack);
    struct drove_pack_options options = device_study_options(device_study, room, slots, slots, 1);
    struct slot_needs needs = device_study_slot_needs(device_study, room);
    size_t count = (size_t)slots;
    *pack = (struct pack){.device_study = device_study,
                          .room = room,
                          .slot_words = options.slot_words,
                          .data_at = options.data_at,
                          .words_at = options.words_at,
                          .sent_at = (uint32_t)(count * (needs.readback + needs.samples)),
                          .capacity = slots,
                          .turn = 1,
                          .slots = alloc_zeroed(count, sizeof(struct drove_slot)),
                          .action_ticks = alloc_zeroed(count * options.scheduled_count + 1, sizeof(uint32_t)),
                          .joined_turns = alloc_zeroed(count, sizeof(uint64_t)),
                          .starts = alloc_zeroed(count, sizeof(struct drove_start))};
    struct queue *queue = &pack->pipeline.queue;
    pipeline_open(&pack->pipeline, device_study->device, needs, slots);
    pack->buffer =
        queue_buffer(queue, (count * needs.resident + device_study_data_words(device_study)) * sizeof(uint32_t));
    queue_fill(queue, pack->buffer, 0, count * sizeof(struct drove_slot), 0, NULL);
    send_data(pack, options.data_at);
    pipeline_check(&pack->pipeline, queue->status, "making room");
    return pack;
}

void pack_destroy(struct pack *pack)
{
    if (!pack)
        return;
    pipeline_close(&pack->pipeline);
    if (pack->buffer)
        clReleaseMemObject(pack->buffer);
    free(pack->slots);
    free(pack->action_ticks);
    free(pack->joined_turns);
    free(pack->starts);
    free(pack);
}

/* Images lie as the slots' words do. */
static size_t planes_of(const struct pack *pack, int slot)
{
    return (size_t)slot * pack->slot_words + pack->device_study->options.planes_at;
}

uint32_t *pack_image(const struct pack *pack, int slot)
{
    return pack->pipeline.images + planes_of(pack, slot);
}

static void send_upload(struct pack *pack)
{
    size_t first = pack->upload_first, words = pack->upload_end - first;
    if (words)
        queue_write(&pack->pipeline.queue, pack->buffer, (pack->words_at + first) * sizeof(uint32_t),
                    words * sizeof(uint32_t), pack->pipeline.images + first);
    pack->upload_first = pack->upload_end = 0;
}

/* What lies between the uploads of neighbours is all set by their starts, or never read. */
static void add_upload(struct pack *pack, int slot, const struct upload *upload)
{
    size_t first = planes_of(pack, slot) + upload->first;
    if (pack->start_count == 0 || (int)pack->starts[pack->start_count - 1].index + 1 != slot ||
        first - pack->upload_end > MAX_GAP_WORDS) {
        send_upload(pack);
        pack->upload_first = first;
    }
    pack->upload_end = planes_of(pack, slot) + upload->end;
}

static void occupy(struct pack *pack, int slot, const struct device_config *config, uint64_t seed, uint32_t next_tick,
                   uint32_t end_tick)
{
    size_t actions = pack->device_study->options.scheduled_count;
    for (size_t at = 0; at < actions; at++)
        pack->action_ticks[(size_t)slot * actions + at] = device_config_schedule(config)[at].tick;
    /* A first turn from before the pack's own wraps round, and differences from it are still right. */
    pack->slots[slot] =
        (struct drove_slot){seed, pack->turn - next_tick, config->slot.width, config->slot.height, end_tick, 0};
    pack->joined_turns[slot] = pack->turn;
    pack->used = slot < pack->used ? pack->used : slot + 1;
}

void pack_add_run(struct pack *pack, int slot, const struct device_config *config, uint64_t seed, uint32_t end_tick,
                  const struct upload *upload)
{
    const struct drove_pack_options *options = &pack->device_study->options;
    uint32_t words = options->config_end - options->values_at;
    if (pack->start_count == 0 || config->id != pack->config) {
        memcpy(pipeline_next(&pack->pipeline)->sent + pack->config_words, config->words, words * sizeof(uint32_t));
        pack->config = config->id;
        pack->config_words += words;
    }
    if (upload)
        add_upload(pack, slot, upload);
    occupy(pack, slot, config, seed, 0, end_tick);
    pack->starts[pack->start_count++] = (struct drove_start){.slot = pack->slots[slot],
                                                             .index = (uint32_t)slot,
                                                             .config_at = pack->sent_at + pack->config_words - words,
                                                             .given = pack->device_study->given,
                                                             .links = upload ? upload->links : 0};
}

size_t pack_slot_words(const struct pack *pack)
{
    return pack->slot_words;
}

static size_t offset_of_words(const struct pack *pack, int slot)
{
    return (pack->words_at + (size_t)slot * pack->slot_words) * sizeof(uint32_t);
}

/* What drove_values_find_data() does on the device. `values_at` is their place in the pack's buffer, in bytes. */
static void find_data(const struct pack *pack, const struct device_config *config, double *values, size_t values_at)
{
    const struct drove_schema *schema = &pack->device_study->study->model->schema;
    for (size_t at = (size_t)schema->param_count; at < (size_t)values_count(schema); at += 2) {
        uint64_t address_and_shape[2];
        memcpy(address_and_shape, config->words + at * DROVE_WORDS_OF(double), sizeof address_and_shape);
        address_and_shape[0] += pack->data_at * sizeof(uint32_t) - values_at;
        memcpy(values + at, address_and_shape, sizeof address_and_shape);
    }
}

void pack_put_run(struct pack *pack, int slot, const struct device_config *config, uint64_t seed, uint32_t *words,
                  const struct slot_image *image)
{
    const struct drove_pack_options *options = &pack->device_study->options;
    struct queue *queue = &pack->pipeline.queue;
    size_t offset = offset_of_words(pack, slot);
    memcpy(words + options->values_at, config->words,
           (smaller(options->config_end, options->planes_at) - options->values_at) * sizeof *words);
    if (image->values)
        find_data(pack, config, image->values, offset + (size_t)((char *)image->values - (char *)words));
    occupy(pack, slot, config, seed, image->next_tick, options->last_tick);
    queue_write_now(queue, pack->buffer, offset, pack->slot_words * sizeof *words, words);
    queue_write_now(queue, pack->buffer, (size_t)slot * sizeof *pack->slots, sizeof *pack->slots, &pack->slots[slot]);
}

uint32_t pack_get_run(struct pack *pack, int slot, uint32_t *words)
{
    uint32_t tick = drove_slot_tick(pack->slots[slot], pack->turn);
    if (tick == DROVE_NO_TICK || tick < 2 || pack->joined_turns[slot] == pack->turn)
        return 0;
    queue_read_now(&pack->pipeline.queue, pack->buffer, offset_of_words(pack, slot), pack->slot_words * sizeof *words,
                   words);
    pipeline_record_status(&pack->pipeline, "reading a run back");
    return pack->pipeline.fault.kind ? 0 : tick;
}

uint32_t pack_cut_short(struct pack *pack, int slot)
{
    uint32_t tick = drove_slot_tick(pack->slots[slot], pack->turn);
    if (tick != DROVE_NO_TICK) {
        pack->slots[slot].end_tick = tick;
        queue_fill(&pack->pipeline.queue, pack->buffer,
                   (size_t)slot * sizeof(struct drove_slot) + offsetof(struct drove_slot, end_tick), sizeof tick, tick,
                   NULL);
    }
    return pack->slots[slot].end_tick;
}

void pack_vacate(struct pack *pack, int slot)
{
    pack->slots[slot] = (struct drove_slot){0};
    pack->joined_turns[slot] = 0;
    while (pack->used && !pack->joined_turns[pack->used - 1])
        pack->used--;
}

static struct due due_in_turn(const struct pack *pack, uint64_t turn)
{
    const struct drove_pack_options *options = &pack->device_study->options;
    struct due due = {0};
    for (int slot = 0; slot < pack->used && !(due.step && due.sample && options->scheduled_count == 0); slot++) {
        uint32_t tick = drove_slot_tick(pack->slots[slot], turn), actions = 0;
        due.step |= tick != DROVE_NO_TICK && tick > 0;
        due.sample |= drove_pack_is_sampled(options, tick);
        for (size_t at = 0; at < options->scheduled_count; at++)
            actions += pack->action_ticks[(size_t)slot * options->scheduled_count + at] == tick;
        due.actions = (uint32_t)larger(due.actions, actions);
    }
    return due;
}

/* If a launch is refused, the turns before it still make a submission: one of them may have ended a run. */
static void launch_turns(struct pack *pack, struct launch_target *target, struct drove_pack_options *options)
{
    struct pipeline *pipeline = &pack->pipeline;
    for (uint32_t turn = 0; turn < options->turns && !pipeline->queue.status; turn++) {
        pack->device_study->kind->turn(pack->device_study, target, turn, due_in_turn(pack, options->turn + turn));
        if (pipeline->queue.status && turn > 0) {
            pipeline_record_status(pipeline, "queuing steps");
            options->turns = turn;
            memset(target->is_bound, 0, sizeof target->is_bound);
        }
    }
}

static void launch_starts(struct pack *pack, struct launch_target *target, struct submission *submission)
{
    size_t bytes = (size_t)pack->start_count * sizeof *pack->starts;
    send_upload(pack);
    memcpy(submission->sent + pack->config_words, pack->starts, bytes);
    queue_write(target->queue, target->transfer, pack->sent_at * sizeof(uint32_t),
                pack->config_words * sizeof(uint32_t) + bytes, submission->sent);
    target->rows = pack->start_count;
    pack->device_study->kind->start(pack->device_study, target);
    pack->start_count = 0;
    pack->config_words = 0;
}

/* Returns how many runs have turns left, and gives the most that any has. */
static int count_unfinished(const struct pack *pack, uint32_t *most_left)
{
    int runs = 0;
    *most_left = 0;
    for (const struct drove_slot *slot = pack->slots; slot < pack->slots + pack->used; slot++) {
        uint32_t tick = drove_slot_tick(*slot, pack->turn);
        if (tick != DROVE_NO_TICK) {
            *most_left = (uint32_t)larger(*most_left, slot->end_tick - tick + 1);
            runs++;
        }
    }
    return runs;
}

bool pack_submit(struct pack *pack, uint32_t turns)
{
    const struct device_study *device_study = pack->device_study;
    uint32_t left;
    int runs = pipeline_has_room(&pack->pipeline) ? count_unfinished(pack, &left) : 0;
    if (runs == 0)
        return false;
    bool is_persistent = device_study_is_persistent(device_study, pack->room, runs);
    turns = (uint32_t)smaller(smaller(turns, left), device_study_most_turns(device_study, is_persistent));
    struct submission *submission = pipeline_next(&pack->pipeline);
    struct drove_pack_options *options = &submission->options;
    *options = device_study_options(device_study, pack->room, pack->capacity, pack->used, turns);
    options->turn = pack->turn;
    options->starts_at = pack->sent_at + pack->config_words;
    size_t bytes = sizeof(uint32_t) * (options->samples_at + (size_t)pack->used * options->sample_words);
    submission->read_bytes = device_study->has_rules ? sizeof(uint32_t) * options->samples_at : bytes;
    pipeline_begin(&pack->pipeline, bytes);

    struct launch_target target = {
        &pack->pipeline.queue, pack->buffer, submission->transfer, options, pack->room, 0, {0}};
    if (pack->start_count)
        launch_starts(pack, &target, submission);
    target.rows = pack->used;
    if (is_persistent)
        device_study->kind->persistent(device_study, &target);
    else
        launch_turns(pack, &target, options);
    if (device_study->kind->finish)
        device_study->kind->finish(device_study, &target, device_study->has_rules ? NULL : &submission->worked);
    if (device_study->has_rules)
        device_study_launch(device_study, KERNEL_REDUCE, 1, &target,
                            (struct argument){sizeof(cl_mem), &device_study->reduce_plan}, &submission->worked);
    pipeline_launch(&pack->pipeline);
    pack->turn += turns;
    return true;
}

struct slot_update pack_slot_update(const struct pack *pack, int slot)
{
    const struct drove_pack_options *options = &pipeline_oldest(&pack->pipeline)->options;
    uint32_t first = drove_slot_tick(pack->slots[slot], options->turn);
    if (first == DROVE_NO_TICK || options->turn < pack->joined_turns[slot])
        return (struct slot_update){0};
    const struct drove_readback *readback = drove_readback(pack->pipeline.received, options, (size_t)slot);
    uint32_t last = (uint32_t)smaller(first + options->turns - 1, pack->slots[slot].end_tick);
    last = readback->has_ended && readback->end_tick >= first ? (uint32_t)smaller(last, readback->end_tick) : last;
    return (struct slot_update){
        last - first + 1,
        last,
        options,
        &pack->slots[slot],
        readback,
        pack->device_study->has_rules ? NULL : drove_tallies(pack->pipeline.received, options, (size_t)slot)};
}

struct pipeline *pack_pipeline(struct pack *pack)
{
    return &pack->pipeline;
}
