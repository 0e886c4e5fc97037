/*
 * What a process did during an interval. Agents send these types, the recording stores them,
 * and queries add them up.
 *
 * Times are nanoseconds: of the host's CLOCK_MONOTONIC on the wire, and since the collector started
 * in a recording. Ids name records (wire/record.h): the agent's own on the wire, the run's in a
 * recording. Recordings store the values of every enum here, so only ever append to one.
 */
#pragma once

#include "base/host.h"
#include "wire/quantity.h"

#include <stdbool.h>
#include <stdint.h>

/* Ids of sites, regions and communicators that have no record. */
enum {
    WIRE_NONE,
    WIRE_OTHER, /* detail that was folded together to bound the agent's memory */
    WIRE_FIRST_ID,
};

/* Types that have no record. The others are MPI functions, from WIRE_FIRST_ID. */
enum { WIRE_TYPE_RUNNING, WIRE_TYPE_MARKER };

/* A peer is a rank in the MPI_COMM_WORLD of the process, or one of these. */
enum {
    WIRE_PEER_NONE = -1, /* also MPI_PROC_NULL, several peers at once, and another world's ranks */
    WIRE_PEER_ANY = -2,  /* MPI_ANY_SOURCE, not yet matched */
    WIRE_PEER_OTHER = -3,
};

enum { WIRE_TAG_ANY = -1, WIRE_CPU_UNKNOWN = UINT16_MAX };

enum wire_kind {
    WIRE_KIND_RUNNING,
    WIRE_KIND_MARKED,
    WIRE_KIND_POINT_TO_POINT,
    WIRE_KIND_COLLECTIVE,
    WIRE_KIND_ONE_SIDED,
    WIRE_KIND_IO,
    WIRE_KIND_MANAGEMENT, /* communicators, groups, datatypes, topologies and the rest */
    WIRE_KIND_LIFECYCLE,  /* starting and ending MPI */
    WIRE_KINDS
};

/* What a call needs from other ranks before it can return. Waits take it from their requests. */
enum wire_awaits {
    WIRE_AWAITS_NOTHING,      /* local and nonblocking calls, and a poll that succeeded */
    WIRE_AWAITS_SENDER,       /* receives and blocking probes */
    WIRE_AWAITS_RECEIVER,     /* sends, but for buffered ones */
    WIRE_AWAITS_BOTH,         /* MPI_Sendrecv, or a wait for requests of different kinds */
    WIRE_AWAITS_ALL,          /* barriers, all-to-all and other collective calls */
    WIRE_AWAITS_ROOT,         /* broadcast and scatter, away from the root */
    WIRE_AWAITS_CONTRIBUTORS, /* reduce and gather, at the root */
    WIRE_AWAITS_POLL,         /* a test or nonblocking probe that found nothing */
    WIRE_AWAITS_COUNT
};

/*
 * Where time went. Outside MPI the type is Running or the marker, and `site` and `until` are the
 * calls before and after that burst; `until` is none while the burst lasts.
 */
struct wire_key {
    uint32_t site;
    uint32_t until;
    uint32_t region;
    uint32_t comm;
    int32_t peer;
    uint16_t thread; /* within the process; 0 started MPI */
    uint16_t type;
    uint16_t cpu;
    uint8_t kind;      /* enum wire_kind */
    uint8_t awaits;    /* enum wire_awaits; outside MPI, the wait-state pattern that it caused */
    uint8_t size;      /* wire_size_class() */
    uint8_t length;    /* wire_length_class(), in WIRE_LENGTHS only */
    uint16_t reserved; /* zero, so that keys compare as bytes */
};

#define WIRE_EMPTY_KEY ((struct wire_key){.peer = WIRE_PEER_NONE, .cpu = WIRE_CPU_UNKNOWN})

/* A set of measures. */
#define WIRE_BIT(member)  (1U << (member))
#define WIRE_ALL_MEASURES (WIRE_BIT(WIRE_MEASURES) - 1)

/*
 * Totals under one key. The cells of a thread hold all of its time in the sample, spans included;
 * a thread that never calls MPI has only its on-cpu time. A key may occur twice, and a cell may
 * hold only bytes, as when a request completes.
 */
struct wire_cell {
    struct wire_key key;
    int64_t value[WIRE_MEASURES];
};

/* The gauges of one thread. Of its key, only the thread counts. */
struct wire_reading {
    struct wire_key key;
    int64_t value[WIRE_GAUGES];
};

/* clang-format off */
#define WIRE_NO_GAUGES {[0 ... WIRE_GAUGES - 1] = WIRE_UNKNOWN}
/* clang-format on */

/* Consecutive rows of another table of the same batch (wire/batch.h). */
struct wire_range {
    uint32_t first, count;
};

/* One message or collective operation that a call started, finished or is waiting for. */
struct wire_leg {
    int64_t bytes;
    /*
     * From 1, or 0 if unknown. Both ends of a message have the same number, and it tells apart
     * messages of equal communicator, ends and tag. For a collective, its place on the
     * communicator.
     */
    uint32_t sequence;
    uint32_t comm;
    int32_t peer; /* the root of a collective */
    int32_t tag;  /* the type of a collective */
    uint8_t role; /* enum wire_leg_role */
    uint8_t flags;
};

