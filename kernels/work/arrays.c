#include "work/arrays.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "powerdiff/numbers.h"
#include "reduce/team.h"

/* MPI counts are ints, so longer data goes in pieces. */
enum { LONGEST_MESSAGE = 1 << 30 };

/* The generated inputs are waves with these periods: primes, so that they match no tile. */
enum { X_PERIOD = 4099, Y_PERIOD = 1021 };

static void send_bytes(const void *data, size_t bytes, int to)
{
    for (size_t at = 0; at < bytes; at += LONGEST_MESSAGE)
        MPI_Send((const char *)data + at, size_min(bytes - at, LONGEST_MESSAGE), MPI_BYTE, to, 0,
                 MPI_COMM_WORLD);
}

static void receive_bytes(void *data, size_t bytes, int from)
{
    for (size_t at = 0; at < bytes; at += LONGEST_MESSAGE)
        MPI_Recv((char *)data + at, size_min(bytes - at, LONGEST_MESSAGE), MPI_BYTE, from, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int arrays_heavy_rank(void)
{
    return team_size(MPI_COMM_WORLD) / 2;
}

static struct range x_held_by(const struct arrays *arrays, const struct arrays_source *source,
                              int rank)
{
    if (source->replicate)
        return (struct range){0, arrays->total};
    struct range tiles =
        range_share_skewed(range_tile_count(arrays->total, source->tile), team_size(MPI_COMM_WORLD),
                           rank, arrays_heavy_rank(), source->imbalance);
    return range_of_tiles(tiles, arrays->total, source->tile);
}

static struct range y_held_with(const struct arrays *arrays, struct range x_held)
{
    return arrays->y_total < arrays->total ? (struct range){0, arrays->y_total} : x_held;
}

static bool check_lengths(const struct numbers *x, const struct numbers *y,
                          const struct arrays_source *source, struct failure *failure)
{
    if (y->count == x->count || (y->count > 0 && y->count < x->count && x->count % y->count == 0))
        return true;
    if (x->count == 0 || y->count == 0)
        return failure_set(failure, "%s has no numbers",
                           x->count ? source->y_path : source->x_path);
    return failure_set(
        failure,
        "%s:%zu: y ends after %zu numbers, but x has %zu (%s:%zu); y must be as long as x, or "
        "of a length that divides it",
        source->y_path, y->last_line, y->count, x->count, source->x_path, x->last_line);
}

static bool read_inputs(struct arrays *arrays, const struct arrays_source *source,
                        struct failure *failure)
{
    struct numbers x = {0}, y = {0};
    bool ok = numbers_read(source->x_path, source->type, &x, failure) &&
              numbers_read(source->y_path, source->type, &y, failure) &&
              check_lengths(&x, &y, source, failure);
    *arrays = (struct arrays){.total = x.count, .y_total = y.count, .x = x.values, .y = y.values};
    return ok;
}

/* Rank 0 has all of any array that it reads or writes. Its own part is the start of that. */
static bool allocate(struct arrays *arrays, const struct arrays_source *source,
                     struct failure *failure)
{
    size_t size = element_size(source->type);
    size_t x_count = range_length(arrays->held),
           y_count = range_length(y_held_with(arrays, arrays->held));
    size_t out_count = source->out_path && team_rank(MPI_COMM_WORLD) == 0 ? arrays->total : x_count;
    if (!team_has_memory((double)(x_count + y_count + out_count) * size, MPI_COMM_WORLD, failure))
        return false;
    if (!arrays->x) {
        arrays->x = memory_allocate(x_count, size);
        arrays->y = memory_allocate(y_count, size);
    }
    arrays->out = memory_allocate(out_count, size);
    bool ok = (arrays->x && arrays->y && arrays->out) ||
              failure_set(failure, "there is no memory for arrays of %zu elements", out_count);
    if (!team_agree(ok, MPI_COMM_WORLD, failure))
        return false;
    /* Otherwise the first iteration would pay for the page faults. */
    memset(arrays->out, 0, out_count * size);
    return true;
}

static void scatter(const struct arrays *arrays, const struct arrays_source *source)
{
    enum element_type type = source->type;
    size_t size = element_size(type);
    if (team_rank(MPI_COMM_WORLD) != 0) {
        receive_bytes(arrays->x, range_length(arrays->held) * size, 0);
        receive_bytes(arrays->y, range_length(y_held_with(arrays, arrays->held)) * size, 0);
        return;
    }
    for (int rank = 1; rank < team_size(MPI_COMM_WORLD); rank++) {
        struct range x = x_held_by(arrays, source, rank), y = y_held_with(arrays, x);
        send_bytes(element_at(type, arrays->x, x.begin), range_length(x) * size, rank);
        send_bytes(element_at(type, arrays->y, y.begin), range_length(y) * size, rank);
    }
}

/* Element i is sin(2 pi i / period), whichever rank holds it. */
static void generate(enum element_type type, void *array, struct range held, size_t period)
{
    double wave[X_PERIOD];
    for (size_t i = 0; i < period; i++)
        element_set(type, wave, i, sin(2 * M_PI * (double)i / (double)period));
    size_t size = element_size(type);
    memory_repeat(array, range_length(held) * size, wave, period * size,
                  held.begin % period * size);
}

bool arrays_load(struct arrays *arrays, const struct arrays_source *source, struct failure *failure)
{
    *arrays = (struct arrays){.total = source->count, .y_total = source->count};
    int rank = team_rank(MPI_COMM_WORLD);
    bool ok = rank != 0 || ((!source->x_path || read_inputs(arrays, source, failure)) &&
                            (!source->out_path || numbers_can_write(source->out_path, failure)));
    if (!team_agree(ok, MPI_COMM_WORLD, failure))
        return false;
    uint64_t totals[] = {arrays->total, arrays->y_total};
    MPI_Bcast(totals, 2, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    arrays->total = totals[0];
    arrays->y_total = totals[1];
    arrays->held = x_held_by(arrays, source, rank);
    if (!allocate(arrays, source, failure))
        return false;

    if (source->x_path) {
        scatter(arrays, source);
    } else {
        generate(source->type, arrays->x, arrays->held, X_PERIOD);
        generate(source->type, arrays->y, arrays->held, Y_PERIOD);
    }
    return true;
}

static void send_results(const struct arrays *arrays, enum element_type type,
                         const struct range *parts, size_t part_count)
{
    send_bytes(&part_count, sizeof part_count, 0);
    for (size_t i = 0; i < part_count; i++) {
        struct range place = {arrays->held.begin + parts[i].begin,
                              arrays->held.begin + parts[i].end};
        send_bytes(&place, sizeof place, 0);
        send_bytes(element_at(type, arrays->out, parts[i].begin),
                   range_length(place) * element_size(type), 0);
    }
}

static void receive_results(struct arrays *arrays, enum element_type type, int from)
{
    size_t part_count = 0;
    receive_bytes(&part_count, sizeof part_count, from);
    for (size_t i = 0; i < part_count; i++) {
        struct range place = {0};
        receive_bytes(&place, sizeof place, from);
        receive_bytes(element_at(type, arrays->out, place.begin),
                      range_length(place) * element_size(type), from);
    }
}

bool arrays_save(struct arrays *arrays, const struct arrays_source *source,
                 const struct range *parts, size_t part_count, struct failure *failure)
{
    bool ok = true;
    if (team_rank(MPI_COMM_WORLD) == 0) {
        for (int rank = 1; rank < team_size(MPI_COMM_WORLD); rank++)
            receive_results(arrays, source->type, rank);
        ok = numbers_write(source->out_path, source->type, arrays->out, arrays->total, failure);
    } else {
        send_results(arrays, source->type, parts, part_count);
    }
    return team_agree(ok, MPI_COMM_WORLD, failure);
}

void arrays_free(struct arrays *arrays)
{
    free(arrays->x);
    free(arrays->y);
    free(arrays->out);
}
