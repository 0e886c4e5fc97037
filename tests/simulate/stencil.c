#include "simulate/stencil.h"

#include "base/array.h"
#include "store/writer.h"

#include <math.h>

enum { MOST_SPANS = 8 };

uint64_t simulate_random(uint64_t *state)
{
    uint64_t mixed = *state += UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ mixed >> 31;
}

static double between(uint64_t *state, double low, double high)
{
    return low + (high - low) * (double)(simulate_random(state) >> 11) * 0x1p-53;
}

/* A number from 0 to 1 that depends only on the seed and two others. */
static double fixed(const struct simulation *simulation, uint64_t a, uint64_t b)
{
    uint64_t state = simulation->seed * 0x10001 + a * UINT64_C(0x100000001b3) + (b << 40);
    return between(&state, 0, 1);
}

static uint32_t slow_rank(const struct simulation *simulation)
{
    return (uint32_t)((0.3 + 0.6 * fixed(simulation, 0, 1)) * simulation->ranks);
}

static int64_t entry_time(const struct simulation *simulation, uint32_t rank)
{
    return ORIGIN + (rank ? (int64_t)(fixed(simulation, rank, 2) * 5e6) : 0);
}

/* One sample as it is made. */
struct maker {
    const struct simulation *simulation;
    struct wire_batch *batch;
    struct wire_sample sample;
    uint64_t random;
    int64_t begin, end; /* of the time between starting and ending MPI */
    int64_t left;       /* of that time, not yet in a cell */
    int64_t steps;
};

static struct wire_cell *add_cell(struct maker *maker, struct wire_key key, int64_t count,
                                  int64_t time)
{
    key.cpu = (uint16_t)(maker->sample.process % maker->simulation->ranks_per_node);
    struct wire_cell cell = {key, {[WIRE_COUNT] = count, [WIRE_TIME] = time}};
    if (wire_in_mpi(key.kind) && count > 0) {
        int64_t mean = MAX(time / count, 1);
        cell.value[WIRE_SHORTEST] =
            count > 1 ? 1 + (int64_t)(between(&maker->random, 0.3, 0.9) * (double)mean) : mean;
        cell.value[WIRE_LONGEST] =
            MAX(mean, MIN((int64_t)(between(&maker->random, 1, 4) * (double)mean),
                          time - (count - 1) * cell.value[WIRE_SHORTEST]));
        int64_t quick = (int64_t)(between(&maker->random, 0, 0.4) * (double)count);
        for (int slower = !quick; slower < 2; slower++) {
            struct wire_cell length = {WIRE_EMPTY_KEY,
                                       {[WIRE_COUNT] = slower ? count - quick : quick}};
            length.key.type = key.type, length.key.kind = key.kind;
            length.key.site = key.site, length.key.region = key.region;
            length.key.length = wire_length_class((uint64_t)(slower ? mean : mean / 2));
            arrput(maker->batch->lengths, length);
        }
    }
    arrput(maker->batch->cells, cell);
    return &arrlast(maker->batch->cells);
}

static int64_t spend(struct maker *maker, double time)
{
    int64_t spent = MIN((int64_t)time, maker->left);
    maker->left -= spent;
    return spent;
}

static struct wire_key call_key(uint16_t type, uint32_t site, uint32_t region, enum wire_kind kind,
                                enum wire_awaits awaits)
{
    return (struct wire_key){.site = site,
                             .region = region,
                             .comm = WORLD,
                             .peer = WIRE_PEER_NONE,
                             .type = type,
                             .kind = kind,
                             .awaits = awaits};
}

static struct wire_key stretch_key(uint32_t after, uint32_t until, uint32_t region)
{
    return (struct wire_key){.site = after,
                             .until = until,
                             .region = region,
                             .peer = WIRE_PEER_NONE,
                             .type = region ? WIRE_TYPE_MARKER : WIRE_TYPE_RUNNING,
                             .kind = region ? WIRE_KIND_MARKED : WIRE_KIND_RUNNING};
}

