#include "simulate/model.h"

#include "base/array.h"
#include "wire/batch.h"

#include <stdio.h>
#include <string.h>

#define START   (10 * MILLISECOND)
#define LONG    MILLISECOND
#define LATENCY 200 /* nanoseconds; then 8 bytes a nanosecond */

static const char *const type_names[MODEL_TYPES] = {[MODEL_INIT] = "MPI_Init",
                                                    "MPI_Finalize",
                                                    "MPI_Send",
                                                    "MPI_Recv",
                                                    "MPI_Isend",
                                                    "MPI_Irecv",
                                                    "MPI_Waitall",
                                                    "MPI_Barrier",
                                                    "MPI_Bcast",
                                                    "MPI_Reduce"};

struct event {
    struct wire_key key;
    int64_t begin, end;
    struct wire_range legs;
};

struct model_rank {
    int64_t clock, waited;
    int64_t finalize_entry, sent_until;
    uint32_t last_site;
    struct event *events;
    struct wire_leg *legs;
    size_t next; /* the first event that has not been sent in full */
};

struct channel {
    uint64_t key;
    uint32_t value;
};

struct model {
    int32_t size, ranks_per_node;
    struct model_rank *ranks;
    struct channel *sequences;
    uint32_t collectives, exchanges;
    int64_t frames;
};

/* Adds a call that lasts until `end`, and that had all it needed from others at `ready`. */
static void call(struct model_rank *rank, struct wire_key key, int64_t ready, int64_t end)
{
    key.site = key.type;
    for (ptrdiff_t i = arrlen(rank->events) - 1; i >= 0 && !wire_in_mpi(rank->events[i].key.kind);
         i--)
        rank->events[i].key.until = key.site;
    arrput(rank->events,
           ((struct event){key, rank->clock, end, {(uint32_t)arrlenu(rank->legs), 0}}));
    rank->waited += MAX(ready - rank->clock, 0);
    rank->clock = end;
    rank->last_site = key.site;
}

static void add_leg(struct model_rank *rank, struct wire_leg leg, uint8_t role, int32_t peer,
                    uint8_t flags)
{
    leg.comm = MODEL_WORLD, leg.role = role, leg.peer = peer, leg.flags = flags;
    arrput(rank->legs, leg);
    arrlast(rank->events).legs.count++;
}

static struct wire_key call_key(enum model_type type, enum wire_kind kind, enum wire_awaits awaits,
                                int32_t peer, int64_t bytes)
{
    bool lifecycle = kind == WIRE_KIND_LIFECYCLE;
    return (struct wire_key){.comm = lifecycle ? WIRE_NONE : MODEL_WORLD,
                             .peer = peer,
                             .type = type,
                             .kind = kind,
                             .awaits = awaits,
                             .size = bytes ? wire_size_class((uint64_t)bytes) : WIRE_SIZE_NONE};
}

static struct wire_key message_key(enum model_type type, enum wire_awaits awaits, int32_t peer,
                                   int64_t bytes)
{
    return call_key(type, WIRE_KIND_POINT_TO_POINT, awaits, peer, bytes);
}

static int64_t transfer(int64_t bytes)
{
    return LATENCY + bytes / 8;
}

struct model *model_new(int32_t ranks, int32_t ranks_per_node)
{
    struct model *model = array_zeroed(1, sizeof *model);
    *model = (struct model){ranks, ranks_per_node,
                            array_zeroed((size_t)ranks, sizeof *model->ranks), .frames = 0};
    for (int32_t i = 0; i < ranks; i++) {
        model->ranks[i].clock = START;
        call(&model->ranks[i], call_key(MODEL_INIT, WIRE_KIND_LIFECYCLE, 0, WIRE_PEER_NONE, 0), 0,
             2 * START);
    }
    return model;
}

void model_free(struct model *model)
{
    for (int32_t i = 0; i < model->size; i++) {
        arrfree(model->ranks[i].events);
        arrfree(model->ranks[i].legs);
    }
    free(model->ranks);
    hmfree(model->sequences);
    free(model);
}

