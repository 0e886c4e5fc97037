/*
 * The inner loops, written once for all instruction sets and types in the vector extensions of GCC
 * and Clang. A level's file defines VECTOR_BYTES, includes this one, and then defines the
 * primitives declared below.
 *
 * Every function here is inlined into a caller that passes a constant `type`, so the tests of the
 * type cost nothing at run time.
 */
#pragma once

#include <string.h>

#include "powerdiff/level.h"

#define INLINE static inline __attribute__((always_inline))

/* A register's worth of bits. Its lanes hold doubles for f64, and floats for the other types. */
typedef uint32_t vector __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t u64_vector __attribute__((vector_size(VECTOR_BYTES)));
typedef float f32_vector __attribute__((vector_size(VECTOR_BYTES)));
typedef double f64_vector __attribute__((vector_size(VECTOR_BYTES)));

enum { F32_LANES = VECTOR_BYTES / sizeof(float) };

/* The primitives: conversion of F32_LANES values from and to f16, and a test for any set bit. */
INLINE f32_vector f16_load(const uint16_t *from);
INLINE void f16_store(uint16_t *to, f32_vector values);
INLINE bool vector_any(vector bits);

/*
 * A block is the unit of work: four vectors, whose chains of multiplications are independent and
 * so overlap in the CPU's pipelines.
 */
enum { WAYS = 4 };

struct block {
    vector way[WAYS];
};

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is declared */
#define FOR_EACH_WAY(i) _Pragma("GCC unroll 4") for (int i = 0; i < WAYS; i++)

INLINE size_t block_length(enum element_type type)
{
    return sizeof(struct block) / (type == ELEMENT_F64 ? sizeof(double) : sizeof(float));
}

/* Through memcpy, which is how C spells a load or store that may be unaligned. */
INLINE vector vector_load(const void *from, int index)
{
    vector bits;
    memcpy(&bits, (const char *)from + index * sizeof bits, sizeof bits);
    return bits;
}

INLINE void vector_store(void *to, int index, vector bits)
{
    memcpy((char *)to + index * sizeof bits, &bits, sizeof bits);
}

/*
 * A bf16 is the upper half of a float. Two neighbours share a lane, and go to two vectors with a
 * shift and a mask. That scrambles their order, which block_store restores.
 */
INLINE struct block block_load(enum element_type type, const void *from)
{
    struct block block;
    FOR_EACH_WAY (i) {
        if (type == ELEMENT_F16)
            block.way[i] = (vector)f16_load((const uint16_t *)from + i * F32_LANES);
        else if (type == ELEMENT_BF16)
            block.way[i] =
                i % 2 ? vector_load(from, i / 2) & 0xffff0000 : vector_load(from, i / 2) << 16;
        else
            block.way[i] = vector_load(from, i);
    }
    return block;
}

/*
 * Rounds floats so that their upper halves are the nearest bf16, ties to even. A NaN that came from
 * bf16 inputs has a lower half of zero, so nothing carries and it stays a NaN. The instruction of
 * AVX512-BF16 is no use here: it flushes subnormals to zero.
 */
INLINE vector bf16_round(vector floats)
{
    return floats + 0x7fff + (floats >> 16 & 1);
}

INLINE void block_store(enum element_type type, void *to, struct block block)
{
    FOR_EACH_WAY (i) {
        if (type == ELEMENT_F16)
            f16_store((uint16_t *)to + i * F32_LANES, (f32_vector)block.way[i]);
        else if (type != ELEMENT_BF16)
            vector_store(to, i, block.way[i]);
        else if (i % 2)
            vector_store(to, i / 2,
                         bf16_round(block.way[i - 1]) >> 16 |
                             (bf16_round(block.way[i]) & 0xffff0000));
    }
}

INLINE struct block block_subtract(enum element_type type, struct block a, struct block b)
{
    FOR_EACH_WAY (i)
        a.way[i] = type == ELEMENT_F64 ? (vector)((f64_vector)a.way[i] - (f64_vector)b.way[i])
                                       : (vector)((f32_vector)a.way[i] - (f32_vector)b.way[i]);
    return a;
}

INLINE struct block block_multiply(enum element_type type, struct block a, struct block b)
{
    FOR_EACH_WAY (i)
        a.way[i] = type == ELEMENT_F64 ? (vector)((f64_vector)a.way[i] * (f64_vector)b.way[i])
                                       : (vector)((f32_vector)a.way[i] * (f32_vector)b.way[i]);
    return a;
}

/*
 * Repeated squaring for a power of 1 or more, from its highest bit down. Each step is a lower power
 * of the base, so none overflows or underflows unless the result does.
 */
