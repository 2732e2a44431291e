/* Checking a device's arithmetic against the host's. */
#define PROBES_DOUBLES 1
#include "probe/probe.h"

#include "base/alloc.h"
#include "gpu/queue.h"
#include "gpu/source.h"

#include <inttypes.h>
#include <stdlib.h>

enum { ANSWER_BYTES = sizeof(uint64_t) * PROBE_TOPICS * PROBE_QUESTIONS };

static const char *const flaws[PROBE_TOPICS] = {
    [PROBE_LAYOUT] = "it lays numbers out differently in memory",
    [PROBE_INTEGERS] = "its integer arithmetic is wrong",
    [PROBE_DRAWS] = "its random numbers are wrong",
    [PROBE_ROUNDING] = "it does not round sums and products correctly",
    [PROBE_CONTRACTION] = "it fuses a multiplication with an addition, though told not to",
    [PROBE_DIVISION] = "it does not round quotients and roots correctly",
    [PROBE_SUBNORMALS] = "it mishandles subnormal numbers",
    [PROBE_MATHS] = "its exponentials and logarithms differ",
    [PROBE_FLOATS] = "it does not round sums and products of floats correctly",
    [PROBE_FLOAT_DIVISION] = "it does not round quotients and roots of floats correctly",
    [PROBE_FLOAT_SUBNORMALS] = "it mishandles subnormal floats",
};

int probe_prepare(struct device *device, struct error *err)
{
    struct text source = {0};
    text_printf(&source, "#define PROBES_DOUBLES %d\n", device->info.has_doubles);
    source_add(&source, "probe", "#include \"probe/probe.cl\"");
    int rc = program_build(device, &source, "", (const char *[]){"probe"}, 1, &device->probe, err);
    text_free(&source);
    if (rc)
        return rc;
    struct queue queue = queue_open(device);
    device->probe_queue = queue.handle;
    device->probe_buffer = queue_buffer(&queue, ANSWER_BYTES);
    return device_check(device, queue.status, "starting", err);
}

static uint64_t question(uint32_t at)
{
    return drove_hash_mix(at + 1);
}

static int check_answers(struct device *device, const uint64_t *answers, struct error *err)
{
    uint32_t topics = device->info.has_doubles ? PROBE_TOPICS : PROBE_ROUNDING;
    for (uint32_t at = 0; at < topics * PROBE_QUESTIONS; at++) {
        uint64_t right = probe_answer(at / PROBE_QUESTIONS, question(at));
        if (answers[at] != right && at / PROBE_QUESTIONS >= PROBE_FLOATS)
            device->float_flaw = flaws[at / PROBE_QUESTIONS];
        else if (answers[at] != right)
            return error_of_machine(
                err, "the device %s would change results: %s (it gave %016" PRIx64 " for %016" PRIx64 ")",
                device->info.name, flaws[at / PROBE_QUESTIONS], answers[at], right);
    }
    return 0;
}

int probe_run(struct device *device, struct error *err)
{
    uint64_t *answers = alloc_zeroed(ANSWER_BYTES, 1);
    for (uint32_t at = 0; at < PROBE_TOPICS * PROBE_QUESTIONS; at++)
        answers[at] = question(at);
    struct queue queue = {device, device->probe_queue, CL_SUCCESS};
    struct launch launch = {device->probe, PROBE_QUESTIONS, PROBE_TOPICS, 0, {{sizeof(cl_mem), &device->probe_buffer}}};
    cl_event read = NULL;
    queue_write(&queue, device->probe_buffer, 0, ANSWER_BYTES, answers);
    queue_launch(&queue, &launch, NULL);
    queue_read(&queue, device->probe_buffer, ANSWER_BYTES, answers, &read);
    queue_await(&queue, read);
    int rc = device_check(device, queue.status, "its arithmetic was checked", err);
    if (rc == 0)
        rc = check_answers(device, answers, err);
    if (queue_finish(&queue))
        free(answers);
    return rc; /* NOLINT(clang-analyzer-unix.Malloc): a driver that has failed may yet write to the answers */
}
