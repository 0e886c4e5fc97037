/*
 * Runs a job and records it. The job and the collector are both children of a supervisor, so the
 * job's status and output survive whatever happens to the collector. The supervisor is the caller
 * in job_run(), and a process in a session of its own after job_detach().
 *
 * Both fork: call them while the process has one thread, and before a screen is opened.
 */
#pragma once

#include "launch/job_options.h"
#include "wire/record.h"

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
