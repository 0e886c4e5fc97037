/*
 * out = (x - y)^p, element by element, on the threads of one process. There is no MPI in here: a
 * rank describes the part of the arrays that it holds, and common/range.h cuts the parts.
 *
 *     struct powerdiff job = {ELEMENT_F32, .power = 3, x, y, out, .count = n, .y_count = n};
 *     size_t overflows = powerdiff_run(&job, (struct powerdiff_plan){.threads = 4});
 *
 * The half types compute in f32 and round once, to within 1 ulp of the exact value. Infinities, NaN
 * and subnormals follow IEEE 754, and as with its pown, anything to the power 0 is 1. No plan
 * changes a result. The caller owns all memory; nothing here allocates or fails.
 */
#pragma once

#include "common/range.h"
#include "powerdiff/level.h"

struct powerdiff {
    enum element_type type;
    uint32_t power;
    const void *x, *y; /* aligned as their elements; no more is needed */
    void *out;         /* may be x, or a y that does not repeat; otherwise overlaps neither */
    size_t count;      /* of x and of out */
    size_t y_count;    /* y repeats: x[i] goes with y[(y_start + i) % y_count] */
    size_t y_start;
};

enum schedule {
    SCHEDULE_STATIC,  /* each worker gets one run of tiles, fixed beforehand */
    SCHEDULE_DYNAMIC, /* each takes the next tile when it is free */
};

enum { POWERDIFF_SMALLEST_TILE = 64, POWERDIFF_DEFAULT_TILE = 65536 };

/* How to do the work. A zero means the default. */
struct powerdiff_plan {
    size_t tile; /* in elements */
    int threads; /* by default only the caller's */
    enum schedule schedule;
    enum level level; /* must be one that level_kernels knows on this CPU */
};

/* Computes all elements. Returns the number of overflows: infinite results of finite inputs. */
size_t powerdiff_run(const struct powerdiff *job, struct powerdiff_plan plan);

/* Some of a job's elements as a job of their own, for callers that deal out the work themselves. */
struct powerdiff powerdiff_part(const struct powerdiff *job, struct range elements);
