/*
 * A counter that all ranks draw numbers from, to share out work dynamically with no rank set aside
 * as the manager. Each number goes to exactly one rank.
 *
 * It lives in a window on rank 0. Where all ranks share a node, a draw is one atomic instruction.
 * Across nodes it is an MPI_Fetch_and_op, which many MPIs answer only while rank 0 is inside some
 * MPI call: see counter_serve.
 */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

struct counter {
    MPI_Comm comm;
    MPI_Win window;
    _Atomic uint64_t *shared; /* NULL across nodes */
    bool must_serve;          /* others' draws may wait for this rank */
};

/* Collective. The counter starts at 0. */
struct counter counter_create(MPI_Comm comm);

/* Returns the counter's value and adds 1, in one atomic step. */
uint64_t counter_draw(const struct counter *counter);

/* Lets waiting draws through. A rank that `must_serve` calls it now and then during long work. */
void counter_serve(const struct counter *counter);

/* Collective: waits until all ranks have stopped drawing, and starts again from 0. */
void counter_reset(const struct counter *counter);

/* Collective. */
void counter_free(struct counter *counter);
