/* Whether code that was loaded into this process has changed its global, static or thread-local variables. For a
 * process with one thread, and one watch. */
#ifndef BASE_STATICS_H
#define BASE_STATICS_H

#include <stdbool.h>
#include <stdint.h>

/* Call order: this, load the libraries, statics_watch(), and then ask as often as needed. */
void statics_prepare(void);

/* `own` is an address in the library that was asked for, and not one that came with it. Returns false if changes could
 * not be seen, or not cheaply, so that they must be assumed. */
bool statics_watch(const void *own);

/* The generators that library_rng.h seeds do not count, and lose their state. */
bool statics_have_changed(void);

/* Whether statics_prepare() has been called. */
bool statics_are_watched(void);

/* Of all those variables as they are now, however many there are; or 0 if they are not watched. It changes nothing. */
uint64_t statics_hash(void);

/* End a fork with only those libraries' exit handlers, which write out Fortran's buffers. The handlers of all the
 * program's own libraries would cost more than the fork. */
_Noreturn void statics_exit(const void *own);

#endif
