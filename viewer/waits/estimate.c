#include "waits/estimate.h"

#include "base/array.h"

/* What is believed of any transfer, where the job's own calls tell nothing or cannot be right. */
enum { FASTEST_BYTES_PER_NS = 32, USUAL_BYTES_PER_NS = 4, SLOWEST_NS_PER_BYTE = 20 };
enum { USUAL_LATENCY = 1000, SLOWEST_LATENCY = 200000 };

/* A loop that only polls spends no more than this between two polls. */
enum { SPIN_GAP = 2000 };

/* Calls that take about the same time when nobody is late. */
struct call_class {
    uint16_t type; /* 0 for all point-to-point calls */
    uint8_t awaits;
    uint8_t size;
    uint8_t extent; /* the logarithm of a collective's ranks; whether a message leaves the node */
    uint8_t zero;
};

struct shortest {
    struct call_class key;
    int64_t value;
};

void estimator_free(struct estimator *estimator)
{
    hmfree(estimator->shortest);
    arrfree(estimator->polls);
}

static struct call_class class_of(const struct catalog *catalog, uint32_t process,
                                  const struct wire_key *key)
{
    struct call_class class = {.type = key->type, .awaits = key->awaits, .size = key->size};
    if (key->kind != WIRE_KIND_POINT_TO_POINT) {
        class.extent = wire_length_class((uint64_t)MAX(catalog_comm(catalog, key->comm)->size, 1));
        return class;
    }
    int32_t peer = catalog_peer(catalog, process, key->peer);
    class.extent = peer >= 0 && catalog->processes[peer].node != catalog->processes[process].node;
    return class;
}

/* A class together with the calls at its other end, of which one or the other did not wait. */
static struct call_class both_ends(struct call_class class, const struct wire_key *key)
{
    class.awaits = WIRE_AWAITS_COUNT;
    if (key->kind == WIRE_KIND_POINT_TO_POINT)
        class.type = 0;
    return class;
}

/* The least size of a key's class. */
static int64_t bytes_of(const struct wire_key *key)
{
    bool sized = key->size >= WIRE_SIZE_ONE_BYTE && key->size < WIRE_SIZE_ONE_BYTE + 48;
    return sized ? INT64_C(1) << (key->size - WIRE_SIZE_ONE_BYTE) : 0;
}

static void offer(struct estimator *estimator, struct call_class class, int64_t duration)
{
    struct shortest *known = hmgetp_null(estimator->shortest, class);
    if (known)
        known->value = MIN(known->value, duration);
    else
        hmput(estimator->shortest, class, duration);
}

void estimator_learn(struct estimator *estimator, const struct catalog *catalog,
                     const struct wire_batch *frame)
{
    for (ptrdiff_t i = 0; i < arrlen(frame->samples); i++) {
        const struct wire_sample *sample = &frame->samples[i];
        for (uint32_t j = 0; j < sample->cells.count; j++) {
            const struct wire_cell *cell = &frame->cells[sample->cells.first + j];
            const struct wire_key *key = &cell->key;
            bool blocking = key->awaits != WIRE_AWAITS_NOTHING && key->awaits != WIRE_AWAITS_POLL;
            if (!cell->value[WIRE_SHORTEST] || !wire_in_mpi(key->kind) ||
                !(blocking || key->kind == WIRE_KIND_COLLECTIVE))
                continue;

            /* MPI_Wait returns at once if the data moved earlier, as it may not have in others. */
            int64_t shortest = cell->value[WIRE_SHORTEST], bytes = bytes_of(key);
            if (shortest < bytes / FASTEST_BYTES_PER_NS)
                shortest = bytes / USUAL_BYTES_PER_NS;
            struct call_class class = class_of(catalog, sample->process, key);
            offer(estimator, class, shortest);
            offer(estimator, both_ends(class, key), shortest);
        }
    }
}

static int64_t shortest_of(struct estimator *estimator, struct call_class class, int64_t otherwise)
{
    const struct shortest *known = hmgetp_null(estimator->shortest, class);
    return known ? known->value : otherwise;
}

int64_t estimator_transfer(struct estimator *estimator, const struct catalog *catalog,
                           uint32_t process, const struct wire_key *key)
{
    int64_t bytes = bytes_of(key), usual = USUAL_LATENCY + bytes / USUAL_BYTES_PER_NS;
    struct call_class class = class_of(catalog, process, key);
    int64_t either_end = shortest_of(estimator, both_ends(class, key), usual);
    int64_t own = shortest_of(estimator, class, either_end);

    /* A rank may wait in every call of a class. The other end then tells what it would take. */
    int64_t transfer = own <= 2 * MAX(either_end, usual) ? own : either_end;
    bool absurd = key->kind == WIRE_KIND_POINT_TO_POINT &&
                  transfer > SLOWEST_LATENCY + bytes * SLOWEST_NS_PER_BYTE;
    return absurd ? usual : transfer;
}

