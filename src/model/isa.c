#include "model/isa.h"

const char *const isa_names[ISA_LEVELS] = {"baseline", "avx2", "avx512"};

/* These are the features that kernels/build.cmake and src/jit/compile.c let the compiler use. */
bool isa_is_usable(enum isa isa)
{
#ifdef __x86_64__
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
    if (isa == ISA_LEVEL_AVX2)
        return avx2;
    if (isa == ISA_LEVEL_AVX512)
        return avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw");
#endif
    return isa == ISA_LEVEL_BASELINE;
}

enum isa isa_best(void)
{
    enum isa isa = ISA_LEVEL_AVX512;
    while (!isa_is_usable(isa))
        isa--;
    return isa;
}

unsigned isa_all(void)
{
#ifdef __x86_64__
    return (1U << ISA_LEVELS) - 1;
#else
    return 1U << ISA_LEVEL_BASELINE;
#endif
}
