/* Errors are described where they are understood, passed up, and printed once at the top.
 * A function that takes a struct error returns 0, or the exit code that its failure deserves. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

enum exit_code { EXIT_OK = 0, EXIT_MACHINE = 1, EXIT_INPUT = 2, EXIT_SOME_RUNS = 3, EXIT_STOPPED = 75 };

/* Where the user wrote something: a file and line, a file or option alone (line 0), or nowhere. */
struct place {
    const char *source;
    int line;
};

#define NOWHERE ((struct place){0, 0})

struct error {
    char text[1024];
};

void error_describe(struct error *err, struct place place, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Macros, so that compilers and analysers can see that the result is never 0. */
#define error_at(err, place, ...) (error_describe(err, place, __VA_ARGS__), EXIT_INPUT)
#define error_of_machine(err, ...) (error_describe(err, NOWHERE, __VA_ARGS__), EXIT_MACHINE)

#endif
