/* The user's jobs and how each stands, for their screen and for `mpitop attach`. */
#pragma once

#include "base/human.h"
#include "launch/registry.h"

#define JOBS_REFRESH (2 * SECOND)

struct job_row {
    const struct registry_entry *entry;
    bool running;
    double started, elapsed;
    char state[24]; /* "running", "ended", "stopped", "exit 3" or "cut short" */
};

struct jobs {
    struct job_row *rows; /* those that run, then the rest; each newest first */
    struct registry_entry *entries;
    int64_t read; /* for the caller: when */
};

struct jobs *jobs_list(void);
void jobs_free(struct jobs *jobs);

/* A calendar time, as in "2027-01-02 09:30". */
struct short_text jobs_date(double nanoseconds);
