#pragma once

#include "course.h"

enum { MOST_BLOCKS = 65536 };

/* Any rank can prepare any block. Solving a block takes twice as long as preparing it. */
double prepare(int block);
double solve(double input);

/* Returns the sum of solve(prepare(block)) over blocks 0 to `blocks` - 1, on every rank. */
double solve_all(int blocks);
