/* AArch64, which always has NEON and its conversions of f16. */
#ifdef __aarch64__
#include <arm_neon.h>

#define VECTOR_BYTES 16
#include "powerdiff/span.h"

INLINE f32_vector f16_load(const uint16_t *from)
{
    float16x4_t halves;
    memcpy(&halves, from, sizeof halves);
    return (f32_vector)vcvt_f32_f16(halves);
}

INLINE void f16_store(uint16_t *to, f32_vector values)
{
    float16x4_t halves = vcvt_f16_f32((float32x4_t)values);
    memcpy(to, &halves, sizeof halves);
}

INLINE bool vector_any(vector bits)
{
    return vmaxvq_u32((uint32x4_t)bits);
}

const struct level_kernels level_neon = {LEVEL_NEON, 128, span_compute, span_widen};
#endif
