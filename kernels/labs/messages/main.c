/* Fills a strip of a grid, and passes its edge to the neighbour. */
#include "task.h"

static double grid[ROWS][COLUMNS];

static double cell(long owner, int row, int column)
{
    return course_value((owner * ROWS + row) * COLUMNS + column);
}

int main(int argc, char **argv)
{
    course_begin(argc, argv);
    while (course_round()) {
        for (int row = 0; row < ROWS; row++)
            for (int column = 1; column < COLUMNS; column++)
                grid[row][column] = cell(rank, row, column);
        pass_column(grid);
    }

    bool right = true;
    for (int row = 0; row < ROWS; row++) {
        right &= grid[row][0] == cell((rank + ranks - 1) % ranks, row, COLUMNS - 1);
        for (int column = 1; column < COLUMNS; column++)
            right &= grid[row][column] == cell(rank, row, column);
    }
    return course_end(right);
}
