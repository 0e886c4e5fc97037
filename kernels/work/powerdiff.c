/* mpitop-work powerdiff: its options, and the loop over iterations. */
#include <inttypes.h>

#include "mpitop.h"
#include "reduce/team.h"
#include "work/arrays.h"
#include "work/command.h"
#include "work/iteration.h"

enum { DEFAULT_COUNT = 1 << 24, MOST_SWEEPS = 1 << 20 };

/* With --seconds, an iteration is made at least this long: slow enough to follow on a screen. */
static const double watchable_seconds = 0.025;

static struct {
    const char *x, *y, *out;
    size_t count, power, tile, threads, iterations;
    int type, schedule, level;
    double imbalance, seconds;
} settings = {.count = COMMAND_UNSET,
              .power = 2,
              .tile = POWERDIFF_DEFAULT_TILE,
              .threads = 1,
              .imbalance = 1};

static const char *const schedule_names[] = {"static", "dynamic", NULL};

static const struct command_option options[] = {
    {"x", "FILE", "read x from a text file of numbers", .path = &settings.x},
    {"y", "FILE", "read y, which repeats if its length divides that of x", .path = &settings.y},
    {"out", "FILE", "write the result, one number to a line", .path = &settings.out},
    {"n", "N", "generate N elements instead (default 16777216)", .count = &settings.count,
     .most = 1e14},
    {"pow", "P", "the power (default 2)", .count = &settings.power, .most = UINT32_MAX},
    {"type", NULL, "the type of the elements (default f16)", .choice = &settings.type,
     .choices = element_names},
    {"tile", "N", "elements in a tile, 64 or more (default 65536)", .count = &settings.tile,
     .least = POWERDIFF_SMALLEST_TILE, .most = 1e14},
    {"threads", "N", "threads on each rank (default 1)", .count = &settings.threads, .least = 1,
     .most = 1024},
    {"schedule", NULL, "how ranks and threads share the tiles (default static)",
     .choice = &settings.schedule, .choices = schedule_names},
    {"level", NULL, "the vector instructions to use (default best)", .choice = &settings.level,
     .choices = level_names},
    {"imbalance", "FACTOR", "give one rank FACTOR times the tiles of each other",
     .real = &settings.imbalance, .least = 1, .most = 1e6},
    {"iterations", "N", "stop after N iterations (default 1)", .count = &settings.iterations,
     .least = 1, .most = 1e14},
    {"seconds", "S", "stop after S seconds, at a pace made for watching", .real = &settings.seconds,
     .least = 0.001, .most = 1e9},
    {0},
};

static bool prepare(struct failure *failure)
{
    if (!settings.x != !settings.y)
        return failure_set(failure, "--x and --y go together");
    if (settings.x && settings.count != COMMAND_UNSET)
        return failure_set(failure, "--n generates the inputs, so it does not go with --x and --y");
    if (settings.imbalance != 1 && settings.schedule == SCHEDULE_DYNAMIC)
        return failure_set(failure,
                           "--imbalance skews fixed shares, and --schedule dynamic has none");
    if (!level_kernels(settings.level))
        return failure_set(failure, "this CPU has no %s; its best level is %s",
                           level_names[settings.level],
                           level_names[level_kernels(LEVEL_BEST)->level]);
    if (settings.count == COMMAND_UNSET)
        settings.count = DEFAULT_COUNT;
    if (!settings.iterations)
        settings.iterations = settings.seconds ? SIZE_MAX : 1;
    return true;
}

struct progress {
    size_t iterations, sweeps;
    double seconds;
};

/* The sweeps of the next iteration, or 0 to stop. Clocks differ, so rank 0's decides for all. */
static int next_sweeps(int sweeps, const struct progress *progress, double latest_seconds)
{
    if (progress->iterations == settings.iterations)
        return 0;
    if (!settings.seconds)
        return sweeps;
    if (progress->seconds >= settings.seconds)
        sweeps = 0;
    else if (latest_seconds < watchable_seconds && sweeps < MOST_SWEEPS)
        sweeps += 1 + sweeps / 4;
    MPI_Bcast(&sweeps, 1, MPI_INT, 0, MPI_COMM_WORLD);
    return sweeps;
}

static struct progress iterate(struct iteration *iteration, size_t total)
{
    struct progress now = {0}, shown = {0};
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (int sweeps = 1; sweeps;) {
        iteration_run(iteration, sweeps);
        double before = now.seconds;
        now = (struct progress){now.iterations + 1, now.sweeps + sweeps, MPI_Wtime() - start};
        if ((long)now.seconds > (long)shown.seconds) {
            double rate =
                (double)(now.sweeps - shown.sweeps) * (double)total / (now.seconds - shown.seconds);
            command_say("%5.0f s  iteration %-6zu l2 norm %.6g  %.2f G elements/s\n", now.seconds,
                        now.iterations, iteration->norms.l2, rate / 1e9);
            shown = now;
        }
        sweeps = next_sweeps(sweeps, &now, now.seconds - before);
    }
    return now;
}

