/*
 * Turns what the job's threads have counted into samples and records. Only the sender calls these,
 * from one thread at a time. The job's threads never wait for a harvest, and while there is none
 * their counters go on adding up.
 */
#pragma once

#include "wire/batch.h"

/* How often to ask harvest_pressing() while tracing. */
#define HARVEST_TRACE_POLL (4 * MILLISECOND)

/* Sets the time meant to pass between harvests: the longer it is, the fewer spans a sample gets. */
void harvest_pace(int64_t interval);

/*
 * Replaces the contents of `batch` with one sample of process 0, which covers the time since the
 * previous harvest, or since the entry into MPI_Init. Appends the records that are new or changed
 * to the stb_ds array `records`, each before any that refers to it; they include all that the
 * sample refers to. The process record's `step`, `clock_error` and `lost`, and the flag
 * WIRE_SAMPLE_DELAYED, are left to the caller.
 */
void harvest_take(struct wire_batch *batch, uint8_t **records);

/*
 * Whether a trace would lose calls unless harvested before the interval is up. The job's threads
 * make no system call, so they cannot wake the sender: it has to ask. This takes nanoseconds.
 */
bool harvest_pressing(void);
