/* The subprocess's side. Its main thread talks to the rank, and a second drives the device. */
#include "workers/subprocess_protocol.h"

#include "base/process.h"
#include "gpu/watchdog.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>

/* A reply comes sooner if the device has run out of runs. */
#define REPLY_WITHIN_S 0.005

/* One for the process, since the interleaver's warnings carry no context. */
static struct {
    struct study study;
    struct device *device;
    struct device_study *device_study;
    struct interleaver_options options;
    struct run_queue *run_queue;
    atomic_bool has_ended; /* the interleaver */
    pthread_mutex_t lock;  /* of the warnings */
    struct text warnings;
} service = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void keep_warning(const char *line)
{
    pthread_mutex_lock(&service.lock);
    text_printf(&service.warnings, "%s\n", line);
    pthread_mutex_unlock(&service.lock);
}

static void add_warnings(struct text *reply)
{
    pthread_mutex_lock(&service.lock);
    parcel_add(reply, bytes_of_text(&service.warnings));
    text_clear(&service.warnings);
    pthread_mutex_unlock(&service.lock);
}

static void *drive_device(void *unused)
{
    pthread_setname_np(pthread_self(), "drove-device");
    interleaver_work(service.device_study, &service.options, service.run_queue);
    atomic_store(&service.has_ended, true);
    return unused;
}

static int open_device(const struct subprocess_setup *setup, struct error *err)
{
    static struct device_info found[MAX_DEVICES];
    int rc = watchdog_start(err);
    if (rc)
        return rc;
    int count = device_list(found, setup->is_gpu);
    for (const struct device_info *info = found; info < found + count; info++)
        if (info->identity == setup->identity)
            return device_open(info, &service.device, err);
    return error_of_machine(err, "OpenCL no longer lists the device");
}

static int start_work(const struct subprocess_setup *setup, struct interleaver_size *size, struct error *err)
{
    int rc = open_device(setup, err);
    if (rc || (rc = device_study_create(service.device, &service.study, &service.device_study, &service.warnings, err)))
        return rc;
    service.options = setup->options;
    service.options.warn = keep_warning;
    *size = interleaver_size_for(service.device_study, &service.options);
    service.run_queue = run_queue_create((struct capacity){size->tracks * size->pack, 1});
    pthread_t thread;
    int cause = pthread_create(&thread, NULL, drive_device, NULL);
    if (cause)
        return error_of_machine(err, "cannot start a thread: %s; lower --threads", strerror(cause));
    pthread_detach(thread);
    return 0;
}

static bool stock_runs(struct bytes request)
{
    struct bytes ranges, entries;
    struct range range;
    if (!parcel_take(&request, &ranges) || !parcel_take(&request, &entries))
        return false;
    /* A parcel's items are not aligned. */
    void *aligned = memcpy(alloc_zeroed(entries.length + 1, 1), entries.first, entries.length);
    proposals_enter(&service.study.plan.proposals, aligned, entries.length);
    free(aligned);
    for (size_t at = 0; at < ranges.length; at += sizeof range) {
        memcpy(&range, ranges.first + at, sizeof range);
        run_queue_stock(service.run_queue, range);
    }
    return true;
}

/* Whether it has ended is asked first, so that its last outcomes and warnings go with that news. */
static void write_news(struct text *reply)
{
    struct subprocess_progress progress = {.is_lost = atomic_load(&service.has_ended)};
    struct outcome_list finished = {0};
    struct error failure = {{0}};
    progress.slots = run_queue_collect(service.run_queue, &finished).capacity.slots;
    run_queue_failure(service.run_queue, &failure);
    text_clear(reply);
    parcel_add_struct(reply, &progress, sizeof progress);
    add_warnings(reply);
    parcel_add(reply, bytes_of_string(failure.text));
    for (const struct outcome *outcome = finished.first; outcome; outcome = outcome->next) {
        parcel_add_struct(reply, outcome, outcome_size(&service.study.measure));
        parcel_add(reply, bytes_of_string(outcome->note));
    }
    outcome_list_free(&finished);
}

static void serve_runs(struct text *message)
{
    while (message_send(SUBPROCESS_SOCKET, message) && message_receive(SUBPROCESS_SOCKET, message) &&
           stock_runs(bytes_of_text(message))) {
        run_queue_watch(service.run_queue, REPLY_WITHIN_S);
        write_news(message);
    }
}

int subprocess_serve(int (*load)(struct bytes serialized, enum isa isa, struct study *study, struct error *err))
{
    /* The study points into the first message. */
    static struct text first, message;
    struct subprocess_setup setup;
    struct subprocess_readiness readiness = {0};
    struct bytes serialized;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    process_close_inherited(SUBPROCESS_SOCKET);
    fcntl(SUBPROCESS_SOCKET, F_SETFD, FD_CLOEXEC);
    /* It may crash many times, and must not fill the disk. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (!message_receive(SUBPROCESS_SOCKET, &first))
        return EXIT_INPUT;
    struct bytes parts = bytes_of_text(&first);
    if (!parcel_take_struct(&parts, &setup, sizeof setup) || !parcel_take(&parts, &serialized))
        return EXIT_INPUT;
    struct error err;
    if (load(serialized, setup.isa, &service.study, &err) || start_work(&setup, &readiness.size, &err))
        readiness.refusal = err;
    parcel_add_struct(&message, &readiness, sizeof readiness);
    add_warnings(&message);
    if (*readiness.refusal.text)
        message_send(SUBPROCESS_SOCKET, &message);
    else
        serve_runs(&message);
    /* The rank has no more use for it, and a driver's exit handlers may wait for work that is still queued. */
    _Exit(EXIT_MACHINE);
}
