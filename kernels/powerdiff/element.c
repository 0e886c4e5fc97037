#include "powerdiff/element.h"

#include <math.h>
#include <string.h>

const char *const element_names[] = {"f16", "bf16", "f32", "f64", NULL};

/* The two half types differ only in how they divide 15 bits between exponent and fraction. */
enum { F16_FRACTION = 10, BF16_FRACTION = 7, HALF_SIGN = 0x8000 };
enum { F64_FRACTION = 52, F64_BIAS = 1023 };

static inline uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double power_of_two(int exponent)
{
    uint64_t bits = (uint64_t)(exponent + F64_BIAS) << F64_FRACTION;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline double half_decode(uint16_t half, int fraction_bits)
{
    int top = 0x7fff >> fraction_bits, bias = top / 2;
    int exponent = (half >> fraction_bits) & top, fraction = half & ((1 << fraction_bits) - 1);
    double magnitude;
    if (exponent == top)
        magnitude = fraction ? NAN : INFINITY;
    else if (exponent == 0)
        magnitude = fraction * power_of_two(1 - bias - fraction_bits);
    else
        magnitude =
            (fraction + (1 << fraction_bits)) * power_of_two(exponent - bias - fraction_bits);
    return copysign(magnitude, -(half & HALF_SIGN));
}

static inline uint16_t half_encode(double value, int fraction_bits)
{
    int top = 0x7fff >> fraction_bits, bias = top / 2;
    int sign = signbit(value) ? HALF_SIGN : 0, infinity = top << fraction_bits;
    if (isnan(value))
        return sign | infinity | 1 << (fraction_bits - 1);

    double magnitude = fabs(value);
    int exponent = (int)(bits_of(magnitude) >> F64_FRACTION) - F64_BIAS;
    if (exponent > bias)
        return sign | infinity;
    if (exponent < 1 - bias)
        exponent = 1 - bias;

    /*
     * The last place of `shifter` is worth as much as that of the result, so adding it makes the
     * FPU do the rounding. A carry out of the fraction raises the exponent, if need be to infinity.
     */
    double shifter = power_of_two(exponent - fraction_bits + F64_FRACTION);
    int places = (int)(bits_of(magnitude + shifter) - bits_of(shifter));
    return sign | (((exponent + bias - 1) << fraction_bits) + places);
}

double element_get(enum element_type type, const void *array, size_t index)
{
    switch (type) {
    case ELEMENT_F16:
        return half_decode(((const uint16_t *)array)[index], F16_FRACTION);
    case ELEMENT_BF16:
        return half_decode(((const uint16_t *)array)[index], BF16_FRACTION);
    case ELEMENT_F32:
        return ((const float *)array)[index];
    default:
        return ((const double *)array)[index];
    }
}

void element_set(enum element_type type, void *array, size_t index, double value)
{
    switch (type) {
    case ELEMENT_F16:
        ((uint16_t *)array)[index] = half_encode(value, F16_FRACTION);
        break;
    case ELEMENT_BF16:
        ((uint16_t *)array)[index] = half_encode(value, BF16_FRACTION);
        break;
    case ELEMENT_F32:
        ((float *)array)[index] = (float)value;
        break;
    default:
        ((double *)array)[index] = value;
    }
}
