#include "multigrid/halo.h"

#include "mpitop.h"

/* The cells on one side or corner of a subdomain, as the arguments of an MPI call. */
struct border {
    double *start;
    int count;
    MPI_Datatype type;
};

/* With `outside` 0 these are the subdomain's outermost cells, with 1 those of the halo. */
static struct border border_towards(const struct grid *grid, double *field, struct offset side,
                                    int outside)
{
    struct box box = grid->box;
    int x = side.dx > 0 ? box.x1 - 1 : box.x0, y = side.dy > 0 ? box.y1 - 1 : box.y0;
    return (struct border){
        .start = field + grid_index(grid, x + outside * side.dx, y + outside * side.dy),
        .count = side.dx == 0 ? box_width(box) : 1,
        .type = side.dy == 0 ? grid->column : MPI_DOUBLE,
    };
}

void halo_start(struct halo *halo, const struct grid *grid, double *field)
{
    static const struct offset all_sides[] = {{-1, 0},  {1, 0},  {0, -1}, {0, 1},
                                              {-1, -1}, {1, -1}, {-1, 1}, {1, 1}};
    struct offset sides[8];
    int peers[8], count = 0;
    for (int i = 0; i < 8; i++) {
        sides[count] = all_sides[i];
        peers[count] = layout_neighbour(grid->layout, all_sides[i].dx, all_sides[i].dy);
        count += peers[count] >= 0;
    }
    halo->count = 2 * count;
    if (count == 0)
        return;

    /*
     * Receives go first, so that messages land in place. Two ranks have one message each way, and
     * MPI keeps those of successive exchanges in order, so the level will do as the tag.
     */
    mpitop_begin("halo");
    for (int i = 0; i < count; i++) {
        struct border in = border_towards(grid, field, sides[i], 1);
        MPI_Irecv(in.start, in.count, in.type, peers[i], grid->layout.level, grid->comm,
                  &halo->requests[i]);
    }
    for (int i = 0; i < count; i++) {
        struct border out = border_towards(grid, field, sides[i], 0);
        MPI_Isend(out.start, out.count, out.type, peers[i], grid->layout.level, grid->comm,
                  &halo->requests[count + i]);
    }
    mpitop_end("halo");
}

void halo_finish(struct halo *halo)
{
    if (halo->count == 0)
        return;
    /* One by one, rather than MPI_Waitall, so that a profile shows which neighbour was late. */
    mpitop_begin("halo");
    for (int i = 0; i < halo->count; i++)
        MPI_Wait(&halo->requests[i], MPI_STATUS_IGNORE);
    mpitop_end("halo");
}

void halo_exchange(const struct grid *grid, double *field)
{
    struct halo halo;
    halo_start(&halo, grid, field);
    halo_finish(&halo);
}
