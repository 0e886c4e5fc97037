/* What the commands that run a job share: their options, and what they print around the job. */
#pragma once

#include "cli/command.h"
#include "launch/job.h"

/* Options with the libraries and the collector of this installation. */
struct job_options launch_defaults(void);

/* All zero gives the defaults. Set `job.argv`; those above and `job.observer` are set here. */
struct launch {
    struct job_options job;
    bool abort_on_deadlock;
    bool quiet; /* print no diagnosis and no summary; trouble is still said */
};

enum {
    LAUNCH_TRACE = COMMAND_LONG_ONLY + 64,
    LAUNCH_ON_DEADLOCK,
    LAUNCH_LOCAL,
    LAUNCH_INTERFACE,
    LAUNCH_PORTS,
};

/* Rows for a command's table of options. */
/* clang-format off */
#define LAUNCH_RECORDING_OPTIONS \
    {"output", 'o', "FILE", "record to FILE, or to the next free name if it exists"}, \
    {"trace", LAUNCH_TRACE, NULL, "record every call, not only totals and the longest"}
#define LAUNCH_OPTIONS \
    LAUNCH_RECORDING_OPTIONS, \
    {"on-deadlock", LAUNCH_ON_DEADLOCK, "ACTION", "report (the default), or abort the job"}, \
    LAUNCH_NETWORK_OPTIONS
#define LAUNCH_NETWORK_OPTIONS \
    {"local", LAUNCH_LOCAL, NULL, "watch only this host's ranks, and open no TCP port"}, \
    {"interface", LAUNCH_INTERFACE, "NAMES", "listen only on these interfaces or addresses"}, \
    {"ports", LAUNCH_PORTS, "FIRST-LAST", "listen on a TCP port of this range"}
/* clang-format on */

/* Takes the option that command_option() just returned, if it is one of those. Exits on misuse. */
bool launch_option(int key, struct launch *launch);

/*
 * Runs and records a job, says its deadlocks and stalls as they happen, and ends with a summary,
 * all on stderr. Returns false, after saying why, if there is no recording: the job could not be
 * started, or no rank reported. Either way `result->status` is the status to exit with.
 */
bool launch_run(const struct launch *launch, struct job_result *result);

/*
 * Starts a job for a screen, with its output in the recording at `result->path`. Returns NULL after
 * saying why. Use job_ended() and job_stop() on it, and launch_leave() once the screen is closed.
 */
struct job *launch_detach(const struct launch *launch, struct job_result *result);

/*
 * Prints all that the job has printed, then the summary, or how to attach if it still runs. Waits
 * for a job that was asked to stop, and releases it. Returns its status, or 0 if it still runs.
 */
int launch_leave(const struct launch *launch, struct job *job);
