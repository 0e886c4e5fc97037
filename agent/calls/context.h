/*
 * What is known of each live communicator, window and file. It is learnt from local queries when
 * the handle is made, so a call on a bad handle meets no query of ours, only MPI's own check.
 */
#pragma once

#include "calls/call.h"

struct context {
    const struct group *peers; /* those that ranks in its calls refer to */
    const struct group *members;
    uint64_t identity;
    int32_t rank, size, peer_count;
    int32_t sources, destinations; /* neighbours in its topology */
    uint64_t absent;               /* a bit for each neighbour beyond the edge of a grid */
    int64_t split_bytes;           /* of a file's access between _begin and _end */
    _Atomic uint32_t collectives;
    uint16_t id;
    bool inter;
};

INTERNAL struct context context_world;

/* Never NULL: an unknown handle has a context in which everything is "other". */
struct context *context_find(uint64_t handle);

HOT struct context *context_of(MPI_Comm comm)
{
    return LIKELY(comm == MPI_COMM_WORLD) ? &context_world : context_find(HANDLE(comm));
}

/* Takes over `world`, the group in which peers are ranks, unless there is one already. */
void context_start(MPI_Group world);
void context_stop(void);

/* Describes the communicators that MPI_Init makes. */
void context_add_predefined(void);

/*
 * Describes a new communicator. All members must agree on `origin`, which with the members makes
 * its identity. If it is 0, communicators of the same members are told apart by their order.
 */
struct context *context_add(MPI_Comm comm, uint64_t origin);

/* The same for a handle with the members and topology of `parent`. */
void context_copy(uint64_t handle, const struct context *parent, uint64_t origin, const char *name);

void context_remove(uint64_t handle);
