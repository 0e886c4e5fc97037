/*
 * The user's running and recent jobs: one small file each in $XDG_STATE_HOME/mpitop/jobs, so hosts
 * that share a home see each other's. Past REGISTRY_LIMIT, the oldest that have ended are removed.
 */
#pragma once

#include "wire/record.h"

enum { REGISTRY_LIMIT = 200 };

struct registry_entry {
    char *path;          /* of the recording, absolute */
    struct wire_job job; /* as of its start or, with WIRE_JOB_CLOSED in its flags, its end */
    uint8_t *storage;

    bool running;
    double started, elapsed;
    char state[24]; /* "running", "ended", "stopped", "exit 3" or "cut short" */
};

/* A stb_ds array of the jobs that still have recordings: running ones, then newest first. */
struct registry_entry *registry_list(void);
void registry_free(struct registry_entry *entries);

/* Adds a job, or updates it. A home that cannot be written costs only the entry. */
void registry_save(const char *path, const struct wire_job *job);
