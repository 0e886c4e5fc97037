#include "course.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

int rank, ranks;

static char **arguments;
static uint64_t seed;
static double seconds, most_rounds; /* when to stop */
static double started, elapsed, progress;
static long rounds;

void course_begin(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    seed = (uint64_t)time(NULL);
    MPI_Bcast(&seed, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);

    const char *wanted = getenv("MPITOP_LAB_SECONDS");
    arguments = argv;
    seconds = course_option("--seconds", wanted ? strtod(wanted, NULL) : 5);
    most_rounds = course_option("--rounds", 0);
}

double course_option(const char *name, double usual)
{
    for (char **word = arguments; *word; word++) {
        if (strcmp(*word, name) != 0)
            continue;
        double value = word[1] ? strtod(word[1], NULL) : 0;
        if (value > 0)
            return value;
        fprintf(stderr, "%s takes a positive number\n", name);
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    return usual;
}

bool course_round(void)
{
    if (rounds == 0)
        started = MPI_Wtime();
    else
        mpitop_end("round");

    /* The ranks must agree on which round is the last. */
    double mine = MPI_Wtime() - started;
    MPI_Allreduce(&mine, &elapsed, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (progress == 1)
        return false;
    rounds++;
    progress = most_rounds > 0 ? (double)rounds / most_rounds : elapsed / seconds;
    if (!(progress < 1))
        progress = 1;
    mpitop_begin("round");
    return true;
}

double course_progress(void)
{
    return progress;
}

static uint64_t stir(uint64_t bits)
{
    bits *= UINT64_C(6364136223846793005);
    return bits ^ bits >> 29;
}

double course_value(long index)
{
    uint64_t round = stir(seed + (uint64_t)rounds);
    return (double)(stir(stir(round + (uint64_t)index)) >> 54);
}

double course_work(double input, long steps)
{
    uint64_t bits = (uint64_t)input + 1;
    for (long step = 0; step < steps; step++)
        bits = stir(bits);
    return (double)(bits >> 54);
}

int course_end(bool right)
{
    MPI_Allreduce(MPI_IN_PLACE, &right, 1, MPI_C_BOOL, MPI_LAND, MPI_COMM_WORLD);
    if (rank == 0) {
        printf("%ld rounds on %d ranks, %.3f ms a round.\n", rounds, ranks,
               1e3 * elapsed / (double)rounds);
        puts(right ? "The answer is right." : "The answer is WRONG.");
    }
    MPI_Finalize();
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
