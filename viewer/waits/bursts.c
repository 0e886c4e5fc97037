#include "waits/bursts.h"

#include "base/array.h"

struct burst_name {
    uint32_t site, until, region;
};

struct burst_total {
    struct burst_name key;
    double value;
};

struct region_total {
    double all, own; /* in the frame, and in the sample at hand */
};

struct burst_choice {
    struct wire_key key;
    double excess; /* in this frame; negative before any */
};

void bursts_free(struct bursts *bursts)
{
    hmfree(bursts->totals);
    arrfree(bursts->regions);
    arrfree(bursts->choices);
    arrfree(bursts->spare);
}

/* Threads that never call MPI cannot be waited for. */
static double work_in(const struct wire_cell *cell)
{
    const struct wire_key *key = &cell->key;
    bool counts = !wire_in_mpi(key->kind) && (key->thread == 0 || key->site != WIRE_NONE);
    return counts ? (double)(cell->value[WIRE_TIME] - cell->value[WIRE_WAIT]) : 0;
}

static double *total_of(struct bursts *bursts, const struct wire_key *key)
{
    struct burst_name name = {key->site, key->until, key->region};
    struct burst_total *known = hmgetp_null(bursts->totals, name);
    if (known)
        return &known->value;
    hmput(bursts->totals, name, 0);
    return &hmgetp(bursts->totals, name)->value;
}

static struct region_total *region_of(struct bursts *bursts, uint32_t region)
{
    while (arrlenu(bursts->regions) <= region)
        arrput(bursts->regions, (struct region_total){0});
    return &bursts->regions[region];
}

/*
 * Senders and receivers may do the same work between different calls, so a burst exceeds the
 * others' by no more than its region does. If none does, a part of its time picks the longest.
 */
static double excess_of(struct bursts *bursts, const struct wire_cell *cell, double share)
{
    const struct region_total *region = region_of(bursts, cell->key.region);
    double time = work_in(cell), usual = *total_of(bursts, &cell->key) * share;
    return MAX(MIN(time - usual, region->own - region->all * share), 0) + time / 256;
}

static void choose_in(struct bursts *bursts, const struct wire_batch *frame,
                      const struct wire_sample *sample, double all_time)
{
    const struct wire_cell *cells = &frame->cells[sample->cells.first];
    double length = (double)(sample->end - sample->begin), work = 0;
    int64_t calls = 0;
    for (uint32_t i = 0; i < sample->cells.count; i++) {
        region_of(bursts, cells[i].key.region)->own += work_in(&cells[i]);
        work += work_in(&cells[i]);
        calls += cells[i].key.awaits != WIRE_AWAITS_POLL ? cells[i].value[WIRE_COUNT] : 0;
    }
    struct burst_choice best = {.excess = 0};
    for (uint32_t i = 0; i < sample->cells.count; i++) {
        double excess =
            work_in(&cells[i]) > 0 ? excess_of(bursts, &cells[i], length / all_time) : 0;
        if (excess > best.excess)
            best = (struct burst_choice){cells[i].key, excess};
    }
    for (uint32_t i = 0; i < sample->cells.count; i++)
        region_of(bursts, cells[i].key.region)->own = 0;

    enum { FEW_CALLS = 16 };
    struct burst_choice *choice = &bursts->choices[sample->process];
    if (work > 0 && best.excess > choice->excess && (work * 10 >= length || calls > FEW_CALLS))
        *choice = best;
}

static void choose(struct bursts *bursts, const struct wire_batch *frame, size_t processes)
{
    while (arrlenu(bursts->choices) < processes)
        arrput(bursts->choices, ((struct burst_choice){.key = WIRE_EMPTY_KEY}));
    for (size_t id = 0; id < processes; id++)
        bursts->choices[id].excess = -1;

    hmfree(bursts->totals);
    arrclear(bursts->regions);
    for (ptrdiff_t i = 0; i < arrlen(frame->cells); i++) {
        const struct wire_cell *cell = &frame->cells[i];
        if (work_in(cell) > 0) {
            *total_of(bursts, &cell->key) += work_in(cell);
            region_of(bursts, cell->key.region)->all += work_in(cell);
        }
    }
    double all_time = 1;
    for (ptrdiff_t i = 0; i < arrlen(frame->samples); i++)
        all_time += (double)(frame->samples[i].end - frame->samples[i].begin);
    for (ptrdiff_t i = 0; i < arrlen(frame->samples); i++)
        if (frame->samples[i].cells.count)
            choose_in(bursts, frame, &frame->samples[i], all_time);
}

void bursts_charge(struct bursts *bursts, struct wire_batch *frame, struct blame *owed)
{
    choose(bursts, frame, arrlenu(owed));
    struct wire_cell *cells = bursts->spare;
    arrclear(cells);
    for (ptrdiff_t i = 0; i < arrlen(frame->samples); i++) {
        struct wire_sample *sample = &frame->samples[i];
        uint32_t first = (uint32_t)arrlenu(cells);
        for (uint32_t j = 0; j < sample->cells.count; j++)
            arrput(cells, frame->cells[sample->cells.first + j]);
        for (uint32_t j = 0; j < sample->spans.count; j++)
            frame->spans[sample->spans.first + j].cell += first - sample->cells.first;

        double *blame = owed[sample->process].time;
        for (int awaits = 0; awaits < WIRE_AWAITS_COUNT; awaits++) {
            struct wire_cell cell = {.key = bursts->choices[sample->process].key};
            cell.key.awaits = (uint8_t)awaits;
            cell.value[WIRE_CAUSED] = (int64_t)(blame[awaits] + 0.5);
            blame[awaits] = 0;
            if (cell.value[WIRE_CAUSED] > 0)
                arrput(cells, cell);
        }
        sample->cells = (struct wire_range){first, (uint32_t)arrlenu(cells) - first};
    }
    bursts->spare = frame->cells;
    frame->cells = cells;
}
