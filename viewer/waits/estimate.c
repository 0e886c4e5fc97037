#include "waits/estimate.h"

#include "base/array.h"

/* What is believed of any transfer, where the job's own calls tell nothing or cannot be right. */
enum { FASTEST_BYTES_PER_NS = 32, USUAL_BYTES_PER_NS = 4, SLOWEST_NS_PER_BYTE = 20 };
enum { USUAL_LATENCY = 1000, SLOWEST_LATENCY = 200000 };

/* A loop that only polls spends no more than this between two polls. */
enum { SPIN_GAP = 2000 };

/* Calls that take about the same time when nobody is late. */
struct sort {
    uint16_t type; /* 0 for all point-to-point calls */
    uint8_t awaits;
    uint8_t size;
    uint8_t reach; /* the logarithm of a collective's ranks; whether a message leaves the node */
    uint8_t zero;
};

struct shortest {
    struct sort key;
    int64_t value;
};

void guesser_free(struct guesser *guesser)
{
    hmfree(guesser->shortest);
    arrfree(guesser->polls);
}

static struct sort sort_of(const struct catalog *catalog, uint32_t process,
                           const struct wire_key *key)
{
    struct sort sort = {.type = key->type, .awaits = key->awaits, .size = key->size};
    if (key->kind != WIRE_KIND_POINT_TO_POINT) {
        sort.reach = wire_length_class((uint64_t)MAX(catalog_comm(catalog, key->comm)->size, 1));
        return sort;
    }
    int32_t peer = catalog_peer(catalog, process, key->peer);
    sort.reach = peer >= 0 && catalog->processes[peer].node != catalog->processes[process].node;
    return sort;
}

/* A sort together with the calls at its other end, of which one or the other did not wait. */
static struct sort family_of(struct sort sort, const struct wire_key *key)
{
    sort.awaits = WIRE_AWAITS_COUNT;
    if (key->kind == WIRE_KIND_POINT_TO_POINT)
        sort.type = 0;
    return sort;
}

/* The least size of a key's class. */
static int64_t bytes_of(const struct wire_key *key)
{
    bool sized = key->size >= WIRE_SIZE_ONE_BYTE && key->size < WIRE_SIZE_ONE_BYTE + 48;
    return sized ? INT64_C(1) << (key->size - WIRE_SIZE_ONE_BYTE) : 0;
}

static void offer(struct guesser *guesser, struct sort sort, int64_t duration)
{
    struct shortest *known = hmgetp_null(guesser->shortest, sort);
    if (known)
        known->value = MIN(known->value, duration);
    else
        hmput(guesser->shortest, sort, duration);
}

void guesser_learn(struct guesser *guesser, const struct catalog *catalog,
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
            struct sort sort = sort_of(catalog, sample->process, key);
            offer(guesser, sort, shortest);
            offer(guesser, family_of(sort, key), shortest);
        }
    }
}

static int64_t shortest_of(struct guesser *guesser, struct sort sort, int64_t otherwise)
{
    const struct shortest *known = hmgetp_null(guesser->shortest, sort);
    return known ? known->value : otherwise;
}

int64_t guesser_transfer(struct guesser *guesser, const struct catalog *catalog, uint32_t process,
                         const struct wire_key *key)
{
    int64_t bytes = bytes_of(key), usual = USUAL_LATENCY + bytes / USUAL_BYTES_PER_NS;
    struct sort sort = sort_of(catalog, process, key);
    int64_t family = shortest_of(guesser, family_of(sort, key), usual);
    int64_t own = shortest_of(guesser, sort, family);

    /* A rank may wait in every call of a sort. The other end then tells what it would take. */
    int64_t transfer = own <= 2 * MAX(family, usual) ? own : family;
    bool absurd = key->kind == WIRE_KIND_POINT_TO_POINT &&
                  transfer > SLOWEST_LATENCY + bytes * SLOWEST_NS_PER_BYTE;
    return absurd ? usual : transfer;
}

/*
 * Sizes within a class differ by a factor of two, so calls up to twice the shortest are all
 * transfer. From three times the shortest, all of the excess is waiting.
 */
int64_t guess_wait(int64_t time, int64_t transfer)
{
    int64_t excess = time - transfer;
    return excess <= transfer ? 0 : MIN(excess, 2 * (excess - transfer));
}

static bool polls_at(const struct guesser *guesser, const struct wire_cell *cells, uint16_t thread,
                     uint32_t site)
{
    for (ptrdiff_t i = 0; i < arrlen(guesser->polls); i++) {
        const struct wire_key *key = &cells[guesser->polls[i]].key;
        if (key->site == site && key->thread == thread)
            return true;
    }
    return false;
}

static bool between_polls(const struct guesser *guesser, const struct wire_cell *cells,
                          const struct wire_key *key)
{
    return !wire_in_mpi(key->kind) && polls_at(guesser, cells, key->thread, key->site) &&
           polls_at(guesser, cells, key->thread, key->until);
}

static void fill_spin(const struct guesser *guesser, struct wire_cell *cells, uint32_t count,
                      uint16_t thread)
{
    int64_t polls = 0, inside = 0, between = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (cells[i].key.thread != thread)
            continue;
        if (cells[i].key.awaits == WIRE_AWAITS_POLL) {
            polls += cells[i].value[WIRE_COUNT];
            inside += cells[i].value[WIRE_TIME];
        } else if (between_polls(guesser, cells, &cells[i].key)) {
            between += cells[i].value[WIRE_TIME];
        }
    }
    /* One poll on its own is a look, not a spin. */
    if (polls < 4 || (between - inside) / polls > SPIN_GAP)
        return;
    for (uint32_t i = 0; i < count; i++) {
        const struct wire_key *key = &cells[i].key;
        if (key->thread == thread &&
            (key->awaits == WIRE_AWAITS_POLL || between_polls(guesser, cells, key)))
            cells[i].value[WIRE_WAIT] = cells[i].value[WIRE_GUESSED] = cells[i].value[WIRE_TIME];
    }
}

static void fill_spins(struct guesser *guesser, struct wire_batch *frame,
                       const struct wire_sample *sample)
{
    enum { MOST_POLLS = 64 }; /* bounds the searches; no spin has this many sites and peers */
    arrclear(guesser->polls);
    for (uint32_t i = 0; i < sample->cells.count && arrlen(guesser->polls) < MOST_POLLS; i++)
        if (frame->cells[sample->cells.first + i].key.awaits == WIRE_AWAITS_POLL)
            arrput(guesser->polls, i);

    int32_t done = -1;
    for (ptrdiff_t i = 0; i < arrlen(guesser->polls); i++) {
        struct wire_cell *cells = &frame->cells[sample->cells.first];
        uint16_t thread = cells[guesser->polls[i]].key.thread;
        if (thread != done)
            fill_spin(guesser, cells, sample->cells.count, thread);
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

void guesser_fill_spins(struct guesser *guesser, struct wire_batch *frame)
{
    clear_waits(frame);
    for (ptrdiff_t i = 0; i < arrlen(frame->samples); i++)
        fill_spins(guesser, frame, &frame->samples[i]);
    if (nobody_works(frame))
        clear_waits(frame);
}
