#include "reduce/norm.h"

#include <math.h>
#include <string.h>

#include "common/clones.h"
#include "mpitop.h"

/*
 * Works on the bits of the magnitudes, which order like the magnitudes themselves. As integers they
 * can be masked and compared in vectors with no licence to ignore NaN.
 */
static inline __attribute__((always_inline)) void
add_values(struct norm_sums *sums, const double *values, const uint8_t *mask, size_t count)
{
    union number {
        double value;
        int64_t bits;
    };
    double scale = sums->scale, squares = 0;
    int64_t largest = (union number){sums->largest}.bits;
#pragma omp simd reduction(+ : squares) reduction(max : largest)
    for (size_t i = 0; i < count; i++) {
        int64_t bits = (union number){values[i]}.bits & INT64_MAX;
        if (mask)
            bits &= -(int64_t)(mask[i] != 0);
        double scaled = (union number){.bits = bits}.value * scale;
        squares += scaled * scaled;
        largest = bits > largest ? bits : largest;
    }
    sums->squares += squares;
    sums->largest = (union number){.bits = largest}.value;
}

FOR_EACH_VECTOR_WIDTH
void norm_add(struct norm_sums *sums, const double *values, const uint8_t *mask, size_t count)
{
    /* Two copies of the loop, each of which knows whether there is a mask. */
    if (mask)
        add_values(sums, values, mask, count);
    else
        add_values(sums, values, NULL, count);
}

static struct norm_sums scan_locally(norm_scan *scan, const void *data, double scale)
{
    struct norm_sums sums = {.scale = scale};
    mpitop_begin("norm");
    scan(data, &sums);
    mpitop_end("norm");
    return sums;
}

static double combine(double value, MPI_Op operation, MPI_Comm comm)
{
    mpitop_begin("reduce");
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, operation, comm);
    mpitop_end("reduce");
    return value;
}

/* A power of two, so that scaling is exact, that keeps the sum of squares in range. */
static double safe_scale(double largest)
{
    if (largest > 0x1p400)
        return 0x1p-600;
    return largest > 0 && largest < 0x1p-400 ? 0x1p600 : 1;
}

struct norms norm_of(norm_scan *scan, const void *data, MPI_Comm comm)
{
    struct norm_sums sums = scan_locally(scan, data, 1);
    /* MPI_MAX may drop a NaN or not, depending on the rank. The sum is sure to deliver it. */
    double largest = combine(isnan(sums.largest) ? 0 : sums.largest, MPI_MAX, comm);
    double scale = safe_scale(largest);
    if (scale != 1)
        sums = scan_locally(scan, data, scale);
    double squares = combine(sums.squares, MPI_SUM, comm);
    return (struct norms){sqrt(squares) / scale, isnan(squares) ? NAN : largest};
}

static void scan_block(const void *data, struct norm_sums *sums)
{
    const struct norm_block *block = data;
    for (size_t row = 0; row < block->rows && block->columns; row++) {
        size_t start = row * block->stride;
        norm_add(sums, block->values + start, block->mask ? block->mask + start : NULL,
                 block->columns);
    }
    if (block->copies > 1)
        sums->squares /= block->copies;
}

struct norms norm_of_block(const struct norm_block *block, MPI_Comm comm)
{
    return norm_of(scan_block, block, comm);
}
