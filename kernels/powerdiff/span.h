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

#include "common/compiler.h"
#include "common/range.h"
#include "powerdiff/level.h"

/* A register's worth of bits. Its lanes hold doubles for f64, and floats for the other types. */
typedef uint32_t vector __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t u64_vector __attribute__((vector_size(VECTOR_BYTES)));
typedef float f32_vector __attribute__((vector_size(VECTOR_BYTES)));
typedef double f64_vector __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t half_vector __attribute__((vector_size(VECTOR_BYTES / 2)));

enum { F32_LANES = VECTOR_BYTES / sizeof(float) };

/* The primitives. Conversion of F32_LANES f16 values to floats, and of twice as many back: */
INLINE f32_vector f16_load(const void *from);
INLINE vector f16_pack(f32_vector low, f32_vector high);
/* Whether any bit is set in both: */
INLINE bool vector_intersects(vector a, vector b);
/* A store that bypasses the caches, to an aligned address, and the fence that must follow some: */
INLINE void vector_stream(void *to, vector bits);
INLINE void vector_fence(void);

/*
 * A block is the unit of work: four vectors, whose chains of multiplications are independent and
 * so overlap in the CPU's pipelines. Packed as it lies in memory, a block of halves takes two.
 */
enum { WAYS = 4 };

struct block {
    vector way[WAYS];
};

/* NOLINTNEXTLINE(bugprone-macro-parentheses): an argument is declared */
#define UNROLLED_FOR(i, count) _Pragma("GCC unroll 4") for (int i = 0; i < (count); i++)

INLINE int packed_ways(enum element_type type)
{
    return element_size(type) == 2 ? WAYS / 2 : WAYS;
}

/* Through memcpy, which is how C spells a load that may be unaligned. */
INLINE vector vector_load(const char *from, int index)
{
    vector bits;
    memcpy(&bits, from + index * sizeof bits, sizeof bits);
    return bits;
}

/* The bits of F32_LANES halves, each at the bottom of a lane. */
INLINE vector halves_load(const void *from)
{
    half_vector halves;
    memcpy(&halves, from, sizeof halves);
    return __builtin_convertvector(halves, vector);
}

/*
 * A bf16 is the upper half of a float. Two neighbours share a lane, and go to two vectors with a
 * shift and a mask. That scrambles their order, which block_pack restores.
 */
