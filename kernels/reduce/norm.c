#include "reduce/norm.h"

#include <math.h>
#include <string.h>

#include "common/compiler.h"
#include "mpitop.h"

/*
 * A compiler may not reorder a sum of doubles, so the code keeps many sums side by side: LANES of
 * them fill a vector, and WAYS vectors the pipeline. Every instruction set gives the same bits.
 */
enum { LANES = 8, WAYS = 2, STEP = WAYS * LANES };

/* The CPU's own prefetcher does not look far enough ahead of a loop this busy. */
enum { PREFETCH_BYTES = 4096 };

struct lanes {
    double squares[LANES];
    int64_t largest[LANES];
};

union number {
    double value;
    int64_t bits;
};

/* Each lane tests its byte within a word of the mask, which is cheaper than widening the bytes. */
static const union {
    uint8_t bytes[LANES][LANES];
    uint64_t words[LANES];
} own_byte = {{{[0] = 0xff},
               {[1] = 0xff},
               {[2] = 0xff},
               {[3] = 0xff},
               {[4] = 0xff},
               {[5] = 0xff},
               {[6] = 0xff},
               {[7] = 0xff}}};

/*
 * The bits of magnitudes order like the magnitudes, with NaN on top. As integers they can be masked
 * and compared without a branch.
 */
INLINE void add_vector(struct lanes *lanes, double scale, const double *values, const uint8_t *mask)
{
    uint64_t word = UINT64_MAX;
    if (mask)
        memcpy(&word, mask, sizeof word);
#pragma omp simd
    for (int i = 0; i < LANES; i++) {
        int64_t bits = (union number){values[i]}.bits & INT64_MAX;
        if (mask)
            bits = word & own_byte.words[i] ? bits : 0;
        double scaled = (union number){.bits = bits}.value * scale;
        lanes->squares[i] += scaled * scaled;
        lanes->largest[i] = bits > lanes->largest[i] ? bits : lanes->largest[i];
    }
}

INLINE void add_steps(struct norm_sums *sums, const double *values, const uint8_t *mask,
                      size_t steps)
{
    struct lanes ways[WAYS] = {0};
    for (size_t step = 0; step < steps; step++) {
        for (size_t way = 0; way < WAYS; way++) {
            size_t at = step * STEP + way * LANES;
            /* As an integer, since the address may lie beyond the array. */
            __builtin_prefetch((const void *)((uintptr_t)(values + at) + PREFETCH_BYTES));
            add_vector(&ways[way], sums->scale, values + at, mask ? mask + at : NULL);
        }
    }
    union number largest = {sums->largest};
    for (const struct lanes *lanes = ways; lanes < ways + WAYS; lanes++) {
        for (int i = 0; i < LANES; i++) {
            sums->squares += lanes->squares[i];
            largest.bits = lanes->largest[i] > largest.bits ? lanes->largest[i] : largest.bits;
        }
    }
    sums->largest = largest.value;
}

FOR_EACH_VECTOR_WIDTH
void norm_add(struct norm_sums *sums, const double *values, const uint8_t *mask, size_t count)
{
    /* Two copies of the loop, each of which knows whether there is a mask. */
    if (mask)
        add_steps(sums, values, mask, count / STEP);
    else
        add_steps(sums, values, NULL, count / STEP);

    /* Zeros change neither norm, so they pad the remainder to a step. */
    double rest[STEP] = {0};
    for (size_t at = count - count % STEP; at < count; at++)
        rest[at % STEP] = !mask || mask[at] ? values[at] : 0;
    if (count % STEP)
        add_steps(sums, rest, NULL, 1);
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
