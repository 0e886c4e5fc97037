/*
 * Runs a job and records it. The job and the collector are both children of a supervisor, so the
 * job's status and output survive whatever happens to the collector. The supervisor is the caller
 * in job_run(), and a process in a session of its own after job_detach().
 *
 * Both fork: call them while the process has one thread, and before a screen is opened.
 */
#pragma once

#include "base/error.h"
#include "wire/record.h"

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

/* Runs a job to its end, and passes signals on to it. Fails only if it could not be started. */
bool job_run(const struct job_options *options, struct job_result *result, struct error *error);

/* A job that outlives the caller and its terminal. */
struct job;

/* Returns once the job runs and `result->path` can be opened; on failure, sets `result->status`. */
struct job *job_detach(const struct job_options *options, struct job_result *result,
                       struct error *error);

/* Asks the job to end, and kills what is left of it after 5 s. Returns at once. */
void job_stop(struct job *job);

/* The same for any job of the user's on this host, given its recording's path and job record. */
bool job_stop_recorded(const char *path, const struct wire_job *job, struct error *error);

/* Whether the job has ended and its recording is closed. Until then the result has no status. */
bool job_ended(struct job *job, bool wait, struct job_result *result);

/* Frees the handle. A job that still runs goes on, and is still recorded. */
void job_release(struct job *job);
