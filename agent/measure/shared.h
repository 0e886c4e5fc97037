/*
 * Reading memory that its owner may be writing. The owner pays nothing for this: it marks the
 * write with a flag or a key, and the reader checks the mark after the copy and discards a torn
 * one.
 */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#define HOT         static inline __attribute__((always_inline))
#define LIKELY(x)   __builtin_expect(!!(x), 1)
#define UNLIKELY(x) __builtin_expect(!!(x), 0)

/* Thread-local storage that costs one load, also in a library that was opened late. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#define LOAD(variable)         atomic_load_explicit(&(variable), memory_order_acquire)
#define PEEK(variable)         atomic_load_explicit(&(variable), memory_order_relaxed)
#define STORE(variable, value) atomic_store_explicit(&(variable), value, memory_order_release)

/* Declares that a variable is this library's own, which saves a load on each use. */
#define INTERNAL extern __attribute__((visibility("hidden")))

/* ThreadSanitizer knows no fences. */
#ifdef __SANITIZE_THREAD__
#define FENCE(order) atomic_signal_fence(order)
#else
#define FENCE(order) atomic_thread_fence(order)
#endif

/* Copies whole words. Loads that follow, such as of the mark, are ordered after it. */
void shared_read(void *to, const void *from, size_t size);

/* Spreads a value over the high bits of the result. */
HOT uint64_t hash_high(uint64_t value)
{
    return value * UINT64_C(0x9e3779b97f4a7c15);
}

/* Adds a value to a hash in which every bit counts. */
static inline uint64_t hash_add(uint64_t hash, uint64_t value)
{
    hash = hash_high(hash + value + 1);
    hash = hash_high(hash ^ hash >> 32);
    return hash ^ hash >> 29;
}
