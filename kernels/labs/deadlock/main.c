/* Passes arrays round a ring. They grow from 8 bytes to 2 MiB as the run goes on. */
#include "task.h"

#include <stdio.h>

enum { DOUBLINGS = 18, MOST = 1 << DOUBLINGS };

static double mine[MOST], theirs[MOST];

int main(int argc, char **argv)
{
    course_begin(argc, argv);
    int count = 0;
    while (course_round()) {
        int before = count;
        count = 1 << (int)(DOUBLINGS * course_progress());
        if (rank == 0 && count != before) {
            printf("Shifting %zu bytes\n", count * sizeof(double));
            fflush(stdout);
        }
        for (int i = 0; i < count; i++)
            mine[i] = course_value((long)rank * MOST + i);
        course_work(rank, 500000);
        shift(mine, theirs, count);
    }

    bool right = true;
    long previous = (rank + ranks - 1) % ranks;
    for (int i = 0; i < count; i++)
        right &= theirs[i] == course_value(previous * MOST + i);
    return course_end(right);
}
