/* x86-64 with AVX-512F. */
#ifdef __x86_64__
#include <immintrin.h>

#define VECTOR_BYTES 64
#include "powerdiff/span.h"

INLINE f32_vector f16_load(const uint16_t *from)
{
    return _mm512_cvtph_ps(_mm256_loadu_si256((const void *)from));
}

INLINE void f16_store(uint16_t *to, f32_vector values)
{
    _mm256_storeu_si256((void *)to, _mm512_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT));
}

INLINE bool vector_any(vector bits)
{
    return _mm512_test_epi32_mask((__m512i)bits, (__m512i)bits);
}

const struct level_kernels level_avx512 = {LEVEL_AVX512, 512, span_compute, span_widen};
#endif
