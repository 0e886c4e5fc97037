#include "measure/harvest.h"

#include "base/array.h"
#include "measure/process.h"
#include "measure/readout.h"

/* Spans of a process in one sample: the longest, and the calls that follow them. */
enum { MOST_SPANS = 128, FEWEST_SPANS = 16, FEWEST_OF_A_THREAD = 8 };

static struct instant previous;
static uint32_t quota = MOST_SPANS;

void harvest_pace(int64_t interval)
{
    int64_t spans = MOST_SPANS * (100 * MILLISECOND) / (interval > 0 ? interval : 1);
    quota = (uint32_t)MAX(FEWEST_SPANS, MIN(spans, MOST_SPANS));
    meter_set_quota(quota);
}

bool harvest_pressing(void)
{
    return PEEK(journal_pressing);
}

/* Returns false if a thread was stuck, and so is missing. */
static bool collect(struct readout **readouts, uint64_t cut)
{
    bool all = true;
    for (struct meter *meter = meter_list(); meter; meter = meter->next) {
        struct readout readout = {.meter = meter};
        readout.bank = meter_collect(meter, &readout.activity);
        all &= readout.bank != NULL;
        /* A thread may have booked a few ticks more before it saw the cut. */
        readout.from = MAX(meter->harvested, previous.ticks);
        readout.to = MAX(MAX(readout.activity.since, cut), readout.from);
        if (readout.bank && (readout.activity.since || readout.bank->totals.count > 1)) {
            meter->harvested = readout.to;
            arrput(*readouts, readout);
        }
    }
    return all;
}

static int compare_threads(const void *a, const void *b)
{
    return ((const struct readout *)a)->task->id - ((const struct readout *)b)->task->id;
}

static void assign_tasks(struct readout *readouts, uint8_t **records)
{
    task_refresh();
    for (struct readout *readout = readouts; readout < readouts + arrlen(readouts); readout++) {
        struct meter *meter = readout->meter;
        meter->task =
            task_of_meter(readout->activity.tid, meter->task, readout->activity.has_called);
    }
    task_report(records);
    for (struct readout *readout = readouts; readout < readouts + arrlen(readouts); readout++) {
        readout->task = &task_list()[readout->meter->task];
        STORE(readout->meter->last_cpu, readout->task->cpu);
    }
    if (readouts)
        qsort(readouts, arrlenu(readouts), sizeof *readouts, compare_threads);
}

static void convert(struct readout *readouts, struct wire_batch *batch, uint8_t **records)
{
    struct wire_sample *sample = &arrlast(batch->samples);
    for (struct readout *readout = readouts; readout < readouts + arrlen(readouts); readout++) {
        struct journal *journal = &readout->bank->journal;
        uint32_t share = quota / (uint32_t)arrlen(readouts);
        if (!journal->tracing) {
            journal_thin(journal, MAX(share, FEWEST_OF_A_THREAD));
            sample->flags &= (uint8_t)~WIRE_SAMPLE_TRACED;
        }
        if (readout->bank->totals.folded)
            sample->flags |= WIRE_SAMPLE_FOLDED;
        readout_add(readout, batch, records);
        meter_recycle(readout->bank);
    }
    struct task *tasks = task_list();
    for (struct task *task = tasks; task < tasks + arrlen(tasks); task++)
        if (task->alive && !task->metered && task->id >= 0 && task->role == WIRE_ROLE_WORKER)
            readout_add_worker(task, batch);
}

void harvest_take(struct wire_batch *batch, uint8_t **records)
{
    if (!previous.time)
        previous = process.start;
    STORE(journal_pressing, false);
    struct instant cut = meter_announce_cut();
    cut.time = MAX(cut.time, previous.time + 1);
    struct readout *readouts = NULL;
    bool all = collect(&readouts, cut.ticks);
    process_report(records);
    assign_tasks(readouts, records);

    wire_batch_clear(batch);
    struct wire_sample *sample = arraddnptr(batch->samples, 1);
    *sample = (struct wire_sample){.flags = all && process.tracing ? WIRE_SAMPLE_TRACED : 0,
                                   .begin = previous.time,
                                   .end = cut.time};
    convert(readouts, batch, records);
    process_read_gauges(wire_batch_gauges(batch, sample, 0));
    sample->cells.count = (uint32_t)arrlen(batch->cells);
    sample->lengths.count = (uint32_t)arrlen(batch->lengths);
    sample->spans.count = (uint32_t)arrlen(batch->spans);
    sample->states.count = (uint32_t)arrlen(batch->states);
    arrfree(readouts);
    previous = cut;
}
