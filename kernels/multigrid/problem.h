/*
 * The equation -div(k grad u) = source on a part of the unit square, with u given on the rest. It
 * is described by functions of the position, which must be the same on all ranks.
 */
#pragma once

#include <stdbool.h>

struct problem {
    int intervals;                      /* along each axis; cells lie at their ends */
    bool (*inside)(double x, double y); /* the edge of the square is always outside */
    double (*source)(double x, double y);
    double (*boundary)(double x, double y);     /* u outside */
    double (*conductivity)(double x, double y); /* k; NULL for 1, which is Poisson's equation */
};

/*
 * A bay with three islands. Its source is manufactured from its `boundary` function, which is
 * therefore the exact solution inside too.
 */
struct problem problem_basin(int intervals);
