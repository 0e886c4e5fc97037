#include "collect/waits_stretch.h"

#include "wire/array.h"

struct stretch_name {
    uint32_t site, until, region;
};

struct stretch_total {
    struct stretch_name key;
    double value;
};

struct stretch_choice {
    struct wire_key key;
    double excess; /* in this frame; negative before any */
};

void stretches_free(struct stretches *stretches)
{
    hmfree(stretches->totals);
    arrfree(stretches->choices);
    arrfree(stretches->spare);
}

/* Threads that never call MPI cannot be waited for. */
static double work_in(const struct wire_cell *cell)
{
    const struct wire_key *key = &cell->key;
    bool counts = !wire_in_mpi(key->kind) && (key->thread == 0 || key->site != WIRE_NONE);
    return counts ? (double)(cell->value[WIRE_TIME] - cell->value[WIRE_WAIT]) : 0;
}

static double *total_of(struct stretches *stretches, const struct wire_key *key)
{
    struct stretch_name name = {key->site, key->until, key->region};
    if (hmgeti(stretches->totals, name) < 0)
        hmput(stretches->totals, name, 0);
    return &hmgetp(stretches->totals, name)->value;
}

static void choose_in(struct stretches *stretches, const struct wire_batch *frame,
                      const struct wire_sample *sample, double all_time)
{
    double length = (double)(sample->end - sample->begin), work = 0;
    int64_t calls = 0;
    struct stretch_choice best = {.excess = -length};
    for (uint32_t i = 0; i < sample->cells.count; i++) {
        const struct wire_cell *cell = &frame->cells[sample->cells.first + i];
        double time = work_in(cell);
        calls += cell->key.awaits != WIRE_AWAITS_POLL ? cell->value[WIRE_COUNT] : 0;
        if (time <= 0)
            continue;
        work += time;

        /* Where no stretch is longer than the others', a share of its own time picks the longest.
         */
        double usual = *total_of(stretches, &cell->key) * length / all_time;
        double excess = (time > usual ? time - usual : 0) + time / 64;
        if (excess > best.excess)
            best = (struct stretch_choice){cell->key, excess};
    }
    enum { FEW_CALLS = 16 };
    struct stretch_choice *choice = &stretches->choices[sample->process];
    if (work > 0 && best.excess > choice->excess && (work * 10 >= length || calls > FEW_CALLS))
        *choice = best;
}

void stretches_choose(struct stretches *stretches, const struct wire_batch *frame, size_t processes)
{
    while (arrlenu(stretches->choices) < processes)
        arrput(stretches->choices, ((struct stretch_choice){.key = WIRE_EMPTY_KEY}));
    for (size_t id = 0; id < processes; id++)
        stretches->choices[id].excess = -1;

    hmfree(stretches->totals);
    for (ptrdiff_t i = 0; i < arrlen(frame->cells); i++)
        if (work_in(&frame->cells[i]) > 0)
            *total_of(stretches, &frame->cells[i].key) += work_in(&frame->cells[i]);
    double all_time = 1;
    for (ptrdiff_t i = 0; i < arrlen(frame->samples); i++)
        all_time += (double)(frame->samples[i].end - frame->samples[i].begin);
    for (ptrdiff_t i = 0; i < arrlen(frame->samples); i++)
        choose_in(stretches, frame, &frame->samples[i], all_time);
}

void stretches_charge(struct stretches *stretches, struct wire_batch *frame, struct blame *owed)
{
    struct wire_cell *cells = stretches->spare;
    arrclear(cells);
    for (ptrdiff_t i = 0; i < arrlen(frame->samples); i++) {
        struct wire_sample *sample = &frame->samples[i];
        uint32_t first = (uint32_t)arrlenu(cells);
        for (uint32_t j = 0; j < sample->cells.count; j++)
            arrput(cells, frame->cells[sample->cells.first + j]);
        for (uint32_t j = 0; j < sample->spans.count; j++)
            frame->spans[sample->spans.first + j].cell += first - sample->cells.first;

        double *blame = owed[sample->process].time;
        for (uint8_t awaits = 0; awaits < WIRE_AWAITS_COUNT; awaits++) {
            struct wire_cell cell = {.key = stretches->choices[sample->process].key};
            cell.key.awaits = awaits;
            cell.value[WIRE_CAUSED] = (int64_t)(blame[awaits] + 0.5);
            blame[awaits] = 0;
            if (cell.value[WIRE_CAUSED] > 0)
                arrput(cells, cell);
        }
        sample->cells = (struct wire_range){first, (uint32_t)arrlenu(cells) - first};
    }
    stretches->spare = frame->cells;
    frame->cells = cells;
}
