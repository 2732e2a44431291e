/* Compiling a user's model with its kind's driver, into a shared library for each instruction set. */
#ifndef JIT_COMPILE_H
#define JIT_COMPILE_H

#include "base/names.h"
#include "base/text.h"
#include "model/isa.h"

#define MODEL_SYMBOL_NAME "drove_model"

struct compilation {
    const char *name, *source;
    const char *path; /* for the compiler's messages, which go to standard error */
    struct place place;
    unsigned isas;          /* a bit for each that is wanted */
    bool is_strict;         /* compile afresh, with warnings */
    const char *more_flags; /* or NULL */
};

struct compiled {
    /* Those that are empty were not wanted. A kind that gains nothing from vectors has only the baseline. */
    struct text libraries[ISA_LEVELS];
    struct text build_deps; /* from build_deps_list() */
};

/* The caller frees the texts, even after a failure. */
int compile_model(const struct compilation *compilation, struct compiled *compiled, struct error *err);

/* $DROVE_CC, or else cc. */
const char *compile_compiler(void);

/* Equal for two copies of Drove if either can load the other's libraries. For one thread at a time. */
unsigned long long compile_interface(void);

#endif
