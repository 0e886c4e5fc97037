/*
 * Tells a stuck job from a busy one, by the graph of who waits for whom at one moment.
 *
 * In a deadlock no rank can ever release the blocked ones. In a stall they wait for a rank that is
 * still running, or for a transfer that is under way.
 */
#pragma once

#include "diagnose/finding.h"

/* How long ranks must have been blocked; for a deadlock, WAIT_GRAPH_BLOCKED_AFTER. */
#define HANG_STALL_AFTER (5 * SECOND)

/*
 * Whether there is a hang in what recording_moment() gave. If so, fills `finding`, which the caller
 * frees, as a FINDING_DEADLOCK or FINDING_STALL. `target.from` is when the hang began, and moves
 * only as clocks are aligned. Takes time in proportion to the ranks.
 */
bool hang_find(const struct catalog *catalog, const struct wire_batch *moment,
               struct finding *finding);
