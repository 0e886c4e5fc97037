#include "multigrid/problem.h"

#include <math.h>
#include <stddef.h>

static const struct disc {
    double x, y, radius;
} land[] = {
    {0.30, 0.35, 0.11},                                         /* the islands */
    {0.68, 0.62, 0.07}, {0.42, 0.76, 0.03}, {1.00, 0.00, 0.35}, /* two headlands */
    {0.00, 1.00, 0.20},
};

static bool basin_inside(double x, double y)
{
    for (size_t i = 0; i < sizeof land / sizeof *land; i++) {
        double dx = x - land[i].x, dy = y - land[i].y;
        if (dx * dx + dy * dy <= land[i].radius * land[i].radius)
            return false;
    }
    return true;
}

static double basin_solution(double x, double y)
{
    return sin(2 * M_PI * x) * cos(3 * M_PI * y);
}

static double basin_source(double x, double y)
{
    return (2 * 2 + 3 * 3) * M_PI * M_PI * basin_solution(x, y);
}

struct problem problem_basin(int intervals)
{
    return (struct problem){intervals, basin_inside, basin_source, basin_solution, NULL};
}
