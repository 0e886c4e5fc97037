#include "reduce/norm.h"

#include <math.h>

#include "common/compiler.h"
#include "mpitop.h"

/*
 * A compiler may not reorder a sum of doubles, so the code keeps many sums side by side. That fills
 * the vector lanes and the pipeline, and gives the same bits with every instruction set.
 */
enum { LANES = 32 };

struct lanes {
    double squares[LANES];
    int64_t largest[LANES];
};

union number {
    double value;
    int64_t bits;
};

/*
 * The bits of magnitudes order like the magnitudes, with NaN on top. As integers they can be masked
 * and compared without a branch.
 */
INLINE void add_lanes(struct lanes *restrict lanes, double scale, const double *values,
                      const uint8_t *mask, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int64_t bits = (union number){values[i]}.bits & INT64_MAX;
        if (mask)
            bits &= -(int64_t)(mask[i] != 0);
        double scaled = (union number){.bits = bits}.value * scale;
        lanes->squares[i] += scaled * scaled;
        lanes->largest[i] = bits > lanes->largest[i] ? bits : lanes->largest[i];
    }
}

FOR_EACH_VECTOR_WIDTH
void norm_add(struct norm_sums *sums, const double *values, const uint8_t *mask, size_t count)
{
    struct lanes lanes = {0};
    size_t at = 0;
    if (mask)
        for (; at + LANES <= count; at += LANES)
            add_lanes(&lanes, sums->scale, values + at, mask + at, LANES);
    else
        for (; at + LANES <= count; at += LANES)
            add_lanes(&lanes, sums->scale, values + at, NULL, LANES);
    add_lanes(&lanes, sums->scale, values + at, mask ? mask + at : NULL, count - at);

    union number largest = {sums->largest};
    for (size_t i = 0; i < LANES; i++) {
        sums->squares += lanes.squares[i];
        largest.bits = lanes.largest[i] > largest.bits ? lanes.largest[i] : largest.bits;
    }
    sums->largest = largest.value;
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
