#pragma once

#include "course.h"

enum { ITEMS = 32 }; /* on each rank */

/* Computes one of this rank's items, which takes a while. */
double item(int i);

/* Sets totals[i] to the sum of all items of the lower ranks, and of this rank's items 0 to i. */
void running_totals(double totals[ITEMS]);
