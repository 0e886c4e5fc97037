/* x86-64 with AVX2 and F16C. */
#ifdef __x86_64__
#include <immintrin.h>

#define VECTOR_BYTES 32
#include "powerdiff/span.h"

INLINE f32_vector f16_load(const uint16_t *from)
{
    return _mm256_cvtph_ps(_mm_loadu_si128((const void *)from));
}

INLINE void f16_store(uint16_t *to, f32_vector values)
{
    _mm_storeu_si128((void *)to, _mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT));
}

INLINE bool vector_any(vector bits)
{
    return !_mm256_testz_si256((__m256i)bits, (__m256i)bits);
}

const struct level_kernels level_avx2 = {LEVEL_AVX2, 256, span_compute, span_widen};
#endif
