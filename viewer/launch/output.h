/*
 * A job's stdout and stderr, when they go into the recording. The collector reads them from pipes.
 * If it cannot write, or is gone, the supervisor reads on and spills them into a file elsewhere: a
 * job must neither block on its output nor lose it.
 */
#pragma once

#include "launch/job_options.h"

#include <stddef.h>

enum { OUTPUT_STREAMS = 2, OUTPUT_PIECE = 1 << 16 };

/* The reading end of one pipe. */
struct output_stream {
    int pipe;       /* -1 if there is none, or after its end */
    size_t matched; /* of the contact, at the end of what was read so far */
};

/*
 * Reads up to OUTPUT_PIECE bytes without blocking, and returns their number. A job that prints its
 * environment prints the secret in `contact`, which is replaced by asterisks.
 */
size_t output_read(struct output_stream *stream, const char *contact, char *bytes);

/* Appends to the spill file. At first `*file` is -1, and one is made apart from the recording. */
void output_spill(int *file, struct job_result *result, const char *bytes, size_t size);
