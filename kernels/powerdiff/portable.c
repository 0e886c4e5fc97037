/* Any CPU: the compiler maps the vectors to what the baseline has, and f16 converts in software. */
#define VECTOR_BYTES 16
#include "powerdiff/span.h"

typedef int32_t i32_vector __attribute__((vector_size(VECTOR_BYTES)));

/* A comparison of vectors gives lanes of all ones or all zeros. */
INLINE vector choose(i32_vector condition, vector yes, vector no)
{
    return (yes & (vector)condition) | (no & ~(vector)condition);
}

/* Moved to a float's places, an f16 lacks only the difference of the two exponent biases. */
INLINE f32_vector f16_load(const void *from)
{
    vector halves = halves_load(from), magnitude = (halves & 0x7fff) << 13;
    vector finite = (vector)((f32_vector)magnitude * 0x1p112F);
    vector bits = choose((i32_vector)magnitude < 0x7c00 << 13, finite, magnitude | 0x7f800000);
    return (f32_vector)(bits | (halves & 0x8000) << 16);
}

/* The method of half_encode in element.c, without branches. */
INLINE half_vector f16_round(f32_vector values)
{
    const vector zero = {0}, lowest_exponent = zero + ((127 - 14) << 23);
    f32_vector magnitude = (f32_vector)((vector)values & INT32_MAX);
    vector exponent = choose(magnitude < 0x1p-14F, lowest_exponent, (vector)magnitude & 0x7f800000);
    vector shifter = exponent + (13 << 23);
    vector places = (vector)(magnitude + (f32_vector)shifter) - shifter;
    vector finite = ((exponent - lowest_exponent) >> 13) + places;
    vector beyond =
        choose(magnitude >= 0x1p16F, zero + 0x7c00, zero + 0x7e00); /* infinite, or NaN */
    vector bits = choose(magnitude < 0x1p16F, finite, beyond) | ((vector)values >> 16 & 0x8000);
    return __builtin_convertvector(bits, half_vector);
}

INLINE vector f16_pack(f32_vector low, f32_vector high)
{
    half_vector halves[] = {f16_round(low), f16_round(high)};
    return vector_load((const char *)halves, 0);
}

INLINE bool vector_intersects(vector a, vector b)
{
    u64_vector both = (u64_vector)(a & b);
    return both[0] | both[1];
}

INLINE void vector_stream(void *to, vector bits)
{
    /* C has no such store. */
    memcpy(to, &bits, sizeof bits);
}

INLINE void vector_fence(void)
{
}

const struct level_kernels level_portable = {LEVEL_PORTABLE, span_compute, span_widen};
