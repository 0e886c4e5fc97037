/*
 * Splits the time in MPI into waiting and transfer, and blames the waiting on its first cause.
 *
 * A call whose other end is known waited until that end began. For the rest, what the call took
 * beyond the shortest of its type and size is an estimate of its wait. Blame is stored with the
 * culprit, under the burst that made it late, so it grows with the ranks, not with their pairs, and
 * adds up over any range of time. docs/metrics.md has the definitions.
 */
#pragma once

#include "store/catalog.h"
#include "wire/batch.h"

/* What is remembered from frame to frame. Its size follows the job's, not the length of the run. */
struct waits;

struct waits *waits_new(void);
void waits_free(struct waits *waits);

/*
 * Fills WIRE_WAIT, WIRE_GUESSED and WIRE_CAUSED in the cells of a frame, and `wait` in its spans.
 * Cells may be added, so pointers into the frame and indices of its cells do not last.
 *
 * Give each frame once, with the recording's times and ids and a derived catalog that has its
 * processes. The samples of a process are in time order. Calls match best when the frame ends at
 * the same time for all.
 */
void waits_fill(struct waits *waits, const struct catalog *catalog, struct wire_batch *frame);

/*
 * For traces, which match exactly also where the frames of processes end at different times: keeps
 * the frame, and replaces it with the one before, filled. An empty frame fetches the last one.
 */
void waits_fill_late(struct waits *waits, const struct catalog *catalog, struct wire_batch *frame);
