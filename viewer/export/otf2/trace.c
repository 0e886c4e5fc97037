#include "export/otf2/trace.h"

#include "base/array.h"

#include <math.h>
#include <string.h>

static const struct otf2_collective collectives[] = {
    {"MPI_Barrier", OTF2_COLLECTIVE_OP_BARRIER, OTF2_REGION_ROLE_BARRIER},
    {"MPI_Bcast", OTF2_COLLECTIVE_OP_BCAST, OTF2_REGION_ROLE_COLL_ONE2ALL},
    {"MPI_Scatter", OTF2_COLLECTIVE_OP_SCATTER, OTF2_REGION_ROLE_COLL_ONE2ALL},
    {"MPI_Scatterv", OTF2_COLLECTIVE_OP_SCATTERV, OTF2_REGION_ROLE_COLL_ONE2ALL},
    {"MPI_Gather", OTF2_COLLECTIVE_OP_GATHER, OTF2_REGION_ROLE_COLL_ALL2ONE},
    {"MPI_Gatherv", OTF2_COLLECTIVE_OP_GATHERV, OTF2_REGION_ROLE_COLL_ALL2ONE},
    {"MPI_Reduce", OTF2_COLLECTIVE_OP_REDUCE, OTF2_REGION_ROLE_COLL_ALL2ONE},
    {"MPI_Allgather", OTF2_COLLECTIVE_OP_ALLGATHER, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"MPI_Allgatherv", OTF2_COLLECTIVE_OP_ALLGATHERV, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"MPI_Alltoall", OTF2_COLLECTIVE_OP_ALLTOALL, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"MPI_Alltoallv", OTF2_COLLECTIVE_OP_ALLTOALLV, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"MPI_Alltoallw", OTF2_COLLECTIVE_OP_ALLTOALLW, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"MPI_Allreduce", OTF2_COLLECTIVE_OP_ALLREDUCE, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"MPI_Reduce_scatter", OTF2_COLLECTIVE_OP_REDUCE_SCATTER, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"MPI_Reduce_scatter_block", OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK,
     OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"MPI_Scan", OTF2_COLLECTIVE_OP_SCAN, OTF2_REGION_ROLE_COLL_OTHER},
    {"MPI_Exscan", OTF2_COLLECTIVE_OP_EXSCAN, OTF2_REGION_ROLE_COLL_OTHER},
};

/* A record of the spool is one of these, the time since the last, and the event's arguments. */
enum operation { ENTER, LEAVE, SEND, RECEIVE, COLLECTIVE_BEGIN, COLLECTIVE_END, METRIC };
enum { MOST_ARGUMENTS = 5 };
static const int argument_counts[] = {
    [ENTER] = 1, [LEAVE] = 1, [SEND] = 4, [RECEIVE] = 4, [COLLECTIVE_END] = 5, [METRIC] = 2,
};

struct arguments {
    uint64_t of[MOST_ARGUMENTS];
};

static struct otf2_location *location_of(struct otf2_trace *trace, uint32_t place, uint32_t slot)
{
    OTF2_LocationRef id = (uint64_t)slot << 32 | place;
    if (hmgeti(trace->locations, id) < 0)
        hmputs(trace->locations, (struct otf2_location){.key = id});
    return hmgetp(trace->locations, id);
}

void otf2_trace_start(struct otf2_trace *trace, const struct catalog *catalog)
{
    trace->catalog = catalog;
    trace->next_comm = (OTF2_CommRef)arrlen(catalog->steps);
    for (size_t step = 0; step < arrlenu(catalog->steps); step++) {
        arrput(trace->first_places, (uint32_t)arrlen(trace->processes));
        for (int32_t rank = 0; rank < catalog->steps[step].size; rank++)
            arrput(trace->processes, catalog->steps[step].processes[rank]);
    }
    arrput(trace->first_places, (uint32_t)arrlen(trace->processes));
    for (uint32_t id = 0; id < arrlenu(catalog->processes); id++) {
        const struct wire_process *process = &catalog->processes[id].record;
        if (catalog_peer(catalog, id, process->rank) == (int32_t)id) {
            arrput(trace->places, trace->first_places[process->step] + (uint32_t)process->rank);
        } else {
            arrput(trace->places, (uint32_t)arrlen(trace->processes));
            arrput(trace->processes, (int32_t)id);
        }
    }
    for (uint32_t place = 0; place < arrlenu(trace->processes); place++)
        location_of(trace, place, 0);
}

