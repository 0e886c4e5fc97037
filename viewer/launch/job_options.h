/* What is asked of a job, and what came of it. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum job_output {
    JOB_OUTPUT_KEPT,      /* the job writes to the caller's stdout and stderr */
    JOB_OUTPUT_RECORDED,  /* into the recording; its stdin is kept unless that is a terminal */
    JOB_OUTPUT_DISCARDED, /* and it reads nothing */
};

/* Called in the supervisor. Any of the functions may be NULL. */
struct job_observer {
    /* The recording can be opened. `taken` is the path that was asked for, if it was in use. */
    void (*started)(void *context, const char *path, const char *taken);

    /* Four times a second while the job runs. Returns false to end the job. */
    bool (*tick)(void *context);
    void *context;
};

struct job_options;
struct output_stream;

/* Runs in a child that has just been forked, and returns the status to exit with. */
typedef int job_collector(const struct job_options *options, int supervisor,
                          const struct output_stream *streams);

/* All zero, but for the first three, gives the defaults. */
struct job_options {
    char *const *argv;     /* ends with NULL */
    const char *libraries; /* the folder lib/mpitop of this installation */
    job_collector *collector;
    const char *path; /* of the recording; NULL names it after the program */
    enum job_output output;
    bool trace;
    bool local;                     /* open no TCP port */
    const char *interface;          /* names or addresses to listen on, separated by commas */
    uint16_t first_port, last_port; /* to choose from; 0 for any */
    struct job_observer observer;
};

enum { JOB_PATH_SIZE = 4096 };

struct job_result {
    int status;   /* the job's, or 128 + signal; 127, 126 or 1 if it could not be started */
    bool stopped; /* by job_stop() or the observer */
    char path[JOB_PATH_SIZE];  /* of the recording */
    char spill[JOB_PATH_SIZE]; /* a file with output that the recording could not take, or empty */
    struct error trouble;      /* what went wrong with recording, or empty */
};
