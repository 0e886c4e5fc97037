/*
 * One level of the solver, as one rank holds it: the equation A u = f on a subdomain.
 *
 * A field is an array of doubles over the subdomain and a halo one cell wide. All fields of a grid
 * have the same shape, so one index serves them all. Outside the domain, and beyond its edge, every
 * field is zero, and so the loops over them need no special cases.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "common/failure.h"
#include "multigrid/layout.h"
#include "reduce/norm.h"

/* A is symmetric, so a cell stores half of its links and finds the others at its neighbours. */
enum link { LINK_CENTRE, LINK_EAST, LINK_NORTH, LINK_NORTHEAST, LINK_NORTHWEST, LINKS };

struct offset {
    int dx, dy;
};

extern const struct offset link_offsets[LINKS];

struct grid {
    struct layout layout;
    MPI_Comm comm;
    struct box box;
    ptrdiff_t stride;    /* from one row to the next */
    MPI_Datatype column; /* of the subdomain, in a field */
    size_t unknowns;     /* cells inside the domain, on the whole level */

    double *u, *f;
    double *spare;    /* takes a residual, or the next u */
    double *a[LINKS]; /* the finest level has 5 points, and NULL for the two corner links */
    double *weight;   /* what the smoother multiplies a cell's residual by */
    uint8_t *inside;  /* shaped like a field */
    void *memory;
};

/* Rows start on a cache line: the left halo is the last cell of a line of padding. */
enum { GRID_PADDING = 8 };

static inline ptrdiff_t grid_index(const struct grid *grid, int x, int y)
{
    return (y - grid->box.y0 + 1) * grid->stride + (x - grid->box.x0) + GRID_PADDING;
}

/* Visits the cells of a box row by row. */
/* NOLINTBEGIN(bugprone-macro-parentheses): two arguments are declared */
#define FOR_EACH_CELL(x, y, box)                                                                   \
    for (int y = (box).y0; y < (box).y1; y++)                                                      \
        for (int x = (box).x0; x < (box).x1; x++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The memory that grid_create takes. */
size_t grid_bytes(struct layout layout);

/* Collective. All fields start as zero. */
bool grid_create(struct grid *grid, struct layout layout, MPI_Comm comm, struct failure *failure);

/* Also takes a grid that is all zero. */
void grid_free(struct grid *grid);

/* Sets a field to zero, with its halo. */
void grid_clear(const struct grid *grid, double *field);

/* Collective: over the cells inside the domain, each counted once. */
struct norms grid_norms(const struct grid *grid, const double *field);
