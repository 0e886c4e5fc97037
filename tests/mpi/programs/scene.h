/* For programs that play several scenes, each in a region of its name, for tests to pick out. */
#pragma once

#include <mpi.h>
#include <mpitop.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* GCC takes MPICH's MPI_STATUSES_IGNORE for an array that is too short. */
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif

#define WORLD MPI_COMM_WORLD
#define SCENE(function)                                                                            \
    {                                                                                              \
#function, function                                                                        \
    }

/* Each scene checks its own results, so a wrapper that changed one ends the job. */
#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition);              \
            _Exit(99);                                                                             \
        }                                                                                          \
    } while (0)

struct scene {
    const char *name;
    void (*play)(void);
};

static int rank, size;

static inline void pause_ms(long milliseconds)
{
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}, NULL);
}

/* Plays the scenes that the arguments name, or all. The list ends with an empty one. */
static inline int play(const struct scene *scenes, int level, int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, level, &provided);
    CHECK(provided >= level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    for (; scenes->name; scenes++) {
        int wanted = argc == 1;
        for (int i = 1; i < argc; i++)
            wanted |= strcmp(argv[i], scenes->name) == 0;
        if (!wanted)
            continue;
        mpitop_begin(scenes->name);
        scenes->play();
        mpitop_end(scenes->name);
        MPI_Barrier(WORLD);
    }
    return MPI_Finalize();
}
