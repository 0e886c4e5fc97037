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

enum collector_order_kind {
    COLLECTOR_JOB_STARTED,
    COLLECTOR_JOB_NOT_STARTED, /* remove the recording */
    COLLECTOR_JOB_ENDED,
};

struct collector_order {
    enum collector_order_kind kind;
    int pid, status, signal;
    int stopped; /* an int, so that the packet has no padding */
};
