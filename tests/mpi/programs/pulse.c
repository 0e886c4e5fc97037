/*
 * A job that a test can hold for as long as it likes: `pulse [FILE [ENDING]]` reduces every 10 ms
 * until FILE exists, or ten times without one. Each rank then prints a line of JSON with its count
 * and the calendar times around MPI_Init and MPI_Finalize. ENDING is what the last rank does
 * instead: abort, crash or deadlock. With "hoard", all ranks first use up their descriptors.
 */
#include <mpi.h>

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { MOST_ROUNDS = 12000, FEW_DESCRIPTORS = 128 };

static long long calendar(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static int hoard_descriptors(void)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){FEW_DESCRIPTORS, FEW_DESCRIPTORS});
    int count = 0;
    while (open("/dev/null", O_RDONLY) >= 0)
        count++;
    return count;
}

static int pulse(const char *until)
{
    int rounds = 0;
    for (int done = 0; !done && rounds < MOST_ROUNDS; rounds++) {
        int mine = until ? access(until, F_OK) == 0 : rounds == 9;
        usleep(10000);
        MPI_Allreduce(&mine, &done, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    }
    return rounds;
}

static void end_badly(const char *ending, int last)
{
    if (last && strcmp(ending, "abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, 42);
    if (last && strcmp(ending, "crash") == 0) {
        usleep(500000);
        raise(SIGKILL);
    }
    MPI_Recv(NULL, 0, MPI_INT, last ? 0 : 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    const char *until = argc > 1 ? argv[1] : NULL, *ending = argc > 2 ? argv[2] : "";
    int rank, size, hoarded = 0;
    long long before_init = calendar();
    MPI_Init(&argc, &argv);
    long long after_init = calendar();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Barrier(MPI_COMM_WORLD);
    if (strcmp(ending, "hoard") == 0)
        hoarded = hoard_descriptors();

    int rounds = pulse(until);
    if (*ending && !hoarded)
        end_badly(ending, rank == size - 1);
    for (int i = 1; i <= hoarded / 2; i++)
        close(FEW_DESCRIPTORS - i);

    long long before_finalize = calendar();
    MPI_Finalize();
    printf("{\"rank\": %d, \"rounds\": %d, \"hoarded\": %d, \"before_init\": %lld, \"after_init\": "
           "%lld, "
           "\"before_finalize\": %lld, \"after_finalize\": %lld}\n",
           rank, rounds, hoarded, before_init, after_init, before_finalize, calendar());
    return 0;
}
