#include "simulate/reports.h"

#include "base/array.h"

static void sort_record(void *context, const struct wire_record *record)
{
    struct reports *reports = context;
    if (record->kind == WIRE_PROCESS && record->process.ending)
        wire_record_encode(&reports->ended[record->process.id], record);
    else if (record->kind == WIRE_PROCESS)
        wire_record_encode(&reports->started[record->process.id], record);
    else if (record->kind == WIRE_THREAD)
        wire_record_encode(&reports->started[record->thread.process], record);
    else if (record->kind != WIRE_JOB)
        wire_record_encode(&reports->names, record);
}

static void prepare(struct reports *reports)
{
    reports->started = array_zeroed(reports->simulation->ranks, sizeof *reports->started);
    reports->ended = array_zeroed(reports->simulation->ranks, sizeof *reports->ended);
    simulate_records(reports->simulation, false, sort_record, reports);
    simulate_records(reports->simulation, true, sort_record, reports);
}

static void add_records(struct reports *reports, const uint8_t *encoded, int64_t origin)
{
    struct wire_reader reader = wire_reader_of(encoded, arrlenu(encoded));
    for (struct wire_record record; wire_record_decode(&reader, &record);) {
        struct wire_process *process = &record.process;
        int64_t *times[] = {&process->init_entry, &process->init_return, &process->finalize_entry,
                            &process->end};
        for (size_t i = 0; record.kind == WIRE_PROCESS && i < COUNT_OF(times); i++)
            *times[i] += *times[i] ? origin : 0;
        if (record.kind == WIRE_SITE)
            record.site.offset = record.site.id;
        wire_record_encode(&reports->records, &record);
    }
}

/* Agents know nothing of waits. */
static void as_harvested(struct wire_batch *batch, int64_t origin)
{
    batch->samples[0].process = 0;
    batch->samples[0].begin += origin;
    batch->samples[0].end += origin;
    for (size_t i = 0; i < arrlenu(batch->cells); i++)
        for (int measure = WIRE_WAIT; measure < WIRE_MEASURES; measure++)
            batch->cells[i].value[measure] = 0;
    for (size_t i = 0; i < arrlenu(batch->spans); i++) {
        batch->spans[i].begin += origin;
        batch->spans[i].wait = 0;
        batch->spans[i].flags &= ~WIRE_SPAN_GUESSED;
    }
    for (size_t i = 0; i < arrlenu(batch->states); i++)
        batch->states[i].since += origin;
}

const struct wire_report *reports_make(struct reports *reports, uint32_t rank, int64_t index,
                                       int64_t origin)
{
    if (!reports->started)
        prepare(reports);
    struct wire_batch *batch = &reports->report.batch;
    wire_batch_clear(batch);
    if (!simulate_sample(reports->simulation, rank, index, batch))
        return NULL;
    bool last = batch->samples[0].end > reports->simulation->duration;
    as_harvested(batch, origin);

    arrclear(reports->records);
    if (index == 0) {
        add_records(reports, reports->started[rank], origin);
        add_records(reports, reports->names, origin);
    }
    if (last)
        add_records(reports, reports->ended[rank], origin);
    reports->report.records = wire_reader_of(reports->records, arrlenu(reports->records));
    return &reports->report;
}

void reports_free(struct reports *reports)
{
    for (uint32_t rank = 0; reports->started && rank < reports->simulation->ranks; rank++) {
        arrfree(reports->started[rank]);
        arrfree(reports->ended[rank]);
    }
    free(reports->started);
    free(reports->ended);
    arrfree(reports->names);
    arrfree(reports->records);
    wire_batch_free(&reports->report.batch);
}

int64_t reports_calls(const struct wire_batch *batch)
{
    int64_t calls = 0;
    for (size_t i = 0; i < arrlenu(batch->cells); i++)
        calls += wire_in_mpi(batch->cells[i].key.kind) ? batch->cells[i].value[WIRE_COUNT] : 0;
    return calls;
}
