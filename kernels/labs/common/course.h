/*
 * What the labs share. A lab's main.c repeats a task for some seconds, on new input each round, and
 * then verifies the last round:
 *
 *     course_begin(argc, argv);
 *     while (course_round())
 *         result = task(course_value(rank));
 *     return course_end(result == expected());
 *
 * The program takes --seconds S or --rounds N.
 */
#pragma once

#include <mpi.h>
#include <stdbool.h>

#include "mpitop.h"

/* GCC takes MPICH's MPI_STATUSES_IGNORE for an array with no room, and warns of correct code. */
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif

/* This process, and the number of processes, in MPI_COMM_WORLD. */
extern int rank, ranks;

/* Starts MPI. */
void course_begin(int argc, char **argv);

/* The positive number after `name` on the command line, or `usual`. */
double course_option(const char *name, double usual);

/* Waits for all ranks and starts another round, in the region "round". False after the last. */
bool course_round(void);

/* How far the run has come: 0 in the first round, 1 in the last, and the same on all ranks. */
double course_progress(void);

/*
 * Input: a whole number below 1024 that changes with each index, round and run. Sums of whole
 * numbers are exact, so the order in which ranks add them does not matter.
 */
double course_value(long index);

/* Stands in for real computing, at about 2 ns a step. Gives a whole number below 1024. */
double course_work(double input, long steps);

/* Prints the time of a round and whether all ranks were right, and ends MPI. Returns the status. */
int course_end(bool right);