enum wire_leg_role { WIRE_LEG_SEND, WIRE_LEG_RECEIVE, WIRE_LEG_COLLECTIVE, WIRE_LEG_PROBE };

enum {
    WIRE_LEG_POSTED = 1,    /* this call started it */
    WIRE_LEG_COMPLETED = 2, /* this call finished it */
    WIRE_LEG_AWAITED = 4,   /* this call, still running, waits or polls for it */
};

/* Whether a message leaves at the start of the call with this leg, or arrives at its end. */
static inline bool wire_leg_sends(const struct wire_leg *leg)
{
    return leg->role == WIRE_LEG_SEND && leg->flags & WIRE_LEG_POSTED && leg->peer >= 0;
}

static inline bool wire_leg_receives(const struct wire_leg *leg)
{
    return leg->role == WIRE_LEG_RECEIVE && leg->flags & WIRE_LEG_COMPLETED && leg->peer >= 0;
}

/* Whether a leg says enough to find its other ends. */
static inline bool wire_leg_named(const struct wire_leg *leg)
{
    return leg->sequence && leg->comm >= WIRE_FIRST_ID;
}

/* A message's identity: the same at both its ends, and unique within a recording. */
struct wire_envelope {
    uint32_t comm, sequence;
    int32_t source, destination, tag;
};

/* For a named leg of the rank `rank`. */
static inline struct wire_envelope wire_envelope_of(const struct wire_leg *leg, int32_t rank)
{
    bool sends = leg->role == WIRE_LEG_SEND;
    return (struct wire_envelope){leg->comm, leg->sequence, sends ? rank : leg->peer,
                                  sends ? leg->peer : rank, leg->tag};
}

/*
 * The part of a cell that one call, or one burst outside MPI, contributed, at its true time. It
 * lies within its sample, so a call that outlasts samples has a span in each. The spans of a sample
 * are ordered by thread, then time, and those of a thread do not overlap.
 */
struct wire_span {
    int64_t begin, duration;
    int64_t earlier; /* how long the call had already lasted at `begin` */
    int64_t sent, received;
    int64_t wait;
    uint32_t cell; /* index in the batch */
    struct wire_range legs;
    uint8_t flags;
};

enum {
    WIRE_SPAN_COUNTED = 1, /* adds one to its cell's count: the call returned, or a region began */
    WIRE_SPAN_GUESSED = 2, /* its wait is an estimate */
};

/* A thread at the end of a sample. */
struct wire_state {
    struct wire_key key;
    int64_t since; /* start of the call, of the burst outside MPI, or of the run of polls */
    struct wire_range pending; /* what it waits for, then the process's other open requests */
    uint8_t flags;
};

enum {
    WIRE_STATE_ANY = 1,     /* one awaited leg is enough, as in MPI_Waitany */
    WIRE_STATE_MORE = 2,    /* there are open requests that `pending` leaves out */
    WIRE_STATE_COMPANY = 4, /* a thread that has not called MPI yet may do so meanwhile */
};

/* The samples of a process follow each other without gap, from its entry into MPI_Init. */
struct wire_sample {
    uint32_t process;
    uint8_t flags;
    int64_t begin, end;
    struct wire_range cells, briefs, lengths, spans, states, readings;
};

enum {
    WIRE_SAMPLE_TRACED = 1,  /* every call has a span */
    WIRE_SAMPLE_DELAYED = 2, /* covers several intervals, because the collector did not answer */
    WIRE_SAMPLE_FOLDED = 4,  /* some detail went into "other" */
};

/* Each merges a later row into an earlier one. */
static inline void wire_cell_add(struct wire_cell *sum, const struct wire_cell *cell)
{
    for (int i = 0; i < WIRE_MEASURES; i++)
        sum->value[i] = wire_merge(wire_measures[i].rule, sum->value[i], cell->value[i], 0);
}

static inline void wire_reading_add(struct wire_reading *sum, const struct wire_reading *reading)
{
    for (int i = 0; i < WIRE_GAUGES; i++)
        sum->value[i] =
            wire_merge(wire_gauges[i].rule, sum->value[i], reading->value[i], WIRE_UNKNOWN);
}

static inline bool wire_in_mpi(enum wire_kind kind)
{
    return kind > WIRE_KIND_MARKED;
}

/* Class 2 + k holds messages of 2^k up to 2^(k+1) bytes. */
enum { WIRE_SIZE_NONE, WIRE_SIZE_EMPTY, WIRE_SIZE_ONE_BYTE, WIRE_SIZE_OTHER = UINT8_MAX };

static inline uint8_t wire_size_class(uint64_t bytes)
{
    return (uint8_t)(63 - __builtin_clzll(bytes << 1 | 1) + WIRE_SIZE_EMPTY);
}

/* Class k holds calls of 2^k up to 2^(k+1) nanoseconds. */
static inline uint8_t wire_length_class(uint64_t nanoseconds)
{
    return (uint8_t)(63 - __builtin_clzll(nanoseconds | 1));
}