INLINE struct block block_load(enum element_type type, const char *from)
{
    struct block block;
    UNROLLED_FOR (i, WAYS) {
        if (type == ELEMENT_F16)
            block.way[i] = (vector)f16_load(from + i * sizeof(vector) / 2);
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

INLINE struct block block_pack(enum element_type type, struct block block)
{
    UNROLLED_FOR (i, WAYS / 2) {
        vector first = block.way[2 * i], second = block.way[2 * i + 1];
        if (type == ELEMENT_F16)
            block.way[i] = f16_pack((f32_vector)first, (f32_vector)second);
        else if (type == ELEMENT_BF16)
            block.way[i] = bf16_round(first) >> 16 | (bf16_round(second) & 0xffff0000);
    }
    return block;
}

INLINE struct block block_subtract(enum element_type type, struct block a, struct block b)
{
    UNROLLED_FOR (i, WAYS)
        a.way[i] = type == ELEMENT_F64 ? (vector)((f64_vector)a.way[i] - (f64_vector)b.way[i])
                                       : (vector)((f32_vector)a.way[i] - (f32_vector)b.way[i]);
    return a;
}

INLINE struct block block_multiply(enum element_type type, struct block a, struct block b)
{
    UNROLLED_FOR (i, WAYS)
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

/* Where the signs and the exponents lie in 64 bits of packed elements. */
static const struct {
    uint64_t signs, exponent_ones;
} bit_fields[] = {
    [ELEMENT_F16] = {0x8000800080008000, 0x0400040004000400},
    [ELEMENT_BF16] = {0x8000800080008000, 0x0080008000800080},
    [ELEMENT_F32] = {0x8000000080000000, 0x0080000000800000},
    [ELEMENT_F64] = {0x8000000000000000, 0x0010000000000000},
};

/*
 * Sets the sign bit of each packed element that is infinite or NaN; the other bits mean nothing.
 * Those have the highest exponent, so adding 1 to it carries into the sign.
 */
INLINE u64_vector not_finite(enum element_type type, vector packed)
{
    uint64_t ones = bit_fields[type].exponent_ones, exponents = bit_fields[type].signs - ones;
    return ((u64_vector)packed & exponents) + ones;
}

/* An overflow is an infinite result from finite inputs. Most blocks leave at the first test. */
INLINE size_t block_overflows(enum element_type type, const char *x, const char *y,
                              struct block packed)
{
    u64_vector signs = (u64_vector){0} + bit_fields[type].signs, suspects = {0};
    UNROLLED_FOR (i, packed_ways(type))
        suspects |= not_finite(type, packed.way[i]);
    if (__builtin_expect(!vector_intersects((vector)suspects, (vector)signs), true))
        return 0;

    /* Each way's findings go to a bit of their own, so that one count covers all. */
    u64_vector found = {0};
    UNROLLED_FOR (i, packed_ways(type)) {
        u64_vector excused =
            not_finite(type, vector_load(x, i)) | not_finite(type, vector_load(y, i));
        found |= (not_finite(type, packed.way[i]) & ~excused & signs) >> i;
    }
    size_t count = 0;
    for (size_t lane = 0; lane < sizeof found / sizeof found[0]; lane++)
        count += __builtin_popcountll(found[lane]);
    return count;
}

/* Computes the block at the byte `at`. All reading comes first, so `out` may be `x` or `y`. */
INLINE size_t block_compute(enum element_type type, struct span span, size_t at)
{
    const char *x = (const char *)span.x + at, *y = (const char *)span.y + at;
    struct block difference = block_subtract(type, block_load(type, x), block_load(type, y));
    struct block packed = block_pack(type, block_raise(type, difference, span.power));
    size_t overflows = block_overflows(type, x, y, packed);
    UNROLLED_FOR (i, packed_ways(type)) {
        char *out = (char *)span.out + at + i * sizeof(vector);
        vector bits = packed.way[i];
        if (span.streaming)
            vector_stream(out, bits);
        else
            memcpy(out, &bits, sizeof bits);
    }
    return overflows;
}

/* Less than a block is padded to one: the same arithmetic, and no access outside the arrays. */
INLINE size_t part_compute(enum element_type type, struct span span, size_t at, size_t bytes)
{
    if (bytes == 0)
        return 0;
    struct block x = {0}, y = {0};
    memcpy(&x, (const char *)span.x + at, bytes);
    memcpy(&y, (const char *)span.y + at, bytes);
    size_t overflows = block_compute(type, (struct span){type, span.power, &x, &y, .out = &x}, 0);
    memcpy((char *)span.out + at, &x, bytes);
    return overflows;
}

INLINE size_t span_compute_as(enum element_type type, struct span span)
{
    size_t bytes = span.count * element_size(type), step = packed_ways(type) * sizeof(vector);
    /* Streaming stores must be aligned. */
    size_t head = span.streaming ? size_min(-(uintptr_t)span.out % sizeof(vector), bytes) : 0;
    size_t overflows = part_compute(type, span, 0, head), at = head;
    for (; at + step <= bytes; at += step)
        overflows += block_compute(type, span, at);
    if (span.streaming)
        vector_fence();
    return overflows + part_compute(type, span, at, bytes - at);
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
    if (type == ELEMENT_F16)
        return f16_load(from);
    return (f32_vector)(type == ELEMENT_BF16 ? halves_load(from) << 16 : vector_load(from, 0));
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
