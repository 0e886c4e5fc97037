/* x86-64 with AVX2 and F16C. */
#ifdef __x86_64__
#include <immintrin.h>

#define VECTOR_BYTES 32
#include "powerdiff/span.h"

INLINE f32_vector f16_load(const void *from)
{
    return _mm256_cvtph_ps(_mm_loadu_si128(from));
}

INLINE vector f16_pack(f32_vector low, f32_vector high)
{
    return (vector)_mm256_setr_m128i(_mm256_cvtps_ph(low, _MM_FROUND_TO_NEAREST_INT),
                                     _mm256_cvtps_ph(high, _MM_FROUND_TO_NEAREST_INT));
}

INLINE bool vector_intersects(vector a, vector b)
{
    return !_mm256_testz_si256((__m256i)a, (__m256i)b);
}

INLINE void vector_stream(void *to, vector bits)
{
    _mm256_stream_si256(to, (__m256i)bits);
}

INLINE void vector_fence(void)
{
    _mm_sfence();
}

const struct level_kernels level_avx2 = {LEVEL_AVX2, span_compute, span_widen};
#endif
