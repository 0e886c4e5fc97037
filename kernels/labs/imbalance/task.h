#pragma once

#include "course.h"

enum { TILES = 256 };

/* The sum of (x - y)^p over one tile. Any rank can compute any tile, but p differs among them. */
double tile_sum(int tile);

/* Gives 0 to the first caller of a round, 1 to the second, and so on. It works within one host. */
int next_ticket(void);

/* Returns the sum of all tiles on every rank. */
double sum_tiles(void);
