#pragma once

#include "course.h"

enum { ROWS = 2048, COLUMNS = 16 };

/*
 * The ranks hold strips of a grid side by side, and the last is next to the first. Copies this
 * rank's last column into the first column of the next rank, and changes nothing else.
 */
void pass_column(double grid[ROWS][COLUMNS]);
