/* x86-64 with AVX-512F. */
#ifdef __x86_64__
#include <immintrin.h>

#define VECTOR_BYTES 64
#include "powerdiff/span.h"

INLINE f32_vector f16_load(const void *from)
{
    return _mm512_cvtph_ps(_mm256_loadu_si256(from));
}

INLINE vector f16_pack(f32_vector low, f32_vector high)
{
    __m512i bits = _mm512_castsi256_si512(_mm512_cvtps_ph(low, _MM_FROUND_TO_NEAREST_INT));
    return (vector)_mm512_inserti64x4(bits, _mm512_cvtps_ph(high, _MM_FROUND_TO_NEAREST_INT), 1);
}

INLINE bool vector_intersects(vector a, vector b)
{
    return _mm512_test_epi32_mask((__m512i)a, (__m512i)b);
}

INLINE void vector_stream(void *to, vector bits)
{
    _mm512_stream_si512(to, (__m512i)bits);
}

INLINE void vector_fence(void)
{
    _mm_sfence();
}

const struct level_kernels level_avx512 = {LEVEL_AVX512, span_compute, span_widen};
#endif
