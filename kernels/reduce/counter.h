/*
 * A counter that all ranks draw numbers from, to share out work dynamically with no rank set aside
 * as the manager. Each number goes to exactly one rank. It lives in a window on rank 0.
 */
#pragma once

#include <mpi.h>
#include <stdint.h>

struct counter {
    MPI_Comm comm;
    MPI_Win window;
};

/* Collective. The counter starts at 0. */
struct counter counter_create(MPI_Comm comm);

/* Returns the counter's value and adds 1, in one atomic step. */
uint64_t counter_draw(const struct counter *counter);

/* Collective: waits until all ranks have stopped drawing, and starts again from 0. */
void counter_reset(const struct counter *counter);

/* Collective. */
void counter_free(struct counter *counter);