INLINE struct block block_raise(enum element_type type, struct block base, uint32_t power)
{
    struct block result = base;
    for (uint32_t bit = 0x40000000U >> __builtin_clz(power); bit; bit >>= 1) {
        result = block_multiply(type, result, result);
        if (power & bit)
            result = block_multiply(type, result, base);
    }
    return result;
}

/*
 * Sets the top bit of each lane whose value is NaN or would be stored as infinite; the other bits
 * mean nothing. Magnitudes compare like their bits, so an addition that carries is the comparison.
 */
INLINE vector beyond_range(enum element_type type, vector values)
{
    if (type == ELEMENT_F64)
        return (vector)(((u64_vector)values & INT64_MAX) + (UINT64_C(1) << 52));
    uint32_t limit = type == ELEMENT_F16    ? 0x477ff000 /* 65520 */
                     : type == ELEMENT_BF16 ? 0x7f7f8000
                                            : 0x7f800000;
    return (values & INT32_MAX) + (0x80000000 - limit);
}

INLINE vector top_bits(enum element_type type, vector bits)
{
    return type == ELEMENT_F64 ? (vector)((u64_vector)bits & UINT64_C(1) << 63) : bits & 0x80000000;
}

/* An overflow is an infinite result from finite inputs. Most blocks leave at the first test. */
INLINE size_t block_overflows(enum element_type type, const void *x, const void *y,
                              struct block result)
{
    vector suspects = {0};
    FOR_EACH_WAY (i)
        suspects |= beyond_range(type, result.way[i]);
    if (__builtin_expect(!vector_any(top_bits(type, suspects)), true))
        return 0;

    struct block a = block_load(type, x), b = block_load(type, y);
    vector counts = {0};
    FOR_EACH_WAY (i) {
        vector excused = beyond_range(type, a.way[i]) | beyond_range(type, b.way[i]);
        counts += top_bits(type, beyond_range(type, result.way[i]) & ~excused) >> 31;
    }
    uint32_t count = 0;
    for (int lane = 0; lane < F32_LANES; lane++)
        count += counts[lane];
    return count;
}

/* All reading comes before the store, so `out` may be `x` or `y`. */
INLINE size_t block_compute(enum element_type type, uint32_t power, const void *x, const void *y,
                            void *out)
{
    struct block difference = block_subtract(type, block_load(type, x), block_load(type, y));
    struct block result = block_raise(type, difference, power);
    size_t overflows = block_overflows(type, x, y, result);
    block_store(type, out, result);
    return overflows;
}

INLINE size_t span_compute_as(enum element_type type, struct span span)
{
    const char *x = span.x, *y = span.y;
    char *out = span.out;
    size_t bytes = span.count * element_size(type), step = block_length(type) * element_size(type);
    size_t overflows = 0, at = 0;
    for (; at + step <= bytes; at += step)
        overflows += block_compute(type, span.power, x + at, y + at, out + at);

    /* The remainder is padded to a block: the same arithmetic, and no access past the arrays. */
    if (at < bytes) {
        struct block last_x = {0}, last_y = {0};
        memcpy(&last_x, x + at, bytes - at);
        memcpy(&last_y, y + at, bytes - at);
        overflows += block_compute(type, span.power, &last_x, &last_y, &last_x);
        memcpy(out + at, &last_x, bytes - at);
    }
    return overflows;
}

static size_t span_compute(const struct span *span)
{
    switch (span->type) {
    case ELEMENT_F16:
        return span_compute_as(ELEMENT_F16, *span);
    case ELEMENT_BF16:
        return span_compute_as(ELEMENT_BF16, *span);
    case ELEMENT_F32:
        return span_compute_as(ELEMENT_F32, *span);
    default:
        return span_compute_as(ELEMENT_F64, *span);
    }
}

/* F32_LANES elements of any type but f64, as floats and in their order. */
INLINE f32_vector floats_load(enum element_type type, const void *from)
{
    if (type != ELEMENT_BF16)
        return type == ELEMENT_F16 ? f16_load(from) : (f32_vector)vector_load(from, 0);
    uint16_t halves __attribute__((vector_size(VECTOR_BYTES / 2)));
    memcpy(&halves, from, sizeof halves);
    return (f32_vector)(__builtin_convertvector(halves, vector) << 16);
}

static void span_widen(enum element_type type, const void *from, double *to, size_t count)
{
    if (type == ELEMENT_F64) {
        memcpy(to, from, count * sizeof *to);
        return;
    }
    size_t at = 0;
    for (; at + F32_LANES <= count; at += F32_LANES) {
        f32_vector floats = floats_load(type, element_at(type, from, at));
        for (int lane = 0; lane < F32_LANES; lane++)
            to[at + lane] = floats[lane];
    }
    for (; at < count; at++)
        to[at] = element_get(type, from, at);
}
