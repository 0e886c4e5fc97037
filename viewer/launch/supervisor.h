/*
 * The parent of a job and of its collector. It does little, so that little can go wrong with it: it
 * passes signals on, waits for the job, and stands in for a collector that has failed. There is one
 * at a time in a process.
 */
#pragma once

#include "launch/collector_link.h"

#include <signal.h>

enum { SUPERVISOR_SIGNALS = 7 };

struct supervisor {
    const struct job_options *options;
    struct job_result *result;
    int owner; /* a socket on which a byte asks to stop the job, or -1 */

    pid_t job, collector; /* 0 once they have ended */
    int channel;          /* to the collector; -1 once that has gone */
    char socket[sizeof((struct wire_contact *)0)->socket];
    char contact[WIRE_CONTACT_TEXT];
    int64_t kill_time; /* of a job that was asked to stop */

    struct output_stream streams[OUTPUT_STREAMS];
    bool spilling;
    int spill;

    struct sigaction old_actions[SUPERVISOR_SIGNALS];
    sigset_t old_mask;
};

/* Starts the collector, then the job. On failure, nothing is left of either. */
bool supervisor_start(struct supervisor *supervisor, const struct job_options *options,
                      struct job_result *result, struct error *error);

/* Returns when the job has ended and its recording is closed. */
void supervisor_wait(struct supervisor *supervisor);