static void add_halo(struct maker *maker)
{
    int64_t rank = maker->sample.process, ranks = maker->simulation->ranks;
    int64_t width = 1;
    while (width * width < ranks)
        width++;
    int64_t offsets[] = {-width, -1, 1, width};
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        int64_t peer = rank + offsets[i], count = 2 * maker->steps;
        if (peer < 0 || peer >= ranks || (labs(offsets[i]) == 1 && peer / width != rank / width))
            continue;
        int64_t bytes =
            8 * (int64_t)(400 + 3000 * fixed(maker->simulation, (uint64_t)(rank + peer), 3));
        for (int type = IRECV; type <= ISEND; type++) {
            struct wire_key key =
                call_key(type, type, SMOOTH, WIRE_KIND_POINT_TO_POINT, WIRE_AWAITS_NOTHING);
            key.peer = (int32_t)peer, key.size = wire_size_class((uint64_t)bytes);
            double each = between(&maker->random, 400, type == ISEND ? 6000 : 1200);
            int64_t *value = add_cell(maker, key, count, spend(maker, each * (double)count))->value;
            value[type == ISEND ? WIRE_SENT : WIRE_RECEIVED] = bytes * count;
            value[WIRE_MESSAGES] = type == ISEND ? count : 0;
        }
    }
}

/* A call that takes `transfer` nanoseconds each time, and waits for `wait` in all. */
static void add_waiting(struct maker *maker, struct wire_key key, int64_t count, double transfer,
                        double wait, int64_t bytes)
{
    int64_t moving = spend(maker, transfer * between(&maker->random, 0.8, 1.3) * (double)count);
    int64_t waiting = spend(maker, wait);
    key.size = bytes ? wire_size_class((uint64_t)bytes) : WIRE_SIZE_NONE;
    int64_t *value = add_cell(maker, key, count, moving + waiting)->value;
    value[WIRE_WAIT] = value[WIRE_GUESSED] = waiting;
    value[WIRE_SENT] = value[WIRE_RECEIVED] = bytes * count;
}

static void add_work(struct maker *maker, int64_t index)
{
    const struct simulation *simulation = maker->simulation;
    uint32_t rank = maker->sample.process;
    double length = (double)maker->left,
           progress = (double)(maker->begin - ORIGIN) / (double)simulation->duration;
    double phase = fixed(simulation, (uint64_t)(progress * 9), 4),
           beat = fixed(simulation, (uint64_t)index, 5);
    double load = 0.62 + 0.1 * fixed(simulation, rank, 6) + 0.1 * phase +
                  between(&maker->random, -0.04, 0.04) +
                  0.07 * sin(25 * progress + 6.3 * rank / simulation->ranks);
    double idle =
        length * (rank == slow_rank(simulation) ? between(&maker->random, 0, 0.01) : 0.97 - load);
    maker->steps = 1 + (int64_t)(length / (1e6 * (4 + 6 * phase + beat)));

    if (fmod(progress * 7, 1) > 0.9) {
        add_waiting(maker, call_key(WRITE, WRITE, WIRE_NONE, WIRE_KIND_IO, WIRE_AWAITS_ALL), 1,
                    0.5 * length, 0, 0);
        idle /= 3;
    }
    if (beat > 0.8)
        add_waiting(maker,
                    call_key(BCAST, BCAST, WIRE_NONE, WIRE_KIND_COLLECTIVE, WIRE_AWAITS_ROOT), 1,
                    0.004 * length, 0, 1 << 20);
    add_halo(maker);
    double near = between(&maker->random, 0.15, 0.35);
    add_waiting(maker,
                call_key(WAITALL, WAITALL, SMOOTH, WIRE_KIND_POINT_TO_POINT, WIRE_AWAITS_BOTH),
                2 * maker->steps, 1.2e5, near * idle, 0);
    add_waiting(maker, call_key(ALLREDUCE, ALLREDUCE, NORM, WIRE_KIND_COLLECTIVE, WIRE_AWAITS_ALL),
                maker->steps, 9e4, (0.9 - near) * idle, 8);
    add_waiting(maker,
                call_key(ALLREDUCE, SECOND_ALLREDUCE, SOLVE, WIRE_KIND_COLLECTIVE, WIRE_AWAITS_ALL),
                maker->steps, 9e4, 0.1 * idle, 24);

    double rest = (double)maker->left;
    add_cell(maker, stretch_key(SECOND_ALLREDUCE, IRECV, WIRE_NONE), 0,
             spend(maker, rest * between(&maker->random, 0.05, 0.08)));
    add_cell(maker, stretch_key(IRECV, ISEND, SMOOTH), 0,
             spend(maker, rest * between(&maker->random, 0.01, 0.02)));
    add_cell(maker, stretch_key(WAITALL, ALLREDUCE, NORM), maker->steps,
             spend(maker, rest * between(&maker->random, 0.1, 0.14)));
    add_cell(maker, stretch_key(ALLREDUCE, SECOND_ALLREDUCE, SOLVE), maker->steps,
             spend(maker, rest * 0.03));
    struct wire_key smooth = stretch_key(WAITALL, IRECV, SMOOTH);
    add_cell(maker, smooth, 2 * maker->steps, spend(maker, rest));
    if (rank == slow_rank(simulation)) {
        smooth.awaits = WIRE_AWAITS_ALL;
        add_cell(maker, smooth, 0, 0)->value[WIRE_CAUSED] =
            (int64_t)(length * (0.3 - 0.1 * phase) * (simulation->ranks - 1));
    }
}

