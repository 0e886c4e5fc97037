/* AArch64, which always has NEON and its conversions of f16. */
#ifdef __aarch64__
#include <arm_neon.h>

#define VECTOR_BYTES 16
#include "powerdiff/span.h"

INLINE f32_vector f16_load(const void *from)
{
    return (f32_vector)vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(from)));
}

INLINE vector f16_pack(f32_vector low, f32_vector high)
{
    return (vector)vcvt_high_f16_f32(vcvt_f16_f32((float32x4_t)low), (float32x4_t)high);
}

INLINE bool vector_intersects(vector a, vector b)
{
    return vmaxvq_u32((uint32x4_t)(a & b));
}

INLINE void vector_stream(void *to, vector bits)
{
    /* NEON's intrinsics have no such store. */
    memcpy(to, &bits, sizeof bits);
}

INLINE void vector_fence(void)
{
}

const struct level_kernels level_neon = {LEVEL_NEON, span_compute, span_widen};
#endif
