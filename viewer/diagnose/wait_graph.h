/*
 * Who waits for whom at one moment, and which of them can never be released.
 *
 * A process is stuck only if nothing that is known could release it. A call that waits for several
 * requests does not know which are done, so one peer that can still act is enough to clear it.
 */
#pragma once

#include "store/catalog.h"
#include "wire/batch.h"

#define WAIT_GRAPH_BLOCKED_AFTER (2 * SECOND)

enum wait_graph_status {
    WAIT_GRAPH_ACTIVE,  /* outside MPI, or not in one call for long */
    WAIT_GRAPH_SILENT,  /* has not reported of late */
    WAIT_GRAPH_WAITING, /* in one call, or one run of polls, for WAIT_GRAPH_BLOCKED_AFTER */
    WAIT_GRAPH_GONE,    /* for as long in MPI_Finalize, or ended */
    WAIT_GRAPH_GROUP, /* no process: those who could release a collective, or a receive from any */
};

struct wait_graph_edge {
    uint32_t from, to;
    const struct wire_leg *leg; /* NULL from a group */
    bool matched;               /* `to` has started the other end */
    int32_t next_in;            /* the next edge with the same `to`, or -1 */
};

struct wait_graph_node {
    enum wait_graph_status status;
    const struct wire_sample *sample;
    const struct wire_state *state; /* NULL once it has ended */
    int64_t lasted;
    const struct wire_leg *legs; /* the open requests and finished collectives of all its threads */
    uint32_t leg_count;
    bool unlisted; /* it has open requests besides those */
    int32_t needs; /* how many more nodes must act before it can; it is stuck while positive */
    struct wire_range edges;
    int32_t first_in;
};

/* The first nodes are the processes, by id. A graph borrows the catalog and the moment. */
struct wait_graph {
    const struct catalog *catalog;
    const struct wire_batch *moment;
    int64_t now;
    struct wait_graph_node *nodes;
    struct wait_graph_edge *edges;
};

struct wait_graph wait_graph_build(const struct catalog *catalog, const struct wire_batch *moment);
void wait_graph_free(struct wait_graph *graph);

static inline bool wait_graph_stuck(const struct wait_graph *graph, uint32_t node)
{
    return graph->nodes[node].needs > 0;
}

/* Whether a receive or probe would take a send from the rank `sender` that is meant for it. */
bool wait_graph_fits(const struct wire_leg *send, int32_t sender, const struct wire_leg *receive);
