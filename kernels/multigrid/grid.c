#include "multigrid/grid.h"

#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "common/range.h"
#include "reduce/team.h"

const struct offset link_offsets[] = {{0, 0}, {1, 0}, {0, 1}, {1, 1}, {-1, 1}};

enum { PLAIN_FIELDS = 4 /* u, f, spare and weight */, PAGE_CELLS = 512, STAGGER_CELLS = 56 };

static int stored_links(struct layout layout)
{
    return layout.level == 0 ? LINK_NORTHEAST : LINKS;
}

/* The right halo of a row lies in the padding of the next. */
static size_t row_cells(struct box box)
{
    return range_tile_count(box_width(box) + 2, GRID_PADDING) * GRID_PADDING;
}

static size_t field_cells(struct box box)
{
    return (box_height(box) + 2) * row_cells(box) + GRID_PADDING;
}

/* Fields start at different places in a page, or one index would map them all to one cache set. */
static size_t field_spacing(struct box box)
{
    return range_tile_count(field_cells(box), PAGE_CELLS) * PAGE_CELLS + STAGGER_CELLS;
}

size_t grid_bytes(struct layout layout)
{
    return field_spacing(layout_box(layout)) *
           ((PLAIN_FIELDS + stored_links(layout)) * sizeof(double) + 1);
}

bool grid_create(struct grid *grid, struct layout layout, MPI_Comm comm, struct failure *failure)
{
    struct box box = layout_box(layout);
    double *next = memory_allocate(grid_bytes(layout), 1);
    bool ok = next || failure_set(failure, "there is no memory for a subdomain of %d by %d cells",
                                  box_width(box), box_height(box));
    if (!team_agree(ok, comm, failure)) {
        free(next);
        return false;
    }
    memset(next, 0, grid_bytes(layout));
    *grid = (struct grid){layout, comm, box, (ptrdiff_t)row_cells(box), .memory = next};

    double **plain[PLAIN_FIELDS] = {&grid->u, &grid->f, &grid->spare, &grid->weight};
    for (int i = 0; i < PLAIN_FIELDS; i++, next += field_spacing(box))
        *plain[i] = next;
    for (int link = 0; link < stored_links(layout); link++, next += field_spacing(box))
        grid->a[link] = next;
    grid->inside = (uint8_t *)next;

    MPI_Type_vector(box_height(box), 1, (int)grid->stride, MPI_DOUBLE, &grid->column);
    MPI_Type_commit(&grid->column);
    return true;
}

void grid_free(struct grid *grid)
{
    if (grid->memory)
        MPI_Type_free(&grid->column);
    free(grid->memory);
    *grid = (struct grid){0};
}

void grid_clear(const struct grid *grid, double *field)
{
    memset(field, 0, field_cells(grid->box) * sizeof *field);
}

struct norms grid_norms(const struct grid *grid, const double *field)
{
    ptrdiff_t first = grid_index(grid, grid->box.x0, grid->box.y0);
    struct norm_block block = {
        .values = field + first,
        .mask = grid->inside + first,
        .columns = box_width(grid->box),
        .rows = box_height(grid->box),
        .stride = grid->stride,
        .copies = layout_copies(grid->layout),
    };
    return norm_of_block(&block, grid->comm);
}
