/*
 * Changes region at uneven times, and writes each name with the time of CLOCK_MONOTONIC to a file:
 * `changes FILE COUNT`. Two names in a row have no letter in common, so a terminal gets each whole.
 */
#include <mpi.h>
#include <mpitop.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    FILE *log = argc == 3 ? fopen(argv[1], "w") : NULL;
    if (!log)
        return 1;
    sleep(1);
    for (int i = 0, count = (int)strtol(argv[2], NULL, 10); i < count; i++) {
        char name[9] = "";
        struct timespec now;
        memset(name, 'A' + i % 26, sizeof name - 1);
        clock_gettime(CLOCK_MONOTONIC, &now);
        mpitop_begin(name);
        fprintf(log, "%s %lld.%09ld\n", name, (long long)now.tv_sec, now.tv_nsec);
        usleep((useconds_t)(300000 + i * 37000 % 100000));
        mpitop_end(name);
    }
    fclose(log);
    return MPI_Finalize();
}
