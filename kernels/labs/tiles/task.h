#pragma once

#include "course.h"

enum { COUNT = 1 << 23 }; /* elements on each rank: 32 MiB an array */

/* Sets out[i] = (x[i] - y[i])^power on every rank. Only rank 0 is given the power. */
void power_difference(const float *restrict x, const float *restrict y, float *restrict out,
                      int power);
