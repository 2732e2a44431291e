/* Stands between Drove and the OpenCL loader, to record its calls and to make them fail. The device tests link it in
 * and set it directly. The program has it preloaded, and sets the numbers as FAULT_LOST_AT and so on. */
#ifndef TESTS_FAULTY_OPENCL_H
#define TESTS_FAULTY_OPENCL_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdbool.h>
#include <stdint.h>

/* Counts start from 1, and 0 is never. The launches that count are those that make turns. */
struct mischief {
    long call_at;    /* this call fails, of all that make or queue something */
    long refused_at; /* this launch is refused */
    long fails_at;   /* this one is accepted, but its submission fails */
    long hangs_at;   /* this one never returns */
    long stalls_at;  /* from this one on, every command seems to run for ever */
    long notice_at;  /* at this one the driver gives notice of an error */
    long lost_at;    /* from this one on, everything fails on its device */
    long read_fails_at, spoiled_read_at;
    long spoiled_word; /* of that read, which comes back with its lowest bit flipped */
    long memory;       /* bytes of buffers that the device can hold */
    long is_lazy;      /* and whether it says so only when one is used */
    long most_queues;
    long has_no_doubles, fails_every_launch, fails_builds_of_models, refuses_binaries, cannot_be_asked;
    long is_nvidia;           /* in taking its compiler's options */
    long private_bytes;       /* that kernels seem to have */
    long held_for;            /* so many questions about a command are answered "still running" */
    long fake_ns;             /* that each submission seems to take */
    long tells;               /* each build from source, and NVIDIA's options, on standard error */
    long shows_source;        /* of this build, on standard output, and then ends the process */
    uint64_t poison;          /* a seed. Any submission fails once a run with it has been written through that queue */
    bool poison_gives_notice; /* instead */
};

enum call_kind { CALL_LAUNCH, CALL_READ };

struct call {
    enum call_kind kind;
    cl_command_queue queue;
    char kernel[32];
    uint32_t turns;
    size_t slots;
};

struct record {
    long calls, launches, reads, questions, queues, bytes, most_bytes;
    long all_launches, arguments, writes, pageable_writes;
    int count; /* of the first launches and reads */
    struct call each[4096];
};

extern struct mischief mischief;
extern struct record record;

/* Forget both, and all that has failed. */
void faulty_opencl_reset(void);

/* Call the newest context's callback. */
void faulty_opencl_give_notice(void);

#endif
