/* The life of a task: waking, cancelling, waiting, failing, and being left over. */
#include "tests/unit/unit.h"

#include <stdatomic.h>

/* A task that does as it is told. Its counts are plain, so ThreadSanitizer checks that the executor orders them. */
struct puppet {
    const char *name;
    enum task_status answer;
    int self_wakes;        /* before it gives that answer */
    struct puppet *awaits; /* before it gives that answer, or NULL */
    struct puppet *wakes;  /* when it is released, or NULL */
    struct task task;
    int resumed, released;
    enum task_end end;
    bool saw_release; /* of the one that it awaited */
};

static enum task_status puppet_resume(void *state, struct error *err)
{
    struct puppet *puppet = state;
    if (puppet->resumed++ < puppet->self_wakes) {
        task_wake(task_self());
        return TASK_WAITS;
    }
    if (puppet->awaits && !task_await(puppet->awaits->task))
        return TASK_WAITS;
    puppet->saw_release = puppet->awaits && puppet->awaits->released;
    error_describe(err, NOWHERE, "%s has failed", puppet->name ? puppet->name : "one");
    return puppet->answer;
}

static void puppet_release(void *state, enum task_end end)
{
    struct puppet *puppet = state;
    puppet->released++;
    puppet->end = end;
    if (puppet->wakes)
        task_wake(puppet->wakes->task);
}

static void puppet_name(const void *state, struct text *out)
{
    text_puts(out, ((const struct puppet *)state)->name);
}

static const struct task_type puppet_type = {puppet_resume, puppet_release, puppet_name};

static void create_all(struct executor *executor, struct puppet *puppets, int count)
{
    for (int at = 0; at < count; at++)
        puppets[at].task = task_create(executor, &puppet_type, &puppets[at]);
}

static void spawn_all(struct executor *executor, struct puppet *puppets, int count)
{
    create_all(executor, puppets, count);
    for (int at = 0; at < count; at++)
        task_wake(puppets[at].task);
}

static void a_wake_during_a_resumption_brings_another(void)
{
    struct executor *executor = unit_executor(2);
    struct puppet puppet = {"p", TASK_DONE, .self_wakes = 1000};
    struct error err;
    spawn_all(executor, &puppet, 1);
    CU_ASSERT_EQUAL(executor_wait(executor, puppet.task, &err), 0);
    CU_ASSERT(puppet.resumed == 1001 && puppet.released == 1 && puppet.end == TASK_FINISHED);
    executor_destroy(executor);
}

enum { SENDERS = 8, LETTERS = 2000 };

struct mailbox {
    struct task reader;
    atomic_int sent;
    int read;
};

static enum task_status read_mail(void *state, struct error *err)
{
    (void)err;
    struct mailbox *mailbox = state;
    mailbox->read = atomic_load_explicit(&mailbox->sent, memory_order_relaxed);
    return mailbox->read >= SENDERS * LETTERS ? TASK_DONE : TASK_WAITS;
}

static enum task_status send_mail(void *state, struct error *err)
{
    (void)err;
    struct mailbox *mailbox = state;
    int sent = atomic_fetch_add_explicit(&mailbox->sent, 1, memory_order_relaxed) + 1;
    task_wake(mailbox->reader);
    return sent > SENDERS * (LETTERS - 1) ? TASK_DONE : TASK_YIELDS;
}

static void wakes_from_many_threads_merge_but_the_last_is_never_lost(void)
{
    static const struct task_type reading = {read_mail, NULL, unit_name}, sending = {send_mail, NULL, unit_name};
    struct executor *executor = unit_executor(4);
    struct error err;
    for (int round = 0; round < 20; round++) {
        struct mailbox mailbox = {.reader = task_create(executor, &reading, &mailbox)};
        for (int sender = 0; sender < SENDERS; sender++)
            task_spawn(executor, &sending, &mailbox);
        CU_ASSERT(executor_finish(executor, &err) == 0 && mailbox.read == SENDERS * LETTERS);
    }
    executor_destroy(executor);
}

/* Slots are used again, so memory follows the tasks that are alive, and old handles come to point at new tasks. */
static void a_handle_outlives_its_task_harmlessly(void)
{
    struct executor *executor = unit_executor(1);
    struct puppet first = {"first", TASK_DONE, .resumed = 0}, heir;
    struct error err;
    int tries = 0;
    spawn_all(executor, &first, 1);
    do {
        CU_ASSERT_EQUAL(executor_finish(executor, &err), 0);
        heir = (struct puppet){"heir", TASK_DONE, .resumed = 0};
        create_all(executor, &heir, 1);
        task_cancel(first.task);
        task_wake(heir.task);
    } while (heir.task.slot != first.task.slot && ++tries < 1000);
    CU_ASSERT(executor_finish(executor, &err) == 0 && heir.task.slot == first.task.slot);
    CU_ASSERT(heir.end == TASK_FINISHED && heir.resumed == 1 && first.released == 1);
    executor_destroy(executor);
}

