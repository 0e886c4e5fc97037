/*
 * FOR_EACH_VECTOR_WIDTH before a function makes the compiler build it for several instruction sets,
 * and the loader pick the widest that the CPU has. That suits plain loops which the compiler can
 * vectorize by itself; powerdiff/level.h shows the way for code that needs intrinsics.
 */
#pragma once

/* The loader picks before a sanitizer's runtime is ready, which crashes an instrumented program. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) &&                            \
    !defined(__SANITIZE_THREAD__)
#define FOR_EACH_VECTOR_WIDTH __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define FOR_EACH_VECTOR_WIDTH
#endif
