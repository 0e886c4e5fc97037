/*
 * Global sum, maximum, minimum and index of the maximum.
 *
 * The data is a table whose rows are spread over the ranks, and each column gives one result. With
 * one column that is the reduction of a plain array; with more, the messages grow. The local phase
 * is the region "fold" and the collective one is "reduce".
 *
 * A NaN on any rank reaches the result, a rank may have no rows, floats are added as doubles, and
 * integers are added exactly.
 */
#pragma once

#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

#include "common/failure.h"

enum reduce_operation { REDUCE_SUM, REDUCE_MAX, REDUCE_MIN, REDUCE_ARGMAX, REDUCE_OPERATIONS };
enum reduce_type { REDUCE_F64, REDUCE_F32, REDUCE_I64, REDUCE_I32, REDUCE_TYPES };
enum { REDUCE_TO_ALL = -1, REDUCE_MOST_COLUMNS = 1 << 28 };

/* The same on all ranks. */
struct reduce_plan {
    enum reduce_operation operation;
    enum reduce_type type;
    size_t columns;
    int root; /* the rank that gets the results, or REDUCE_TO_ALL */
    MPI_Comm comm;
};

/* A rank's part of the table, row after row. */
struct reduce_rows {
    const void *values;
    size_t count;
    int64_t first; /* the number of its first row in the whole table */
};

enum reduced_state {
    REDUCED_ELSEWHERE, /* this rank is not the root */
    REDUCED_EMPTY,     /* no rank has a row, so there is no maximum or minimum */
    REDUCED_OVERFLOW,  /* the sum does not fit in an int64_t */
    REDUCED_VALUE,
};

/* A field that holds no result is NaN, INT64_MIN or -1: never a 0 or a rank's partial result. */
struct reduced {
    enum reduced_state state;
    double real;     /* of a floating-point type */
    int64_t integer; /* of an integer type */
    int64_t row;     /* for REDUCE_ARGMAX: the first row with the maximum, or with a NaN */
};

/* A plan and its buffers. */
struct reduction;

/* Collective. Fails on all ranks or on none. */
struct reduction *reduction_create(struct reduce_plan plan, struct failure *failure);

/* Collective. Fills one result for each column, on every rank. */
void reduction_run(struct reduction *reduction, struct reduce_rows rows, struct reduced *results);

void reduction_free(struct reduction *reduction);

static inline bool reduce_is_real(enum reduce_type type)
{
    return type == REDUCE_F64 || type == REDUCE_F32;
}
