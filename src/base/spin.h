#ifndef BASE_SPIN_H
#define BASE_SPIN_H

/* For each turn of a loop that waits for another thread. */
static inline void spin_pause(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

#endif
