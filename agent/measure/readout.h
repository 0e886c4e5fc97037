/* For the sender: one thread's share of a harvest, converted to cells, spans and a state. */
#pragma once

#include "measure/meter.h"
#include "measure/task.h"
#include "wire/batch.h"

struct readout {
    struct meter *meter;
    struct bank *bank;
    struct activity activity;
    struct task *task;
    uint64_t from, to; /* the ticks that the sample stands for on this thread */
};

/* Adds the thread's rows to the last sample of `batch`, and appends the records that they need. */
void readout_add(const struct readout *readout, struct wire_batch *batch, uint8_t **records);

/* Adds the on-cpu time and the state of a thread that has no meter. */
void readout_add_worker(struct task *task, struct wire_batch *batch);
