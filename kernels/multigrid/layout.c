#include "multigrid/layout.h"

#include "common/range.h"

/* Along each axis. A smaller subdomain takes less time to compute than to exchange. */
enum { SMALLEST_SUBDOMAIN = 24 };

/* The first cell of a level at or after a cell of the finest. */
static int coarsen(int cell, int level)
{
    return (cell + (1 << level) - 1) >> level;
}

int layout_cells(struct layout layout)
{
    return coarsen(layout.finest, layout.level);
}

/* Merges by a prime factor at a time, so that all subdomains have the same number of copies. */
static void merge_small(struct axis *axis, int cells)
{
    for (int subdomains;
         (subdomains = axis->ranks / axis->group) > 1 && cells / subdomains < SMALLEST_SUBDOMAIN;) {
        int factor = 2;
        while (subdomains % factor)
            factor++;
        axis->group *= factor;
    }
}

static struct layout merged(struct layout layout)
{
    merge_small(&layout.x, layout_cells(layout));
    merge_small(&layout.y, layout_cells(layout));
    return layout;
}

struct layout layout_finest(int cells, int ranks_x, int ranks_y, int rank)
{
    return merged(
        (struct layout){cells, 0, {ranks_x, rank % ranks_x, 1}, {ranks_y, rank / ranks_x, 1}});
}

struct layout layout_coarser(struct layout fine)
{
    fine.level++;
    return merged(fine);
}

static void held_along(struct layout layout, struct axis axis, int *begin, int *end)
{
    int first = axis.place - axis.place % axis.group, last = first + axis.group - 1;
    *begin = coarsen((int)range_share(layout.finest, axis.ranks, first).begin, layout.level);
    *end = coarsen((int)range_share(layout.finest, axis.ranks, last).end, layout.level);
}

struct box layout_box(struct layout layout)
{
    struct box box;
    held_along(layout, layout.x, &box.x0, &box.x1);
    held_along(layout, layout.y, &box.y0, &box.y1);
    return box;
}

struct box layout_coarse_box(struct layout fine)
{
    fine.level++;
    return layout_box(fine);
}

int layout_neighbour(struct layout layout, int dx, int dy)
{
    int x = layout.x.place + dx * layout.x.group, y = layout.y.place + dy * layout.y.group;
    bool exists = x >= 0 && x < layout.x.ranks && y >= 0 && y < layout.y.ranks;
    return exists ? y * layout.x.ranks + x : -1;
}

/* The first rank of the coarse group that has the same position within its fine group. */
static int merge_leader(struct axis fine, struct axis coarse)
{
    return fine.place - fine.place % coarse.group + fine.place % fine.group;
}

int layout_merge_key(struct layout fine, struct layout coarse)
{
    return merge_leader(fine.y, coarse.y) * fine.x.ranks + merge_leader(fine.x, coarse.x);
}
