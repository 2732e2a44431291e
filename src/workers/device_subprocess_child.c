/* The subprocess's side. Its main thread talks to the rank, and a second drives the device. */
#include "workers/device_subprocess.h"

#include "gpu/watchdog.h"
#include "runner/messages/protocol.h"

#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/prctl.h>

/* A reply comes sooner if the device has run out of runs. */
#define REPLY_WITHIN_S 0.005

/* One for the process, since the interleaver's warnings carry no context. */
static struct {
    struct channel channel;
    struct study study;
    enum isa isa;
    uint64_t identity; /* of the device */
    bool is_gpu;
    struct device *device;
    struct device_study *device_study;
    struct interleaver_options options;
    struct run_queue *run_queue;
    atomic_bool has_ended; /* the interleaver */
    pthread_mutex_t lock;  /* of the warnings */
    struct text warnings;
} child = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void keep_warning(const char *line)
{
    pthread_mutex_lock(&child.lock);
    text_printf(&child.warnings, "%s\n", line);
    pthread_mutex_unlock(&child.lock);
}

static void put_warnings(struct text *reply)
{
    pthread_mutex_lock(&child.lock);
    message_put_string(reply, child.warnings.chars);
    text_clear(&child.warnings);
    pthread_mutex_unlock(&child.lock);
}

static bool receive_study(struct bytes *serialized)
{
    struct message_reader request;
    if (channel_receive(&child.channel, MESSAGE_DEVICE_STUDY, CHANNEL_NO_TIMEOUT, &request) != CHANNEL_RECEIVED)
        return false;
    child.isa = (enum isa)message_take_up_to(&request, ISA_LEVELS - 1);
    child.identity = message_take_integer(&request);
    child.is_gpu = message_take_flag(&request);
    child.options.tracks = (int)message_take_up_to(&request, INT_MAX);
    child.options.pack = (int)message_take_up_to(&request, INT_MAX);
    child.options.threads = (int)message_take_up_to(&request, INT_MAX);
    child.options.budget = message_take_integer(&request);
    child.options.host_budget = message_take_integer(&request);
    child.options.timeout_s = message_take_real(&request);
    child.options.warn = keep_warning;
    /* The study will point into it. */
    *serialized = message_take_copy(&request, &child.study.arena);
    return message_was_sound(&request);
}

static void *drive_device(void *unused)
{
    pthread_setname_np(pthread_self(), "drove-device");
    interleaver_work(child.device_study, &child.options, child.run_queue);
    atomic_store(&child.has_ended, true);
    return unused;
}

static int open_device(struct error *err)
{
    static struct device_info found[MAX_DEVICES];
    int rc = watchdog_start(err);
    if (rc)
        return rc;
    int count = device_list(found, child.is_gpu);
    for (const struct device_info *info = found; info < found + count; info++)
        if (info->identity == child.identity)
            return device_open(info, &child.device, err);
    return error_of_machine(err, "OpenCL no longer lists the device");
}

static int start_work(struct interleaver_size *size, struct error *err)
{
    int rc = open_device(err);
    if (rc || (rc = device_study_create(child.device, &child.study, &child.device_study, &child.warnings, err)))
        return rc;
    *size = interleaver_size_for(child.device_study, &child.options);
    child.run_queue = run_queue_create((struct capacity){size->tracks * size->pack, 1});
    pthread_t thread;
    int cause = pthread_create(&thread, NULL, drive_device, NULL);
    if (cause)
        return error_of_machine(err, "cannot start a thread: %s; lower --threads", strerror(cause));
    pthread_detach(thread);
    return 0;
}

static bool send_ready(const char *refusal, struct interleaver_size size)
{
    struct text *reply = &child.channel.outgoing;
    message_start(reply, MESSAGE_DEVICE_READY);
    message_put_string(reply, refusal);
    message_put_integer(reply, (uint64_t)size.tracks);
    message_put_integer(reply, (uint64_t)size.pack);
    put_warnings(reply);
    return channel_send(&child.channel);
}

static bool receive_runs(void)
{
    struct message_reader request;
    struct ranges runs = {0};
    if (channel_receive(&child.channel, MESSAGE_DEVICE_RUNS, CHANNEL_NO_TIMEOUT, &request) != CHANNEL_RECEIVED)
        return false;
    message_take_runs(&request, &child.study.plan, &runs);
    bool is_sound = message_was_sound(&request);
    while (is_sound && runs.total)
        run_queue_add(child.run_queue, ranges_take_low(&runs, UINT64_MAX));
    ranges_free(&runs);
    return is_sound;
}

/* Whether the interleaver has ended is asked first, so that its last outcomes and warnings go in the same report. */
static bool send_report(void)
{
    struct text *reply = &child.channel.outgoing;
    struct outcome_list finished = {0};
    struct error failure = {{0}};
    message_start(reply, MESSAGE_DEVICE_REPORT);
    message_put_integer(reply, atomic_load(&child.has_ended));
    message_put_integer(reply, (uint64_t)run_queue_collect(child.run_queue, &finished).capacity.slots);
    run_queue_failure(child.run_queue, &failure);
    put_warnings(reply);
    message_put_string(reply, failure.text);
    message_put_integer(reply, finished.count);
    for (const struct outcome *outcome = finished.first; outcome; outcome = outcome->next)
        message_put_outcome(reply, &child.study, outcome);
    outcome_list_free(&finished);
    return channel_send(&child.channel);
}

int device_subprocess_main(int (*load)(struct bytes serialized, enum isa isa, struct study *study, struct error *err))
{
    struct bytes serialized;
    struct interleaver_size size = {0};
    struct error err;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    child.channel = channel_to_parent();
    if (!receive_study(&serialized))
        return EXIT_INPUT;
    bool is_ready = load(serialized, child.isa, &child.study, &err) == 0 && start_work(&size, &err) == 0;
    bool goes_on = send_ready(is_ready ? "" : err.text, size) && is_ready;
    while (goes_on && receive_runs()) {
        run_queue_wait_for_change(child.run_queue, REPLY_WITHIN_S);
        goes_on = send_report();
    }
    /* The rank has no more use for it, and a driver's exit handlers may wait for work that is still queued. */
    _Exit(EXIT_MACHINE);
}
