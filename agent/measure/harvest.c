#include "measure/harvest.h"

#include "measure/crop.h"
#include "measure/process.h"
#include "wire/array.h"

/* Spans of a process in one sample: the longest, and the calls that follow them. */
enum { MOST_SPANS = 128, FEWEST_SPANS = 16, FEWEST_OF_A_THREAD = 8 };

static struct instant previous;
static uint32_t quota = MOST_SPANS;

void harvest_pace(int64_t interval)
{
    int64_t spans = MOST_SPANS * (100 * WIRE_MILLISECOND) / (interval > 0 ? interval : 1);
    quota = spans > MOST_SPANS ? MOST_SPANS : spans < FEWEST_SPANS ? FEWEST_SPANS : (uint32_t)spans;
    meter_set_quota(quota);
}

void harvest_start(bool trace, int64_t interval)
{
    (void)trace; /* measuring began earlier, and was told then */
    previous = process.start;
    harvest_pace(interval);
}

bool harvest_pressing(void)
{
    return PEEK(journal_pressing);
}

int32_t harvest_ranks(void)
{
    return process.size;
}

/* Returns false if a thread was stuck, and so is missing. */
static bool collect(struct crop **crops, uint64_t cut)
{
    bool all = true;
    for (struct meter *meter = meter_list(); meter; meter = meter->next) {
        struct crop crop = {.meter = meter};
        crop.bank = meter_collect(meter, &crop.activity);
        all &= crop.bank != NULL;
        /* A thread may have booked a few ticks more before it saw the cut. */
        crop.from = meter->harvested > previous.ticks ? meter->harvested : previous.ticks;
        crop.to = crop.activity.since > cut ? crop.activity.since : cut;
        crop.to = crop.to > crop.from ? crop.to : crop.from;
        if (crop.bank && (crop.activity.since || crop.bank->tally.count > 1)) {
            meter->harvested = crop.to;
            arrput(*crops, crop);
        }
    }
    return all;
}

static int compare_threads(const void *a, const void *b)
{
    return ((const struct crop *)a)->task->id - ((const struct crop *)b)->task->id;
}

static void assign_tasks(struct crop *crops, uint8_t **records)
{
    task_refresh();
    for (struct crop *crop = crops; crop < crops + arrlen(crops); crop++) {
        struct meter *meter = crop->meter;
        meter->task = task_of_meter(crop->activity.tid, meter->task, crop->activity.has_called);
    }
    task_report(records);
    for (struct crop *crop = crops; crop < crops + arrlen(crops); crop++) {
        crop->task = &task_list()[crop->meter->task];
        STORE(crop->meter->last_cpu, crop->task->cpu);
    }
    if (crops)
        qsort(crops, arrlenu(crops), sizeof *crops, compare_threads);
}

static void convert(struct crop *crops, struct wire_batch *batch, uint8_t **records)
{
    struct wire_sample *sample = &arrlast(batch->samples);
    for (struct crop *crop = crops; crop < crops + arrlen(crops); crop++) {
        struct journal *journal = &crop->bank->journal;
        uint32_t share = quota / (uint32_t)arrlen(crops);
        if (!journal->tracing) {
            journal_thin(journal, share > FEWEST_OF_A_THREAD ? share : FEWEST_OF_A_THREAD);
            sample->flags &= (uint8_t)~WIRE_SAMPLE_TRACED;
        }
        if (crop->bank->tally.folded)
            sample->flags |= WIRE_SAMPLE_FOLDED;
        crop_convert(crop, batch, records);
        meter_recycle(crop->bank);
    }
    struct task *tasks = task_list();
    for (struct task *task = tasks; task < tasks + arrlen(tasks); task++)
        if (task->alive && !task->metered && task->id >= 0 && task->role == WIRE_ROLE_WORKER)
            crop_convert_worker(task, batch);
}

void harvest_take(struct wire_batch *batch, uint8_t **records)
{
    STORE(journal_pressing, false);
    struct instant cut = meter_announce_cut();
    cut.time = cut.time > previous.time ? cut.time : previous.time + 1;
    struct crop *crops = NULL;
    bool all = collect(&crops, cut.ticks);
    process_report(records);
    assign_tasks(crops, records);

    wire_batch_clear(batch);
    struct wire_sample *sample = arraddnptr(batch->samples, 1);
    *sample = (struct wire_sample){.flags = all && process.tracing ? WIRE_SAMPLE_TRACED : 0,
                                   .begin = previous.time,
                                   .end = cut.time,
                                   .resident = process_resident()};
    convert(crops, batch, records);
    sample->cells.count = (uint32_t)arrlen(batch->cells);
    sample->lengths.count = (uint32_t)arrlen(batch->lengths);
    sample->spans.count = (uint32_t)arrlen(batch->spans);
    sample->states.count = (uint32_t)arrlen(batch->states);
    arrfree(crops);
    previous = cut;
}