void model_work(struct model *model, int32_t rank, int64_t time, uint32_t region)
{
    struct model_rank *worker = &model->ranks[rank];
    struct wire_key key = {.site = worker->last_site,
                           .region = region,
                           .peer = WIRE_PEER_NONE,
                           .type = region ? WIRE_TYPE_MARKER : WIRE_TYPE_RUNNING,
                           .kind = region ? WIRE_KIND_MARKED : WIRE_KIND_RUNNING};
    if (time > 0)
        arrput(worker->events, ((struct event){key, worker->clock, worker->clock + time, {0, 0}}));
    worker->clock += time;
}

void model_message(struct model *model, int32_t sender, int32_t receiver, int64_t bytes)
{
    enum { BLOCKING = WIRE_LEG_POSTED | WIRE_LEG_COMPLETED };
    uint64_t channel = (uint64_t)sender << 32 | (uint32_t)receiver;
    struct wire_leg leg = {bytes, .sequence = hmget(model->sequences, channel) + 1};
    hmput(model->sequences, channel, leg.sequence);

    struct model_rank *from = &model->ranks[sender], *to = &model->ranks[receiver];
    int64_t met = MAX(from->clock, to->clock), sent = bytes < MODEL_LARGE ? from->clock : met;
    int64_t left = sent + transfer(bytes);

    /* By definition a send has waited if the receive begins while it lasts. */
    call(from, message_key(MODEL_SEND, WIRE_AWAITS_RECEIVER, receiver, bytes),
         to->clock <= left ? to->clock : 0, left);
    add_leg(from, leg, WIRE_LEG_SEND, receiver, BLOCKING);
    call(to, message_key(MODEL_RECV, WIRE_AWAITS_SENDER, sender, bytes), met,
         met + transfer(bytes));
    add_leg(to, leg, WIRE_LEG_RECEIVE, sender, BLOCKING);
}

/* The leg of an exchange towards one side. Its tag tells the direction in which it travels. */
static void add_exchange_leg(struct model *model, int32_t rank, int side, bool sends, int64_t bytes,
                             uint8_t flags)
{
    struct wire_leg leg = {bytes, model->exchanges, .tag = 1 + (sends ? side : !side)};
    add_leg(&model->ranks[rank], leg, sends ? WIRE_LEG_SEND : WIRE_LEG_RECEIVE,
            (rank + (side ? 1 : model->size - 1)) % model->size, flags);
}

void model_exchange(struct model *model, int64_t bytes)
{
    int32_t size = model->size;
    int64_t *posted = array_zeroed((size_t)size, sizeof *posted);
    model->exchanges++;
    for (int32_t i = 0; i < size; i++) {
        struct model_rank *rank = &model->ranks[i];
        for (int leg = 0; leg < 4; leg++) {
            int32_t peer = (i + (leg % 2 ? 1 : size - 1)) % size;
            call(rank, message_key(leg < 2 ? MODEL_IRECV : MODEL_ISEND, 0, peer, bytes), 0,
                 rank->clock + LATENCY);
            add_exchange_leg(model, i, leg % 2, leg >= 2, bytes, WIRE_LEG_POSTED);
        }
        posted[i] = rank->clock;
    }
    for (int32_t i = 0; i < size; i++) {
        /* The left neighbour sends this way last, and the right one last but one. */
        int64_t ready =
            MAX(posted[(i + size - 1) % size] - LATENCY, posted[(i + 1) % size] - 2 * LATENCY);
        call(&model->ranks[i],
             message_key(MODEL_WAITALL, WIRE_AWAITS_BOTH, WIRE_PEER_NONE, 4 * bytes), ready,
             MAX(ready, posted[i]) + transfer(bytes));
        for (int leg = 0; leg < 4; leg++)
            add_exchange_leg(model, i, leg % 2, leg >= 2, bytes, WIRE_LEG_COMPLETED);
    }
    free(posted);
}

static int64_t latest_clock(const struct model *model)
{
    int64_t latest = 0;
    for (int32_t i = 0; i < model->size; i++)
        latest = MAX(latest, model->ranks[i].clock);
    return latest;
}