/*
 * Sizes within a class differ by a factor of two, so calls up to twice the shortest are all
 * transfer. From three times the shortest, all of the excess is waiting.
 */
int64_t estimate_wait(int64_t time, int64_t transfer)
{
    int64_t excess = time - transfer;
    return excess <= transfer ? 0 : MIN(excess, 2 * (excess - transfer));
}

static bool polls_at(const struct estimator *estimator, const struct wire_cell *cells,
                     uint16_t thread, uint32_t site)
{
    for (ptrdiff_t i = 0; i < arrlen(estimator->polls); i++) {
        const struct wire_key *key = &cells[estimator->polls[i]].key;
        if (key->site == site && key->thread == thread)
            return true;
    }
    return false;
}

static bool between_polls(const struct estimator *estimator, const struct wire_cell *cells,
                          const struct wire_key *key)
{
    return !wire_in_mpi(key->kind) && polls_at(estimator, cells, key->thread, key->site) &&
           polls_at(estimator, cells, key->thread, key->until);
}

static void fill_spin(const struct estimator *estimator, struct wire_cell *cells, uint32_t count,
                      uint16_t thread)
{
    int64_t polls = 0, inside = 0, between = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (cells[i].key.thread != thread)
            continue;
        if (cells[i].key.awaits == WIRE_AWAITS_POLL) {
            polls += cells[i].value[WIRE_COUNT];
            inside += cells[i].value[WIRE_TIME];
        } else if (between_polls(estimator, cells, &cells[i].key)) {
            between += cells[i].value[WIRE_TIME];
        }
    }
    /* One poll on its own is a look, not a spin. */
    if (polls < 4 || (between - inside) / polls > SPIN_GAP)
        return;
    for (uint32_t i = 0; i < count; i++) {
        const struct wire_key *key = &cells[i].key;
        if (key->thread == thread &&
            (key->awaits == WIRE_AWAITS_POLL || between_polls(estimator, cells, key)))
            cells[i].value[WIRE_WAIT] = cells[i].value[WIRE_GUESSED] = cells[i].value[WIRE_TIME];
    }
}

static void fill_spins(struct estimator *estimator, struct wire_batch *frame,
                       const struct wire_sample *sample)
{
    enum { MOST_POLLS = 64 }; /* bounds the searches; no spin has this many sites and peers */
    arrclear(estimator->polls);
    for (uint32_t i = 0; i < sample->cells.count && arrlen(estimator->polls) < MOST_POLLS; i++)
        if (frame->cells[sample->cells.first + i].key.awaits == WIRE_AWAITS_POLL)
            arrput(estimator->polls, i);

    int32_t done = -1;
    for (ptrdiff_t i = 0; i < arrlen(estimator->polls); i++) {
        struct wire_cell *cells = &frame->cells[sample->cells.first];
        uint16_t thread = cells[estimator->polls[i]].key.thread;
        if (thread != done)
            fill_spin(estimator, cells, sample->cells.count, thread);
        done = thread;
    }
}

/* If all ranks poll while messages flow, nobody is late: the work lies in the polling loop. */
static bool nobody_works(const struct wire_batch *frame)
{
    double work = 0, length = 0;
    bool messages = false;
    for (ptrdiff_t i = 0; i < arrlen(frame->samples); i++)
        length = MAX(length, (double)(frame->samples[i].end - frame->samples[i].begin));
    for (ptrdiff_t i = 0; i < arrlen(frame->cells); i++) {
        const struct wire_cell *cell = &frame->cells[i];
        messages |= cell->value[WIRE_MESSAGES] > 0;
        if (!wire_in_mpi(cell->key.kind))
            work += (double)(cell->value[WIRE_TIME] - cell->value[WIRE_WAIT]);
    }
    return messages && work < length / 2;
}

static void clear_waits(struct wire_batch *frame)
{
    for (ptrdiff_t i = 0; i < arrlen(frame->cells); i++) {
        int64_t *value = frame->cells[i].value;
        value[WIRE_WAIT] = value[WIRE_GUESSED] = value[WIRE_CAUSED] = 0;
    }
}

void estimator_fill_spins(struct estimator *estimator, struct wire_batch *frame)
{
    clear_waits(frame);
    for (ptrdiff_t i = 0; i < arrlen(frame->samples); i++)
        fill_spins(estimator, frame, &frame->samples[i]);
    if (nobody_works(frame))
        clear_waits(frame);
}
