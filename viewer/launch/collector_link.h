/*
 * What a job's supervisor and its collector say to each other, in packets over a socket. The
 * collector's first is a greeting, and the rest are news.
 */
#pragma once

#include "launch/output.h"
#include "wire/message.h"

#include <signal.h>

struct collector_greeting {
    bool ready;
    struct error error; /* if not */
    char path[JOB_PATH_SIZE];
    bool renamed;
    struct wire_contact contact;
};

/* Asks a collector to have its job stopped. No scheduler sends this one. */
#define COLLECTOR_STOP_SIGNAL SIGRTMIN

/*
 * Either such a request, or word that writing has failed for good. The packet ends with any output
 * that was read and not written.
 */
struct collector_news {
    bool stop;
    struct error trouble;
    char output[OUTPUT_PIECE];
};

/*
 * The first order has the job's pid, or 0 if it could not be started: the recording is then
 * removed. The second says how the job ended.
 */
struct collector_order {
    int pid, status, signal;
    int stopped; /* an int, so that the packet has no padding */
};
