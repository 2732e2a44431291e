/* Stands in for the compiler's header, so that the AVX-512 driver's own source can run on any processor. */
#pragma GCC system_header
#define SIMDE_ENABLE_NATIVE_ALIASES
#define SIMDE_NO_NATIVE
#include <simde/x86/avx512.h>