void model_collective(struct model *model, enum model_type type, int32_t root)
{
    int64_t needed = type == MODEL_BCAST ? model->ranks[root].clock : latest_clock(model);
    struct wire_leg leg = {8 * (root >= 0), ++model->collectives, .tag = (int32_t)type};
    for (int32_t i = 0; i < model->size; i++) {
        struct model_rank *rank = &model->ranks[i];
        enum wire_awaits awaits = root < 0                            ? WIRE_AWAITS_ALL
                                  : type == MODEL_BCAST && i != root  ? WIRE_AWAITS_ROOT
                                  : type == MODEL_REDUCE && i == root ? WIRE_AWAITS_CONTRIBUTORS
                                                                      : WIRE_AWAITS_NOTHING;
        int64_t ready = awaits ? MAX(needed, rank->clock) : rank->clock;
        call(rank, call_key(type, WIRE_KIND_COLLECTIVE, awaits, WIRE_PEER_NONE, leg.bytes), ready,
             ready + 4 * LATENCY);
        add_leg(rank, leg, WIRE_LEG_COLLECTIVE, root, WIRE_LEG_POSTED | WIRE_LEG_COMPLETED);
    }
}

void model_finalize(struct model *model)
{
    int64_t latest = latest_clock(model);
    for (int32_t i = 0; i < model->size; i++) {
        model->ranks[i].finalize_entry = model->ranks[i].clock;
        call(&model->ranks[i], call_key(MODEL_FINALIZE, WIRE_KIND_LIFECYCLE, 0, WIRE_PEER_NONE, 0),
             latest, latest + START);
    }
}

int64_t model_waited(const struct model *model, int32_t rank)
{
    return model->ranks[rank].waited;
}

void model_records(const struct model *model,
                   void (*take)(void *context, const struct wire_record *record), void *context)
{
    char text[32], cpu[16];
    take(context, &(struct wire_record){WIRE_JOB, .job = {.ended = latest_clock(model),
                                                          .interval = MODEL_INTERVAL,
                                                          .flags = WIRE_JOB_SIMULATED,
                                                          .command = "mpiexec ./model"}});
    for (uint32_t id = WIRE_FIRST_ID; id < MODEL_TYPES; id++) {
        take(context, &(struct wire_record){WIRE_TYPE, .type = {id, type_names[id]}});
        take(context, &(struct wire_record){WIRE_SITE, .site = {id, 10 * id, .function = "main",
                                                                .file = "src/model.c"}});
    }
    take(context, &(struct wire_record){WIRE_REGION, .region = {MODEL_USUAL, 0, "usual"}});
    take(context, &(struct wire_record){WIRE_REGION, .region = {MODEL_EXTRA, 0, "extra"}});
    snprintf(text, sizeof text, "0-%d", model->size - 1);
    take(context, &(struct wire_record){WIRE_COMM, .comm = {MODEL_WORLD, 0, model->size, 1,
                                                            "MPI_COMM_WORLD", text, NULL}});
    for (int32_t i = 0; i < model->size; i++) {
        const struct model_rank *rank = &model->ranks[i];
        snprintf(text, sizeof text, "node-%d", i / model->ranks_per_node);
        snprintf(cpu, sizeof cpu, "%d", i % model->ranks_per_node);
        bool ended = rank->finalize_entry;
        struct wire_process process = {.id = (uint32_t)i,
                                       .rank = i,
                                       .size = model->size,
                                       .ending = ended ? WIRE_ENDING_FINALIZED : WIRE_ENDING_NONE,
                                       .init_entry = START,
                                       .init_return = 2 * START,
                                       .finalize_entry = rank->finalize_entry,
                                       .end = ended ? rank->clock : 0,
                                       .cpus = model->ranks_per_node,
                                       .host = text};
        take(context, &(struct wire_record){WIRE_PROCESS, .process = process});
        take(context, &(struct wire_record){WIRE_THREAD, .thread = {0, (uint32_t)i, WIRE_ROLE_MAIN,
                                                                    .affinity = cpu}});
    }
}

static uint32_t cell_for(struct wire_batch *frame, struct wire_range *cells, struct wire_key key)
{
    for (uint32_t i = cells->first; i < cells->first + cells->count; i++)
        if (memcmp(&frame->cells[i].key, &key, sizeof key) == 0)
            return i;
    arrput(frame->cells, (struct wire_cell){.key = key});
    return cells->first + cells->count++;
}