static void add_span(struct maker *maker, size_t index, int64_t begin, int64_t duration)
{
    struct wire_batch *batch = maker->batch;
    const struct wire_cell *cell = &batch->cells[index];
    bool with_leg = cell->key.kind == WIRE_KIND_COLLECTIVE;
    double share = (double)duration / (double)MAX(cell->value[WIRE_TIME], 1);
    arrput(batch->spans,
           ((struct wire_span){.begin = begin,
                               .duration = duration,
                               .cell = (uint32_t)index,
                               .sent = cell->value[WIRE_SENT] / cell->value[WIRE_COUNT],
                               .received = cell->value[WIRE_RECEIVED] / cell->value[WIRE_COUNT],
                               .wait = (int64_t)(share * (double)cell->value[WIRE_WAIT]),
                               .legs = {(uint32_t)arrlenu(batch->legs), with_leg},
                               .flags = WIRE_SPAN_COUNTED | WIRE_SPAN_GUESSED}));
    if (with_leg)
        arrput(batch->legs, ((struct wire_leg){.bytes = arrlast(batch->spans).sent,
                                               .comm = WORLD,
                                               .peer = WIRE_PEER_NONE,
                                               .tag = cell->key.type,
                                               .sequence = (uint32_t)(begin / MILLISECOND / 4),
                                               .role = WIRE_LEG_COLLECTIVE,
                                               .flags = WIRE_LEG_POSTED | WIRE_LEG_COMPLETED}));
}

/* The longest call of each cell that waits, somewhere after the last. */
static void add_long_calls(struct maker *maker, size_t first_cell)
{
    int64_t at = maker->begin;
    for (size_t i = first_cell; i < arrlenu(maker->batch->cells); i++) {
        const struct wire_cell *cell = &maker->batch->cells[i];
        int64_t duration = cell->value[WIRE_LONGEST];
        at += (int64_t)(between(&maker->random, 0, 0.5 / MOST_SPANS) *
                        (double)(maker->end - maker->begin));
        if (cell->key.awaits && duration && at + duration <= maker->end) {
            add_span(maker, i, at, duration);
            at += duration;
        }
    }
}

static void add_lifecycle(struct maker *maker, uint16_t type, int64_t begin)
{
    struct wire_key key = call_key(type, type, WIRE_NONE, WIRE_KIND_LIFECYCLE, WIRE_AWAITS_NOTHING);
    key.comm = WIRE_NONE;
    add_cell(maker, key, 1, START_UP);
    add_span(maker, arrlenu(maker->batch->cells) - 1, begin, START_UP);
}