void otf2_trace_free(struct otf2_trace *trace)
{
    for (ptrdiff_t i = 0; i < hmlen(trace->locations); i++)
        spool_discard(&trace->locations[i].stream);
    for (ptrdiff_t i = 0; i < hmlen(trace->comms); i++) {
        arrfree(trace->comms[i].members);
        hmfree(trace->comms[i].ranks);
    }
    hmfree(trace->locations);
    hmfree(trace->regions);
    hmfree(trace->comms);
    arrfree(trace->untraced);
    arrfree(trace->first_places);
    arrfree(trace->places);
    arrfree(trace->processes);
}

static uint64_t region_of(struct otf2_trace *trace, int64_t key, enum wire_kind kind)
{
    ptrdiff_t number = hmgeti(trace->regions, key);
    if (number >= 0)
        return (uint64_t)number;
    struct otf2_region region = {key, kind, NULL};
    for (size_t i = 0; key >= 0 && i < COUNT_OF(collectives); i++)
        if (strcmp(collectives[i].name, catalog_type_name(trace->catalog, (uint32_t)key)) == 0)
            region.collective = &collectives[i];
    hmputs(trace->regions, region);
    return hmlenu(trace->regions) - 1;
}

/* NULL for an intercommunicator, and for one whose members are not known. */
static struct otf2_comm *comm_of(struct otf2_trace *trace, uint32_t id)
{
    const struct wire_comm *record = catalog_comm(trace->catalog, id);
    if (*record->remote || !*record->members || record->step >= arrlenu(trace->catalog->steps))
        return NULL;
    if (hmgeti(trace->comms, id) < 0) {
        struct otf2_comm comm = {id, .members = catalog_members(record->members)};
        bool world = strcmp(record->name, "MPI_COMM_WORLD") == 0 &&
                     arrlen(comm.members) == trace->catalog->steps[record->step].size;
        hmdefault(comm.ranks, -1);
        for (int32_t rank = 0; rank < arrlen(comm.members); rank++) {
            hmput(comm.ranks, comm.members[rank], rank);
            world = world && comm.members[rank] == rank;
        }
        comm.number = world ? record->step : trace->next_comm++;
        hmputs(trace->comms, comm);
    }
    return hmgetp(trace->comms, id);
}

static void put(struct otf2_trace *trace, struct otf2_location *location, enum operation operation,
                int64_t time, struct arguments arguments)
{
    time = MAX(time, location->time);
    wire_put(&location->stream.tail, operation);
    wire_put(&location->stream.tail, (uint64_t)(time - location->time));
    for (int i = 0; i < argument_counts[operation]; i++)
        wire_put(&location->stream.tail, arguments.of[i]);
    spool_settle(&trace->spool, &location->stream);
    location->time = time;
    location->events++;
    trace->length = MAX(time, trace->length);
}

/* A message that has no communicator in OTF2's terms goes by the world, which holds both ends. */
static void put_messages(struct otf2_trace *trace, struct otf2_location *location,
                         const struct span *call, enum operation operation)
{
    for (size_t i = 0; i < call->leg_count; i++) {
        const struct wire_leg *leg = &call->legs[i];
        if (!(operation == SEND ? wire_leg_sends(leg) : wire_leg_receives(leg)) ||
            catalog_peer(trace->catalog, call->process, leg->peer) < 0)
            continue;
        struct otf2_comm *comm = comm_of(trace, leg->comm);
        int32_t peer = comm ? hmget(comm->ranks, leg->peer) : -1;
        uint64_t world = catalog_process(trace->catalog, call->process)->record.step;
        put(trace, location, operation, operation == SEND ? call->begin : call->end,
            (struct arguments){{(uint64_t)(peer < 0 ? leg->peer : peer),
                                peer < 0 ? world : comm->number, (uint32_t)leg->tag,
                                (uint64_t)leg->bytes}});
    }
}

