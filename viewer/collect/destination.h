/* Where a recording goes. A file that exists is never overwritten. */
#pragma once

#include "launch/job.h"

/*
 * Creates the file, for its owner alone, and returns its descriptor or -1. If the path asked for is
 * taken, `path` is the next free one: run.mpitop, run-2.mpitop, run-3.mpitop. In a folder, or with
 * no path, the name is made from the program's and the time.
 */
int destination_create(const struct job_options *options, char path[JOB_PATH_SIZE], bool *renamed,
                       struct error *error);
