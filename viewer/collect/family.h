/* The processes that descend from this one. A job in a script is many, and all must end with it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* Whether descendants that lose their parent stay in the family. */
void family_adopt(bool adopt);

/* Signals every descendant, but for the branch of `spared`. Returns their number. */
size_t family_signal(int signal, pid_t spared);

/*
 * Keeps a standard descriptor that the user has closed from being reused for one of ours. The job
 * still finds it closed.
 */
void family_reserve_streams(void);

/* For a child: connects the standard descriptors up to `last` to /dev/null. */
void family_detach_streams(int last);
