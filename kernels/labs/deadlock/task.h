#pragma once

#include "course.h"

/* The ranks form a ring. Each sends `mine` to the next, and gets `theirs` from the one before. */
void shift(const double *mine, double *theirs, int count);
