#include "multigrid/transfer.h"

#include <stdlib.h>

#include "common/compiler.h"
#include "mpitop.h"
#include "multigrid/halo.h"
#include "reduce/team.h"

bool transfer_create(struct transfer *transfer, struct grid *fine, struct grid *coarse,
                     struct failure *failure)
{
    int count = layout_copies(coarse->layout) / layout_copies(fine->layout);
    *transfer = (struct transfer){fine, coarse, count, .merging = MPI_COMM_NULL};
    if (count == 1)
        return true;

    MPI_Comm_split(fine->comm, layout_merge_key(fine->layout, coarse->layout), 0,
                   &transfer->merging);
    transfer->pieces = calloc(count, sizeof *transfer->pieces);
    transfer->counts = calloc(count, sizeof *transfer->counts);
    transfer->starts = calloc(count, sizeof *transfer->starts);
    transfer->packed =
        calloc((size_t)box_width(coarse->box) * box_height(coarse->box), sizeof(double));
    bool ok = (transfer->pieces && transfer->counts && transfer->starts && transfer->packed) ||
              failure_set(failure, "there is no memory to merge %d subdomains", count);
    if (!team_agree(ok, fine->comm, failure))
        return false;

    struct box mine = layout_coarse_box(fine->layout);
    MPI_Allgather(&mine, sizeof mine, MPI_BYTE, transfer->pieces, sizeof mine, MPI_BYTE,
                  transfer->merging);
    for (int i = 0, start = 0; i < count; start += transfer->counts[i++]) {
        transfer->starts[i] = start;
        transfer->counts[i] = box_width(transfer->pieces[i]) * box_height(transfer->pieces[i]);
    }
    return true;
}

void transfer_free(struct transfer *transfer)
{
    if (transfer->piece_count > 1)
        MPI_Comm_free(&transfer->merging);
    free(transfer->pieces);
    free(transfer->counts);
    free(transfer->starts);
    free(transfer->packed);
    *transfer = (struct transfer){0};
}

static void gather_pieces(const struct transfer *transfer)
{
    const struct grid *coarse = transfer->coarse;
    int mine = team_rank(transfer->merging);
    mpitop_begin("gather");
    double *packed = transfer->packed + transfer->starts[mine];
    FOR_EACH_CELL (x, y, transfer->pieces[mine])
        *packed++ = coarse->f[grid_index(coarse, x, y)];

    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, transfer->packed, transfer->counts,
                   transfer->starts, MPI_DOUBLE, transfer->merging);

    packed = transfer->packed;
    for (int i = 0; i < transfer->piece_count; i++)
        FOR_EACH_CELL (x, y, transfer->pieces[i])
            coarse->f[grid_index(coarse, x, y)] = *packed++;
    mpitop_end("gather");
}

static inline double one_two_one(const double *middle)
{
    return middle[-1] + 2 * middle[0] + middle[1];
}

FOR_EACH_VECTOR_WIDTH
static void restrict_row(double *restrict to, const uint8_t *inside, const double *from,
                         ptrdiff_t up, ptrdiff_t count)
{
    for (ptrdiff_t i = 0; i < count; i++) {
        const double *centre = from + 2 * i;
        to[i] = inside[i] *
                (one_two_one(centre - up) + 2 * one_two_one(centre) + one_two_one(centre + up)) /
                16;
    }
}

void transfer_restrict(const struct transfer *transfer)
{
    const struct grid *fine = transfer->fine, *coarse = transfer->coarse;
    halo_exchange(fine, fine->spare);
    struct box piece = layout_coarse_box(fine->layout);
    for (int y = piece.y0; y < piece.y1; y++) {
        ptrdiff_t to = grid_index(coarse, piece.x0, y),
                  from = grid_index(fine, 2 * piece.x0, 2 * y);
        restrict_row(coarse->f + to, coarse->inside + to, fine->spare + from, fine->stride,
                     box_width(piece));
    }
    if (transfer->piece_count > 1)
        gather_pieces(transfer);
}

/*
 * A fine row lies between two coarse ones, or on one, which is then both `below` and `above`. Its
 * cells come in pairs: one on a coarse column, and one between that and the next.
 */
FOR_EACH_VECTOR_WIDTH
static void prolong_row(double *restrict to, const uint8_t *restrict inside, const double *below,
                        const double *above, ptrdiff_t pairs)
{
    for (ptrdiff_t i = 0; i < pairs; i++) {
        double left = below[i] + above[i], right = below[i + 1] + above[i + 1];
        to[2 * i] += inside[2 * i] * left / 2;
        to[2 * i + 1] += inside[2 * i + 1] * (left + right) / 4;
    }
}

/* A merged subdomain is whole on each of its ranks, so the way back needs no scatter. */
void transfer_prolong(const struct transfer *transfer)
{
    const struct grid *fine = transfer->fine, *coarse = transfer->coarse;
    struct box box = fine->box;
    halo_exchange(coarse, coarse->u);
    /* Whole pairs may reach a cell into the halo, which the next exchange overwrites. */
    int first = box.x0 / 2, pairs = (box.x1 + 1) / 2 - first;
    for (int y = box.y0; y < box.y1; y++) {
        ptrdiff_t to = grid_index(fine, 2 * first, y);
        const double *below = coarse->u + grid_index(coarse, first, y / 2);
        const double *above = coarse->u + grid_index(coarse, first, (y + 1) / 2);
        prolong_row(fine->u + to, fine->inside + to, below, above, pairs);
    }
}
