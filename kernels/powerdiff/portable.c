/* Any CPU: the compiler maps the vectors to what the baseline has, and f16 converts in software. */
#define VECTOR_BYTES 16
#include "powerdiff/span.h"

INLINE f32_vector f16_load(const uint16_t *from)
{
    uint16_t halves[F32_LANES];
    memcpy(halves, from, sizeof halves);
    f32_vector values = {0};
    for (int lane = 0; lane < F32_LANES; lane++)
        values[lane] = (float)element_get(ELEMENT_F16, halves, lane);
    return values;
}

INLINE void f16_store(uint16_t *to, f32_vector values)
{
    uint16_t halves[F32_LANES];
    for (int lane = 0; lane < F32_LANES; lane++)
        element_set(ELEMENT_F16, halves, lane, values[lane]);
    memcpy(to, halves, sizeof halves);
}

INLINE bool vector_any(vector bits)
{
    return ((u64_vector)bits)[0] | ((u64_vector)bits)[1];
}

const struct level_kernels level_portable = {LEVEL_PORTABLE, 128, span_compute, span_widen};
