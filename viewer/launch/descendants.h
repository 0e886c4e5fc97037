/* The processes that descend from this one. A job in a script is many, and all must end with it. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

/* Like fork(), and gives parent and child each its end of a socket for packets; -1 on failure. */
pid_t descendants_fork(int *link);

/* Signals every descendant, but for the branch of `spared`. Returns their number. */
size_t descendants_signal(int signal, pid_t spared);

/*
 * Keeps a standard descriptor that the user has closed from being reused for one of ours. The job
 * still finds it closed.
 */
void streams_reserve(void);

/* For a child: connects the standard descriptors up to `last` to /dev/null. */
void streams_detach(int last);