static void put_collective(struct otf2_trace *trace, struct otf2_location *location,
                           const struct span *call, const struct otf2_collective *collective)
{
    struct otf2_comm *comm = collective && call->returned ? comm_of(trace, call->key.comm) : NULL;
    if (!comm)
        return;
    int32_t root = -1; /* as a uint32_t, OTF2's "none" */
    for (size_t i = 0; i < call->leg_count; i++)
        if (call->legs[i].role == WIRE_LEG_COLLECTIVE)
            root = hmget(comm->ranks, call->legs[i].peer);
    put(trace, location, COLLECTIVE_BEGIN, call->begin, (struct arguments){{0}});
    put(trace, location, COLLECTIVE_END, call->end,
        (struct arguments){{collective->operation, comm->number, (uint32_t)root,
                            (uint64_t)call->sent, (uint64_t)call->received}});
}

static void put_call(struct otf2_trace *trace, struct otf2_location *location,
                     const struct span *call)
{
    struct arguments region = {{region_of(trace, call->key.type, call->key.kind)}};
    put(trace, location, ENTER, call->begin, region);
    /* Readers pair sends and receives by their order, which goes wrong unless they have all. */
    if (trace->catalog->job.flags & WIRE_JOB_TRACE) {
        put_messages(trace, location, call, SEND);
        put_collective(trace, location, call, trace->regions[region.of[0]].collective);
        put_messages(trace, location, call, RECEIVE);
    }
    put(trace, location, LEAVE, call->end, region);
}

static void put_counters(struct otf2_trace *trace, struct otf2_location *location,
                         const struct event *event)
{
    for (uint64_t i = 0; i < COUNTERS; i++) {
        OTF2_MetricValue value = {.floating_point = event->counters[i]};
        if (!isnan(value.floating_point))
            put(trace, location, METRIC, event->span.begin,
                (struct arguments){{i, value.unsigned_int}});
    }
}

bool otf2_trace_take(void *context, const struct event *event)
{
    struct otf2_trace *trace = context;
    if (event->span.process >= arrlenu(trace->places))
        return true;
    struct otf2_location *location =
        location_of(trace, trace->places[event->span.process],
                    event->kind == EVENT_COUNTERS ? OTF2_COUNTERS_SLOT : event->span.key.thread);
    switch (event->kind) {
    case EVENT_ENTER:
    case EVENT_LEAVE:
        put(trace, location, event->kind == EVENT_ENTER ? ENTER : LEAVE, event->span.begin,
            (struct arguments){
                {region_of(trace, -(int64_t)event->span.key.region, WIRE_KIND_MARKED)}});
        break;
    case EVENT_CALL:
        put_call(trace, location, &event->span);
        break;
    case EVENT_COUNTERS:
        put_counters(trace, location, event);
        break;
    case EVENT_TOTALS_ONLY:
        arrput(trace->untraced, event->span);
        break;
    }
    return !trace->spool.failure;
}

static OTF2_ErrorCode replay(OTF2_EvtWriter *writer, enum operation operation, uint64_t time,
                             const uint64_t *a)
{
    switch (operation) {
    case ENTER:
        return OTF2_EvtWriter_Enter(writer, NULL, time, a[0]);
    case LEAVE:
        return OTF2_EvtWriter_Leave(writer, NULL, time, a[0]);
    case SEND:
        return OTF2_EvtWriter_MpiSend(writer, NULL, time, a[0], a[1], a[2], a[3]);
    case RECEIVE:
        return OTF2_EvtWriter_MpiRecv(writer, NULL, time, a[0], a[1], a[2], a[3]);
    case COLLECTIVE_BEGIN:
        return OTF2_EvtWriter_MpiCollectiveBegin(writer, NULL, time);
    case COLLECTIVE_END:
        return OTF2_EvtWriter_MpiCollectiveEnd(writer, NULL, time, a[0], a[1], a[2], a[3], a[4]);
    default:
        return OTF2_EvtWriter_Metric(writer, NULL, time, a[0], 1, &(OTF2_Type){OTF2_TYPE_DOUBLE},
                                     &(OTF2_MetricValue){.unsigned_int = a[1]});
    }
}

bool otf2_trace_replay(OTF2_EvtWriter *writer, struct wire_reader piece, uint64_t *time)
{
    while (piece.at < piece.end) {
        enum operation operation = (enum operation)wire_get(&piece);
        *time += wire_get(&piece);
        uint64_t arguments[MOST_ARGUMENTS] = {0};
        for (int i = 0; i < argument_counts[operation]; i++)
            arguments[i] = wire_get(&piece);
        if (replay(writer, operation, *time, arguments) != OTF2_SUCCESS)
            return false;
    }
    return true;
}
