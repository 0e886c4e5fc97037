/* The facts of this process. The threads that start and end MPI set them; the sender reads them. */
#pragma once

#include "measure/clock.h"
#include "measure/meter.h"
#include "wire/record.h"

struct process {
    /* Fixed before the sender starts. */
    struct instant start;
    const char *library;
    const char *const *types; /* their names, by id */
    uint32_t type_count;
    int32_t pid, main_tid;
    bool tracing;

    _Atomic int32_t rank, size; /* the launcher's word for them until MPI has started; else -1 */
    _Atomic int32_t code;
    _Atomic uint32_t ending;
    _Atomic int64_t init_return, finalize_entry, end;
};

INTERNAL struct process process;

/* Starts measuring, at the entry into MPI_Init. */
bool process_start(bool trace);

/* Notes that MPI has started. Threads that have appeared since the entry are the library's. */
void process_started(int32_t rank, int32_t size);
bool process_is_library_thread(int32_t tid);

void process_end(enum wire_ending ending, int32_t code);

/* Calls `visit` for each thread of the process. */
void process_list_threads(void (*visit)(int32_t tid, void *context), void *context);

/* For the sender: appends the record of the process if it has changed. */
void process_report(uint8_t **records);

/* Sets those that are of the whole process. */
void process_read_gauges(int64_t gauges[WIRE_GAUGES]);
