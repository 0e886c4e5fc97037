/* Two requests to the compiler that the inner loops rely on. */
#pragma once

/* For a function specialized by its caller's constants, or built for its instruction set. */
#define INLINE static inline __attribute__((always_inline))

/*
 * Before a function, makes the compiler build it for AVX-512, AVX2 and the baseline, and the loader
 * pick the widest that the CPU has. That suits plain loops which the compiler can vectorize by
 * itself; powerdiff/level.h shows the way for code that needs intrinsics. The loader picks before
 * ThreadSanitizer is ready, which would crash.
 */
#if !defined(__x86_64__) || defined(__clang__) || defined(__SANITIZE_THREAD__)
#define FOR_EACH_VECTOR_WIDTH
#elif __GNUC__ >= 12
#define FOR_EACH_VECTOR_WIDTH __attribute__((target_clones("arch=x86-64-v4", "avx2", "default")))
#else
#define FOR_EACH_VECTOR_WIDTH __attribute__((target_clones("avx2", "default")))
#endif
