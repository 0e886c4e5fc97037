/* Times messages of 1 byte to 4 MiB between two ranks, and fits T = a + b n to the best times. */
#include "task.h"

#include <stdio.h>
#include <string.h>

enum { SIZES = 23, LAST_JUMP = 17 }; /* size k is 2^k bytes */

static char buffer[1 << (SIZES - 1)];
static double best[SIZES];

static bool measure(int size)
{
    int bytes = 1 << size;
    char mark = (char)(1 + (int)course_value(size) % 127);
    memset(buffer, rank == 0 ? mark : 0, bytes);
    double time = message_time(buffer, bytes);
    if (best[size] == 0 || time < best[size])
        best[size] = time;
    return buffer[0] == mark && buffer[bytes - 1] == mark && (rank != 0 || time > 0);
}

/* Least squares of the relative errors, or the largest message alone would decide. */
static void fit(int first, int last)
{
    double w = 0, wn = 0, wt = 0, wnn = 0, wnt = 0;
    for (int size = first; size <= last; size++) {
        double n = 1 << size, t = best[size], weight = 1 / (t * t);
        w += weight;
        wn += weight * n;
        wt += weight * t;
        wnn += weight * n * n;
        wnt += weight * n * t;
    }
    double b = (w * wnt - wn * wt) / (w * wnn - wn * wn), a = (wt - b * wn) / w;
    printf("%d to %d bytes: a = %.3f us, 1/b = %.1f GB/s\n", 1 << first, 1 << last, 1e6 * a,
           1e-9 / b);
}

static void print_results(void)
{
    printf("%10s %10s %8s\n", "bytes", "us", "GB/s");
    for (int size = 0; size < SIZES; size++)
        printf("%10d %10.3f %8.3f\n", 1 << size, 1e6 * best[size], 1e-9 * (1 << size) / best[size]);

    int jump = 2;
    for (int size = jump; size <= LAST_JUMP; size++)
        if (best[size] / best[size - 1] > best[jump] / best[jump - 1])
            jump = size;
    printf("The steepest step is to %d bytes: %.1f times as long.\n", 1 << jump,
           best[jump] / best[jump - 1]);
    fit(0, jump - 1);
    fit(jump, SIZES - 1);
}

int main(int argc, char **argv)
{
    bool right = true;
    course_begin(argc, argv);
    while (course_round())
        for (int size = 0; size < SIZES && rank < 2; size++)
            right &= measure(size);
    if (rank == 0)
        print_results();
    return course_end(right);
}