static void print_setup(size_t total)
{
    int ranks = team_size(MPI_COMM_WORLD);
    command_say("(x - y)^%zu of %zu %s elements: ranks %d, threads %zu, %s tiles of %zu, %s\n",
                settings.power, total, element_names[settings.type], ranks, settings.threads,
                schedule_names[settings.schedule], settings.tile,
                level_names[level_kernels(settings.level)->level]);
    if (settings.imbalance != 1 && ranks > 1)
        command_say("rank %d has %g times the share of each other rank\n", arrays_heavy_rank(),
                    settings.imbalance);
}

static bool conclude(const struct iteration *iteration, struct progress progress, size_t total,
                     struct failure *failure)
{
    uint64_t counts[] = {iteration->overflows, iteration->mismatches};
    MPI_Allreduce(MPI_IN_PLACE, counts, 2, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    uint64_t overflows = counts[0], mismatches = counts[1];
    if (mismatches)
        return failure_set(
            failure, "%" PRIu64 " results differ when a neighbouring rank computes them again",
            mismatches);

    command_say("l2 norm %.9g, infinity norm %.9g, overflows %" PRIu64 "\n", iteration->norms.l2,
                iteration->norms.infinity, overflows);
    command_say("iterations %zu in %.3f s, %.2f G elements/s\n", progress.iterations,
                progress.seconds, (double)progress.sweeps * (double)total / progress.seconds / 1e9);
    if (overflows && team_rank(MPI_COMM_WORLD) == 0)
        fprintf(stderr,
                "mpitop-work: %" PRIu64 " of %zu results overflowed %s and became infinite\n",
                overflows, total, element_names[settings.type]);
    return true;
}

static bool compute(struct arrays *arrays, const struct arrays_source *source,
                    struct failure *failure)
{
    bool y_repeats = arrays->y_total < arrays->total;
    struct powerdiff job = {
        .type = settings.type,
        .power = settings.power,
        .x = arrays->x,
        .y = arrays->y,
        .out = arrays->out,
        .count = range_length(arrays->held),
        .y_count = y_repeats ? arrays->y_total : range_length(arrays->held),
        .y_start = y_repeats ? arrays->held.begin : 0,
    };
    struct powerdiff_plan plan = {settings.tile, settings.threads, settings.schedule,
                                  settings.level};
    struct iteration iteration;
    print_setup(arrays->total);
    iteration_start(&iteration, job, plan);
    struct progress progress = iterate(&iteration, arrays->total);
    iteration_finish(&iteration);

    bool ok = conclude(&iteration, progress, arrays->total, failure);
    if (ok && settings.out) {
        mpitop_begin("save");
        ok = arrays_save(arrays, source, iteration.parts, iteration.part_count, failure);
        mpitop_end("save");
    }
    return ok;
}

static bool run(struct failure *failure)
{
    struct arrays_source source = {
        .type = settings.type,
        .x_path = settings.x,
        .y_path = settings.y,
        .out_path = settings.out,
        .count = settings.count,
        .tile = settings.tile,
        .imbalance = settings.imbalance,
        .replicate = settings.schedule == SCHEDULE_DYNAMIC,
    };
    struct arrays arrays;
    mpitop_begin("load");
    bool ok = arrays_load(&arrays, &source, failure);
    mpitop_end("load");
    ok = ok && compute(&arrays, &source, failure);
    arrays_free(&arrays);
    return ok;
}

const struct command command_powerdiff = {
    .name = "powerdiff",
    .summary = "(x - y)^p over ranks, threads and vector lanes",
    .description =
        "Computes out = (x - y)^p, element by element and tile by tile. In each iteration\n"
        "the ranks compute their tiles, check a sample of a neighbour's results (Irecv,\n"
        "Isend, Wait) and take the norms of the whole (Allreduce MAX and SUM).\n",
    .examples = "  mpiexec -n 4 mpitop-work powerdiff --imbalance 2 --seconds 30\n"
                "  mpiexec -n 2 mpitop-work powerdiff --n 1e8 --pow 3 --threads 2\n"
                "  mpitop-work powerdiff --x rgb.txt --y means.txt --type f32 --out out.txt\n",
    .options = options,
    .threads = &settings.threads,
    .prepare = prepare,
    .run = run,
};