static struct wire_range copy_legs(struct wire_leg **to, const struct model_rank *rank,
                                   const struct event *event, bool running)
{
    struct wire_range range = {(uint32_t)arrlenu(*to), event->legs.count};
    for (uint32_t i = 0; i < range.count; i++) {
        struct wire_leg leg = rank->legs[event->legs.first + i];
        if (running && leg.flags & WIRE_LEG_COMPLETED)
            leg.flags ^= WIRE_LEG_COMPLETED | WIRE_LEG_AWAITED;
        if (running && event->key.type == MODEL_RECV && leg.bytes == MODEL_FROM_ANY)
            leg.peer = WIRE_PEER_ANY, leg.sequence = 0;
        arrput(*to, leg);
    }
    return range;
}

static void add_event(struct wire_batch *frame, struct wire_sample *sample,
                      const struct model_rank *rank, const struct event *event, bool keep)
{
    bool running = event->end > sample->end, counted = !running && wire_in_mpi(event->key.kind);
    struct wire_key key = event->key;
    key.until = running ? WIRE_NONE : key.until;
    int64_t begin = MAX(event->begin, sample->begin), time = MIN(event->end, sample->end) - begin;
    struct wire_cell part = {key, {[WIRE_COUNT] = counted, [WIRE_TIME] = time}};
    part.value[WIRE_SHORTEST] = part.value[WIRE_LONGEST] = counted ? event->end - event->begin : 0;
    if (counted && (key.type == MODEL_SEND || key.type == MODEL_ISEND)) {
        part.value[WIRE_MESSAGES] = 1;
        part.value[WIRE_SENT] = rank->legs[event->legs.first].bytes;
    }
    uint32_t cell = cell_for(frame, &sample->cells, key);
    wire_cell_add(&frame->cells[cell], &part);

    if (keep || begin + time - event->begin >= LONG) {
        struct wire_range legs = copy_legs(&frame->legs, rank, event, running);
        arrput(frame->spans, ((struct wire_span){begin, time, begin - event->begin,
                                                 part.value[WIRE_SENT], .cell = cell, .legs = legs,
                                                 .flags = counted ? WIRE_SPAN_COUNTED : 0}));
        sample->spans.count++;
    }
    if (running || event == &arrlast(rank->events)) {
        struct wire_range legs = copy_legs(&frame->pending, rank, event, true);
        arrput(frame->states, ((struct wire_state){key, event->begin, .pending = legs}));
        sample->states.count++;
    }
}

bool model_frame(struct model *model, enum model_detail detail, struct wire_batch *frame)
{
    wire_batch_clear(frame);
    model->frames++;
    for (int32_t i = 0; i < model->size; i++) {
        struct model_rank *rank = &model->ranks[i];
        int64_t begin = MAX(rank->sent_until, START);
        if (rank->clock <= begin)
            continue;
        rank->sent_until =
            model->frames * MODEL_INTERVAL +
            (detail == MODEL_SKEWED_TRACE ? (i + model->frames) % 5 * MODEL_INTERVAL / 6 : 0);
        struct wire_sample sample = {(uint32_t)i,
                                     detail != MODEL_LONG_CALLS ? WIRE_SAMPLE_TRACED : 0,
                                     begin,
                                     MIN(rank->sent_until, rank->clock),
                                     .cells.first = (uint32_t)arrlenu(frame->cells),
                                     .spans.first = (uint32_t)arrlenu(frame->spans),
                                     .states.first = (uint32_t)arrlenu(frame->states)};
        int64_t *gauges = wire_batch_gauges(frame, &sample, 0);
        gauges[WIRE_RESIDENT] = 100 << 20;
        gauges[WIRE_CPU_TIME] = sample.end - START;
        gauges[WIRE_PREEMPTIONS] = gauges[WIRE_MIGRATIONS] = 0;
        for (; rank->next < arrlenu(rank->events); rank->next++) {
            add_event(frame, &sample, rank, &rank->events[rank->next], detail != MODEL_LONG_CALLS);
            if (rank->events[rank->next].end > sample.end)
                break;
        }
        arrput(frame->samples, sample);
    }
    return arrlen(frame->samples) > 0;
}
