#include "powerdiff/powerdiff.h"

#include <math.h>

#include "common/memory.h"

/*
 * Squaring doubles a relative error, so (x - y)^p in f32 is off by up to 2p * 2^-24. Up to this
 * power that is a quarter of an f16's ulp at most.
 */
enum { LARGEST_F32_POWER = 1024 };

/* A y shorter than this is first written out several times, so that spans stay long. */
enum { SHORT_Y = 1024 };

/*
 * An ordinary store first reads the cache line that it writes to. For an output too large to stay
 * in the caches that is a quarter of all memory traffic, which streaming stores save. Each span of
 * them ends in a fence, which only a long one repays.
 */
enum { STREAMED_OUTPUT_BYTES = 16 << 20, STREAMED_SPAN_BYTES = 16 << 10 };

/* What the threads of one run share. */
struct run {
    struct powerdiff job;
    size_t (*compute)(const struct span *span);
    size_t tile;
    bool streaming;
    size_t y_readable; /* elements of job.y: more than y_count where it has been written out */
};

static size_t compute_power_zero(const struct span *span)
{
    size_t size = element_size(span->type);
    void *one = span->out;
    element_set(span->type, one, 0, 1);
    if (span->count > 1)
        memory_repeat((char *)one + size, (span->count - 1) * size, one, size, 0);
    return 0;
}

static size_t compute_in_f64(const struct span *span)
{
    size_t overflows = 0;
    for (size_t i = 0; i < span->count; i++) {
        double x = element_get(span->type, span->x, i), y = element_get(span->type, span->y, i);
        double result = 1;
        for (uint32_t bit = 0x80000000U >> __builtin_clz(span->power); bit; bit >>= 1)
            result = span->power & bit ? result * result * (x - y) : result * result;
        element_set(span->type, span->out, i, result);
        overflows += isfinite(x) && isfinite(y) && isinf(element_get(span->type, span->out, i));
    }
    return overflows;
}

/* Cuts a tile into spans where y starts again. */
static size_t compute_tile(const struct run *run, size_t index)
{
    const struct powerdiff *job = &run->job;
    struct range left = range_of_tiles((struct range){index, index + 1}, job->count, run->tile);
    size_t overflows = 0;
    while (left.begin < left.end) {
        size_t y_at = (job->y_start + left.begin) % job->y_count;
        struct span span = {
            .type = job->type,
            .power = job->power,
            .x = element_at(job->type, job->x, left.begin),
            .y = element_at(job->type, job->y, y_at),
            .out = element_at(job->type, job->out, left.begin),
            .count = size_min(range_length(left), run->y_readable - y_at),
        };
        span.streaming =
            run->streaming && span.count * element_size(job->type) >= STREAMED_SPAN_BYTES;
        overflows += run->compute(&span);
        left.begin += span.count;
    }
    return overflows;
}

static size_t compute_tiles(const struct run *run, int threads, enum schedule schedule)
{
    size_t tiles = range_tile_count(run->job.count, run->tile), overflows = 0;
    if (threads <= 1 || tiles == 1) {
        /* Even a team of one takes as long to start as a few thousand elements take to compute. */
        for (size_t i = 0; i < tiles; i++)
            overflows += compute_tile(run, i);
    } else if (schedule ==
               SCHEDULE_STATIC) { /* NOLINT(bugprone-branch-clone): the pragmas differ */
#pragma omp parallel for num_threads(threads) schedule(static) reduction(+ : overflows)
        for (size_t i = 0; i < tiles; i++)
            overflows += compute_tile(run, i);
    } else {
#pragma omp parallel for num_threads(threads) schedule(dynamic) reduction(+ : overflows)
        for (size_t i = 0; i < tiles; i++)
            overflows += compute_tile(run, i);
    }
    return overflows;
}

size_t powerdiff_run(const struct powerdiff *job, struct powerdiff_plan plan)
{
    if (job->count == 0)
        return 0;
    struct run run = {
        .job = *job,
        .compute = level_kernels(plan.level)->compute,
        .tile = plan.tile ? plan.tile : POWERDIFF_DEFAULT_TILE,
        .streaming = job->count * element_size(job->type) >= STREAMED_OUTPUT_BYTES &&
                     job->out != job->x && job->out != job->y,
        .y_readable = job->y_count,
    };
    if (job->power == 0)
        run.compute = compute_power_zero;
    else if (job->power > LARGEST_F32_POWER && job->type != ELEMENT_F64)
        run.compute = compute_in_f64;

    /* Wherever in its period a span starts, SHORT_Y elements follow. */
    _Alignas(64) double written_out[2 * SHORT_Y];
    if (job->y_count < size_min(SHORT_Y, job->count)) {
        size_t size = element_size(job->type);
        run.job.y = written_out;
        run.y_readable = job->y_count + size_min(SHORT_Y, job->count);
        memory_repeat(written_out, run.y_readable * size, job->y, job->y_count * size, 0);
    }
    return compute_tiles(&run, plan.threads, plan.schedule);
}

struct powerdiff powerdiff_part(const struct powerdiff *job, struct range elements)
{
    struct powerdiff part = *job;
    part.x = element_at(job->type, job->x, elements.begin);
    part.out = element_at(job->type, job->out, elements.begin);
    part.count = range_length(elements);
    part.y_start += elements.begin;
    return part;
}
