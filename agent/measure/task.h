/*
 * For the sender: the process's threads as the kernel sees them, and their ids on the wire. A
 * thread without a meter gets an id once it has done some work, so idle helpers never show. A new
 * thread takes the id of one that has ended.
 */
#pragma once

#include "wire/record.h"

struct task {
    int32_t tid;
    int id; /* or -1 */
    enum wire_role role;
    bool alive, metered;
    uint16_t cpu;
    int64_t gauges[WIRE_GAUGES];
    int64_t unreported; /* cpu time that no sample holds yet */
    char name[16];
    /* What it had when its details were last read, and the hash of its last record. */
    int64_t examined_cpu_time;
    uint64_t examined, reported;
};

/* Reads the kernel's list again. Tasks have no meter until task_of_meter() says so. */
void task_refresh(void);

/* A stb_ds array, which lasts until the next call of another function here. */
struct task *task_list(void);

/* The task's index for a meter's thread, which may have ended. `last` was the meter's, or -1. */
int task_of_meter(int32_t tid, int last, bool has_called);

/* Gives ids to the threads that now deserve one, and appends new and changed records. */
void task_report(uint8_t **records);

/* Whether the job has a live thread that has never called MPI. */
bool task_has_company(void);
