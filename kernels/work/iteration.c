#include "work/iteration.h"

#include <math.h>
#include <string.h>

#include "common/memory.h"
#include "mpitop.h"
#include "reduce/team.h"

enum { BATCHES_PER_RANK = 16, SLICE_PER_THREAD = 1 << 17, SAMPLE_LENGTH = 512, NORM_PIECE = 2048 };

/* The inputs and results of a few elements: x, y and out, one after the other. */
struct sample {
    size_t count;
    double room[3 * SAMPLE_LENGTH];
};

void iteration_start(struct iteration *iteration, struct powerdiff job, struct powerdiff_plan plan)
{
    *iteration = (struct iteration){.job = job, .plan = plan};
    if (plan.schedule == SCHEDULE_DYNAMIC)
        iteration->batches = counter_create(MPI_COMM_WORLD);
}

void iteration_finish(struct iteration *iteration)
{
    if (iteration->plan.schedule == SCHEDULE_DYNAMIC)
        counter_free(&iteration->batches);
}

/* A rank that others' draws wait for works in slices, and serves them in between. */
static void compute_part(struct iteration *iteration, struct range elements)
{
    size_t slice = range_length(elements), tile = iteration->plan.tile;
    if (iteration->batches.must_serve)
        slice = range_tile_count(SLICE_PER_THREAD, tile) * tile * iteration->plan.threads;
    for (size_t at = elements.begin; at < elements.end; at += slice) {
        struct range some = {at, size_min(at + slice, elements.end)};
        struct powerdiff part = powerdiff_part(&iteration->job, some);
        iteration->overflows += powerdiff_run(&part, iteration->plan);
        counter_serve(&iteration->batches);
    }
    iteration->parts[iteration->part_count++] = elements;
}

static void compute_drawn_batches(struct iteration *iteration)
{
    size_t count = iteration->job.count, tile = iteration->plan.tile;
    size_t tiles = range_tile_count(count, tile);
    size_t wanted =
        size_min((size_t)team_size(MPI_COMM_WORLD) * BATCHES_PER_RANK, ITERATION_MOST_BATCHES);
    /* Enough tiles in a batch to keep all threads busy. */
    size_t batches = size_min(wanted, range_tile_count(tiles, iteration->plan.threads));
    for (uint64_t batch; (batch = counter_draw(&iteration->batches)) < batches;)
        compute_part(iteration, range_of_tiles(range_share(tiles, batches, batch), count, tile));
    counter_reset(&iteration->batches);
}

static void sweep(struct iteration *iteration)
{
    iteration->part_count = iteration->overflows = 0;
    if (iteration->plan.schedule == SCHEDULE_DYNAMIC)
        compute_drawn_batches(iteration);
    else
        compute_part(iteration, (struct range){0, iteration->job.count});
}

/* The end of the last part that this rank computed: where a partial tile would be. */
static void take_sample(const struct iteration *iteration, struct sample *sample)
{
    struct range last =
        iteration->part_count ? iteration->parts[iteration->part_count - 1] : (struct range){0};
    sample->count = size_min(range_length(last), SAMPLE_LENGTH);
    if (sample->count == 0)
        return;
    struct powerdiff part =
        powerdiff_part(&iteration->job, (struct range){last.end - sample->count, last.end});
    size_t size = element_size(part.type), bytes = sample->count * size;
    char *room = (char *)sample->room;
    memcpy(room, part.x, bytes);
    memory_repeat(room + bytes, bytes, part.y, part.y_count * size,
                  part.y_start % part.y_count * size);
    memcpy(room + 2 * bytes, part.out, bytes);
}

/* Computes a sample again, with the portable kernels, and counts the results that differ. */
static size_t check_sample(struct sample *sample, enum element_type type, uint32_t power)
{
    size_t count = sample->count, mismatches = 0;
    void *x = sample->room, *y = element_at(type, x, count), *theirs = element_at(type, y, count);
    struct powerdiff again = {type, power, x, y, .out = x, .count = count, .y_count = count};
    powerdiff_run(&again, (struct powerdiff_plan){.level = LEVEL_PORTABLE});
    for (size_t i = 0; i < count; i++) {
        double a = element_get(type, again.out, i), b = element_get(type, theirs, i);
        mismatches += a != b && !(isnan(a) && isnan(b));
    }
    return mismatches;
}

static void exchange_samples(struct iteration *iteration)
{
    int rank = team_rank(MPI_COMM_WORLD), ranks = team_size(MPI_COMM_WORLD);
    struct sample mine, theirs;
    MPI_Request receiving, sending;

    /* The receive is posted first, so that the message can land in place when it arrives. */
    MPI_Irecv(&theirs, sizeof theirs, MPI_BYTE, (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD,
              &receiving);
    take_sample(iteration, &mine);
    size_t bytes =
        offsetof(struct sample, room) + 3 * mine.count * element_size(iteration->job.type);
    MPI_Isend(&mine, bytes, MPI_BYTE, (rank + 1) % ranks, 0, MPI_COMM_WORLD, &sending);

    MPI_Wait(&receiving, MPI_STATUS_IGNORE);
    iteration->mismatches += check_sample(&theirs, iteration->job.type, iteration->job.power);
    MPI_Wait(&sending, MPI_STATUS_IGNORE);
}

/* Norms are taken of doubles: the results are converted in pieces that stay in the L1 cache. */
static void scan_results(const void *data, struct norm_sums *sums)
{
    const struct iteration *iteration = data;
    const struct level_kernels *kernels = level_kernels(iteration->plan.level);
    enum element_type type = iteration->job.type;
    _Alignas(64) double piece[NORM_PIECE];
    for (size_t i = 0; i < iteration->part_count; i++) {
        struct range part = iteration->parts[i];
        for (size_t at = part.begin; at < part.end; at += NORM_PIECE) {
            size_t count = size_min(part.end - at, NORM_PIECE);
            kernels->widen(type, element_at(type, iteration->job.out, at), piece, count);
            norm_add(sums, piece, NULL, count);
        }
    }
}

void iteration_run(struct iteration *iteration, int sweeps)
{
    mpitop_begin("compute");
    for (int i = 0; i < sweeps; i++)
        sweep(iteration);
    mpitop_end("compute");

    mpitop_begin("exchange");
    exchange_samples(iteration);
    mpitop_end("exchange");

    iteration->norms = norm_of(scan_results, iteration, MPI_COMM_WORLD);
}
