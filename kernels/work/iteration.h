/*
 * One iteration of `mpitop-work powerdiff` on the ranks of MPI_COMM_WORLD, in three phases that are
 * marked as regions. All functions are collective.
 *
 *   compute    each rank computes its tiles
 *   exchange   each passes a sample of its work round a ring, and its neighbour checks it
 *   norm, reduce    the norms of the whole result
 */
#pragma once

#include "powerdiff/powerdiff.h"
#include "reduce/counter.h"
#include "reduce/norm.h"

/* Under the dynamic schedule, ranks draw tiles in batches, since each draw is a round trip. */
enum { ITERATION_MOST_BATCHES = 4096 };

struct iteration {
    struct powerdiff job; /* what this rank holds: under the dynamic schedule, everything */
    struct powerdiff_plan plan;
    struct counter batches;

    /* Of the latest iteration. */
    struct range parts[ITERATION_MOST_BATCHES]; /* of the job, that this rank computed */
    size_t part_count;
    uint64_t overflows; /* on this rank */
    struct norms norms; /* over all ranks */

    uint64_t mismatches; /* in all samples that this rank has checked */
};

void iteration_start(struct iteration *iteration, struct powerdiff job, struct powerdiff_plan plan);

/* Computes the same result `sweeps` times, then does the other phases once. */
void iteration_run(struct iteration *iteration, int sweeps);

void iteration_finish(struct iteration *iteration);