static void cancelling_ends_a_task_in_any_state_and_wakes_its_waiters(void)
{
    struct executor *executor = unit_executor(3);
    struct puppet all[] = {{"waiting", TASK_WAITS, .resumed = 0},   {"endless", TASK_YIELDS, .resumed = 0},
                           {"a", TASK_DONE, .awaits = &all[0]},     {"b", TASK_DONE, .awaits = &all[0]},
                           {"c", TASK_DONE, .awaits = &all[1]},     {"d", TASK_DONE, .awaits = &all[4]},
                           {"never begun", TASK_DONE, .resumed = 0}};
    struct error err;
    spawn_all(executor, all, 6);
    create_all(executor, &all[6], 1);
    task_cancel(all[1].task);
    CU_ASSERT(executor_wait(executor, all[5].task, &err) == 0 && all[1].end == TASK_CANCELLED);
    task_cancel(all[0].task);
    task_cancel(all[6].task);
    CU_ASSERT(executor_finish(executor, &err) == 0 && all[6].resumed == 0);
    for (int at = 0; at < COUNT_OF(all); at++)
        CU_ASSERT(all[at].released == 1 && (all[at].awaits ? all[at].saw_release : all[at].end == TASK_CANCELLED));
    executor_destroy(executor);
}

static void tasks_that_can_never_finish_are_named(void)
{
    struct executor *executor = unit_executor(2);
    struct puppet all[] = {{"the hen", TASK_DONE, .awaits = &all[1]},
                           {"the egg", TASK_DONE, .awaits = &all[0]},
                           {"the fox", TASK_DONE, .resumed = 0}};
    struct puppet crowd[20];
    struct error err;
    spawn_all(executor, all, 3);
    CU_ASSERT(executor_wait(executor, all[0].task, &err) == EXIT_MACHINE && strstr(err.text, "2 tasks can never"));
    CU_ASSERT(strstr(err.text, "the hen") && strstr(err.text, "the egg") && !strstr(err.text, "the fox"));
    task_cancel(all[1].task);
    CU_ASSERT(executor_finish(executor, &err) == 0 && all[0].end == TASK_FINISHED);
    for (int at = 0; at < COUNT_OF(crowd); at++)
        crowd[at] = (struct puppet){"idler", TASK_WAITS, .resumed = 0};
    spawn_all(executor, crowd, COUNT_OF(crowd));
    CU_ASSERT(executor_finish(executor, &err) == EXIT_MACHINE && strstr(err.text, "idler and 12 more"));
    executor_destroy(executor);
}

static void count_failure(void *failures, const struct error *err)
{
    *(int *)failures += strstr(err->text, "has failed") != NULL;
}

static void a_failure_reaches_the_caller_and_halts_the_rest(void)
{
    struct executor *executor;
    struct puppet all[] = {{"endless", TASK_YIELDS, .resumed = 0},
                           {"the fuse", TASK_FAILS, .self_wakes = 5},
                           {"the fuse", TASK_FAILS, .self_wakes = 5}};
    struct error err;
    int failures = 0;
    CU_ASSERT_EQUAL(executor_create(&(struct executor_options){3, NULL, count_failure, &failures}, &executor, &err), 0);
    spawn_all(executor, all, 3);
    CU_ASSERT(executor_finish(executor, &err) == EXIT_MACHINE && strcmp(err.text, "the fuse has failed") == 0);
    executor_destroy(executor);
    CU_ASSERT(failures == 1 && all[0].end == TASK_ABANDONED &&
              (all[1].end == TASK_FAILED || all[2].end == TASK_FAILED));
}

/* Some are queued, some running and some waiting, and each wakes another as it goes. */
static void shutting_down_releases_every_unfinished_task_once(void)
{
    enum { PUPPETS = 600 };
    static struct puppet all[PUPPETS];
    struct executor *executor = unit_executor(3);
    for (int at = 0; at < PUPPETS; at++)
        all[at] = (struct puppet){"p", at % 2 ? TASK_YIELDS : TASK_WAITS, .wakes = &all[(at + 7) % PUPPETS],
                                  .awaits = at % 3 ? NULL : &all[at + 1]};
    spawn_all(executor, all, PUPPETS);
    executor_destroy(executor);
    for (int at = 0; at < PUPPETS; at++)
        CU_ASSERT(all[at].released == 1 && all[at].end == TASK_ABANDONED);
}

SUITE(tasks, TEST(a_wake_during_a_resumption_brings_another),
      TEST(wakes_from_many_threads_merge_but_the_last_is_never_lost), TEST(a_handle_outlives_its_task_harmlessly),
      TEST(cancelling_ends_a_task_in_any_state_and_wakes_its_waiters), TEST(tasks_that_can_never_finish_are_named),
      TEST(a_failure_reaches_the_caller_and_halts_the_rest), TEST(shutting_down_releases_every_unfinished_task_once));
