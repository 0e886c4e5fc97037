/*
 * The sender thread: harvests a sample each interval and delivers it to the collector. It is named
 * "mpitop" (ZeroMQ's two are "ZMQbg/..."), takes no signals, and has a descriptor table of its own,
 * so a descriptor opened on it means nothing on the job's threads, and the reverse.
 */
#pragma once

#include <stdbool.h>

/* Whether the environment names a collector. */
bool stream_wanted(void);

/* Whether that collector asks for a span for every call. */
bool stream_traced(void);

/* Starts the thread, once, and returns at once. A forked child has no sender. */
void stream_start(void);

/*
 * Takes a last sample and waits until the collector has it, but less than 2 s. Any thread may call
 * it, also more than once, without stream_start(), or in a forked child.
 */
void stream_stop(void);