static void add_states(struct maker *maker, size_t first_cell)
{
    struct wire_batch *batch = maker->batch;
    int64_t end = maker->sample.end, age = end - ORIGIN;
    /* The thread is in each cell as often as its time says. */
    int64_t instant =
        (int64_t)(between(&maker->random, 0, 1) * (double)(maker->end - maker->begin));
    size_t index = first_cell;
    while (index + 1 < arrlenu(batch->cells) &&
           (instant -= batch->cells[index].value[WIRE_TIME]) > 0)
        index++;
    struct wire_state state = {.key = batch->cells[index].key,
                               .since = end - (int64_t)between(&maker->random, 1e3, 3e6),
                               .pending.first = (uint32_t)arrlenu(batch->pending)};
    int64_t *gauges = wire_batch_gauges(batch, &maker->sample, 0);
    gauges[WIRE_CPU_TIME] = age - age / 100 - (int64_t)between(&maker->random, 0, 1e5);
    gauges[WIRE_PREEMPTIONS] = age / (70 * MILLISECOND + maker->sample.process * 1000);
    gauges[WIRE_MIGRATIONS] = 0;
    state.key.until = WIRE_NONE;
    arrput(batch->states, state);

    struct wire_key progress = stretch_key(WIRE_NONE, WIRE_NONE, WIRE_NONE);
    progress.thread = 1;
    state.key = add_cell(maker, progress, 0, (int64_t)between(&maker->random, 1e4, 3e5))->key;
    state.since = ORIGIN;
    gauges = wire_batch_gauges(batch, &maker->sample, 1);
    gauges[WIRE_CPU_TIME] = age / 3000;
    gauges[WIRE_PREEMPTIONS] = gauges[WIRE_MIGRATIONS] = 0;
    arrput(batch->states, state);
}

/* On the grid, give or take the sender thread's waking. */
int64_t stencil_sample_end(const struct simulation *simulation, uint32_t rank, int64_t index)
{
    if (index < 0)
        return entry_time(simulation, rank);
    int64_t end = (index + 1) * writer_interval(simulation->ranks),
            last = ORIGIN + simulation->duration;
    if (end > last - 2 * START_UP)
        return last;
    return end + (int64_t)(3e5 * fixed(simulation, (uint64_t)index * simulation->ranks + rank, 7));
}

#define OPEN_RANGE(table) .table.first = (uint32_t)arrlenu(batch->table)
#define CLOSE_RANGE(table)                                                                         \
    (maker.sample.table.count = (uint32_t)arrlenu(batch->table) - maker.sample.table.first)

bool simulate_sample(const struct simulation *simulation, uint32_t rank, int64_t index,
                     struct wire_batch *batch)
{
    int64_t begin = stencil_sample_end(simulation, rank, index - 1),
            end = stencil_sample_end(simulation, rank, index);
    bool first = index == 0, last = end == ORIGIN + simulation->duration;
    if (begin == end)
        return false;
    struct maker maker = {.simulation = simulation,
                          .batch = batch,
                          .sample = {.process = rank,
                                     .begin = begin,
                                     .end = end,
                                     OPEN_RANGE(cells),
                                     OPEN_RANGE(briefs),
                                     OPEN_RANGE(lengths),
                                     OPEN_RANGE(spans),
                                     OPEN_RANGE(states)},
                          .random = simulation->seed ^
                                    ((uint64_t)index << 24 | rank) * UINT64_C(0x2545f4914f6cdd1d),
                          .begin = begin + first * START_UP,
                          .end = end - last * START_UP};
    maker.left = maker.end - maker.begin;
    wire_batch_gauges(batch, &maker.sample, 0)[WIRE_RESIDENT] =
        4096 *
        (int64_t)(70000 + 12000 * fixed(simulation, rank, 8) + between(&maker.random, 0, 40));

    if (first)
        add_lifecycle(&maker, INIT, begin);
    size_t work = arrlenu(batch->cells);
    add_work(&maker, index);
    add_long_calls(&maker, work);
    add_states(&maker, work);
    if (last)
        add_lifecycle(&maker, FINALIZE, maker.end);
    CLOSE_RANGE(cells), CLOSE_RANGE(lengths), CLOSE_RANGE(spans), CLOSE_RANGE(states);
    arrput(batch->samples, maker.sample);
    return true;
}
