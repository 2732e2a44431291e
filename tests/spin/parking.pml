/* The executor's parking protocol, as src/executor/parking.h states it and worker.c follows it. The names are theirs.
 *
 * Each statement is one atomic operation. Spin's memory is sequentially consistent, and so are the operations that the
 * protocol rests on. A queue is the number of its tasks. Any task may spawn others, and may then keep its worker for
 * ever. When nothing can move any more, no task may be waiting while a worker sleeps.
 *
 * Left out are the slot, whose task no other worker can run anyway; a yield, which is a spawn or a task that goes on;
 * and halting, after which no task runs.
 *
 * FAULT breaks one rule on purpose, to show that the check can fail. */
#define NO_LOOK_BEFORE_SLEEP 1
#define NO_LOOK_AFTER_FINDING 2
#define LOOK_BEFORE_PREPARING 3
#define WAKE_BEFORE_PUBLISHING 4
#define NO_WAKE_FROM_WORKERS 5

#define BUCKET 2
#define CAPACITY 2

byte queue[WORKERS], injector;
byte searching, asleep, sleepers[WORKERS];
bool wakeup[WORKERS], locked;
byte spawns_left = SPAWNS;

#define wants_waking (asleep > 0 && searching == 0)

inline lock()
{
    atomic { !locked -> locked = true }
}

inline wake_one()
{
    if
    :: wants_waking ->
        lock();
        if
        :: wants_waking ->
            d_step { searching++; asleep--; other = sleepers[asleep]; sleepers[asleep] = 0; locked = false }
            d_step { assert(!wakeup[other]); wakeup[other] = true; other = 0 }
        :: else -> locked = false
        fi
    :: else
    fi
}

/* The queues are read one by one, while they change. */
inline recheck_queues()
{
    if
    :: wants_waking ->
        seen = injector > 0;
        do
        :: d_step { !seen && other < WORKERS -> seen = queue[other] > 0; other++ }
        :: else -> break
        od;
        if
        :: d_step { seen -> seen = false; other = 0 } wake_one()
        :: else -> other = 0
        fi
    :: else
    fi
}

inline publish_one()
{
    if
    :: queue[me] == CAPACITY ->
        d_step { moving = (queue[me] + 1) / 2; queue[me] = queue[me] - moving }
        d_step { injector = injector + moving; moving = 0 }
    :: else
    fi;
    queue[me]++;
#if FAULT != NO_WAKE_FROM_WORKERS
    wake_one()
#endif
}

/* Keep one of what was taken. The constants leave at most one more. */
inline keep_first()
{
    if
    :: taken > 1 -> publish_one()
    :: else
    fi
}

inline take_bucket()
{
    d_step { taken = (injector < BUCKET -> injector : BUCKET); injector = injector - taken }
}

proctype worker(byte me)
{
    byte other, taken, moving;
    bool seen;

take_own:
    taken = 0;
    if
    :: injector > 0 -> take_bucket(); if :: taken > 0 -> keep_first(); goto run_task :: else fi
    :: true
    fi;
    if
    :: d_step { queue[me] > 0 -> queue[me]-- } goto run_task
    :: else -> searching++
    fi;

search:
    /* One round. Giving up at once is the worst that the clock can decide. */
    take_bucket();
    do
    :: d_step { taken == 0 && other < WORKERS -> taken = (queue[other] + 1) / 2; queue[other] = queue[other] - taken; other++ }
    :: else -> other = 0; break
    od;
    if
    :: taken > 0 ->
        keep_first();
        searching--;
#if FAULT != NO_LOOK_AFTER_FINDING
        recheck_queues();
#endif
        goto run_task
    :: else
    fi;
#if FAULT == LOOK_BEFORE_PREPARING
    if :: injector > 0 -> goto search :: else fi;
#endif
    lock();
    /* Quiescence is declared without looking at the queues, so a sleeper's must be empty. */
    d_step { assert(queue[me] == 0); searching--; sleepers[asleep] = me; asleep++; locked = false }
#if FAULT != NO_LOOK_BEFORE_SLEEP && FAULT != LOOK_BEFORE_PREPARING
    recheck_queues();
#endif
end_asleep:
    d_step { wakeup[me] -> wakeup[me] = false }
    goto search;

run_task:
    taken = 0;
    do
    :: d_step { spawns_left > 0 -> spawns_left-- } publish_one()
    :: goto take_own
    :: break
    od
    /* A worker that gets here is held for ever by a long task. */
}

proctype outside()
{
    byte other, sent;
    do
    :: sent < SENT ->
#if FAULT == WAKE_BEFORE_PUBLISHING
        wake_one();
        d_step { injector++; sent++ }
#else
        d_step { injector++; sent++ }
        wake_one()
#endif
    :: break
    od
}

init
{
    byte at, waiting;
    atomic {
        for (at : 0 .. WORKERS - 1) { run worker(at) }
        run outside();
        at = 0
    }
    timeout;
    d_step {
        waiting = injector;
        for (at : 0 .. WORKERS - 1) { waiting = waiting + queue[at] }
        assert(waiting == 0 || asleep == 0);
        assert(searching == 0 && !locked)
    }
}
