#pragma once

#include "course.h"

/*
 * Ranks 0 and 1 call this. It brings rank 0's buffer to rank 1, and returns on rank 0 the seconds
 * that a message of this size takes from the one to the other.
 */
double message_time(char *buffer, int bytes);
