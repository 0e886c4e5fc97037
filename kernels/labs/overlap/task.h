#pragma once

#include "course.h"

/* A rank's strip has rows 1 to ROWS. Rows 0 and ROWS + 1, the halo, copy its neighbours' edges. */
enum { ROWS = 1024, WIDTH = 512 };
typedef double strip[ROWS + 2][WIDTH];

/* Between these two the halo is being filled: do not read it, and do not write to `u`. */
void halo_start(strip u);
void halo_finish(void);

/* Computes rows `first` to `last` of `next`, each from its row of `u` and the two beside that. */
void smooth(strip u, strip next, int first, int last);

/* One sweep of the smoother: fills the halo of `u`, and computes all rows of `next`. */
void sweep(strip u, strip next);
