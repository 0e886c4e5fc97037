/*
 * A run in OTF2's terms, between reading the recording and writing the archive. OTF2 wants dense
 * numbers, so things are numbered by their place in these maps, which is that of their first use.
 */
#pragma once

#include "export/otf2/spool.h"
#include "profile/events.h"

#include <otf2/otf2.h>

/*
 * A place numbers the ranks of all steps in turn, then the processes that never got one. A
 * location's id is its place, with a thread's id or this above it.
 */
enum { OTF2_COUNTERS_SLOT = UINT16_MAX + 1 };

struct otf2_location {
    OTF2_LocationRef key;
    struct spool_stream stream;
    int64_t time;
    uint64_t events;
};

struct otf2_region {
    int64_t key;         /* the id of a type, or minus that of a marked region */
    enum wire_kind kind; /* of a type */
    const struct otf2_collective {
        const char *name;
        OTF2_CollectiveOp operation;
        OTF2_RegionRole role;
    } * collective;
};

/* A world has the number of its step, and the others follow. */
struct otf2_comm {
    uint32_t key;
    OTF2_CommRef number;
    int32_t *members;
    struct {
        int32_t key, value;
    } * ranks; /* by rank in the world */
};

struct otf2_trace {
    const struct catalog *catalog;
    struct spool spool;
    int64_t length;

    uint32_t *first_places; /* by step, and one more */
    uint32_t *places;       /* by process */
    int32_t *processes;     /* by place; -1 for a rank that did not report */

    struct otf2_location *locations;
    struct otf2_region *regions;
    struct otf2_comm *comms;
    OTF2_CommRef next_comm;
    struct span *untraced;
};

/* Gives each rank its place and its first location. */
void otf2_trace_start(struct otf2_trace *trace, const struct catalog *catalog);
void otf2_trace_free(struct otf2_trace *trace);

/* For events_stream(): spools an event under its location. */
bool otf2_trace_take(void *trace, const struct event *event);

/* Writes a piece of a location's spool. `time` carries over from piece to piece. */
bool otf2_trace_replay(OTF2_EvtWriter *writer, struct wire_reader piece, uint64_t *time);

void otf2_define(OTF2_GlobalDefWriter *writer, const struct otf2_trace *trace);
