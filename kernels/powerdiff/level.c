#include "powerdiff/level.h"

const char *const level_names[] = {"best", "portable", "neon", "avx2", "avx512", NULL};

extern const struct level_kernels level_portable, level_neon, level_avx2, level_avx512;

static const struct level_kernels *if_supported(enum level level)
{
#if defined(__x86_64__)
    if (level == LEVEL_AVX512 && __builtin_cpu_supports("avx512f"))
        return &level_avx512;
    /* Every CPU with AVX2 has F16C too, which not every compiler can ask about. */
    if (level == LEVEL_AVX2 && __builtin_cpu_supports("avx2"))
        return &level_avx2;
#elif defined(__aarch64__)
    if (level == LEVEL_NEON)
        return &level_neon;
#endif
    return level == LEVEL_PORTABLE ? &level_portable : NULL;
}

const struct level_kernels *level_kernels(enum level level)
{
    if (level != LEVEL_BEST)
        return if_supported(level);
    const struct level_kernels *best = NULL;
    for (level = LEVELS - 1; !best; level--)
        best = if_supported(level);
    return best;
}
