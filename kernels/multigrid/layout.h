/*
 * Who holds which cells, on each level. This is arithmetic only: any rank can work out any other's.
 *
 * The ranks form a 2-D grid, and the finest level is cut evenly along both axes. A coarse cell lies
 * on every second fine cell, and belongs to the rank that has that one. Where subdomains would get
 * too small to be worth their messages, neighbouring ones merge, and all ranks of a merged
 * subdomain hold it and do the same work. The coarsest levels are whole on every rank.
 */
#pragma once

#include <stdbool.h>

/* The cells with x0 <= x < x1 and y0 <= y < y1, numbered as in the whole level. */
struct box {
    int x0, x1, y0, y1;
};

static inline int box_width(struct box box)
{
    return box.x1 - box.x0;
}

static inline int box_height(struct box box)
{
    return box.y1 - box.y0;
}

struct axis {
    int ranks; /* along this axis */
    int place; /* of this rank among them */
    int group; /* how many of them in a row hold the same subdomain; divides `ranks` */
};

struct layout {
    int finest; /* cells along each axis on level 0 */
    int level;
    struct axis x, y;
};

/* Level 0, on ranks_x by ranks_y ranks that are numbered row by row. */
struct layout layout_finest(int cells, int ranks_x, int ranks_y, int rank);

struct layout layout_coarser(struct layout fine);

/* Along each axis of the whole level. */
int layout_cells(struct layout layout);

/* This rank's subdomain. */
struct box layout_box(struct layout layout);

/* The cells of the next coarser level that lie on this rank's subdomain. */
struct box layout_coarse_box(struct layout fine);

/* How many ranks hold each subdomain. */
static inline int layout_copies(struct layout layout)
{
    return layout.x.group * layout.y.group;
}

/* The rank to exchange with, for the subdomain dx and dy (each -1, 0 or 1) away; -1 at the edge. */
int layout_neighbour(struct layout layout, int dx, int dy);

/*
 * A number that this rank shares with one holder of each fine subdomain that merges into the same
 * coarse one, and with no other rank.
 */
int layout_merge_key(struct layout fine, struct layout coarse);
