/* The dot products of two vectors that are spread over the ranks, step after step. */
#include "task.h"

enum { STEPS = 20, LENGTH = 64 }; /* steps in a round; elements on a rank */

static struct dots dots_of(int step, long first, long end)
{
    struct dots dots = {0};
    for (long i = first; i < end; i++) {
        double x = course_value(2 * i) + step, y = course_value(2 * i + 1);
        dots.xx += x * x;
        dots.xy += x * y;
        dots.yy += y * y;
    }
    return dots;
}

int main(int argc, char **argv)
{
    struct dots results[STEPS] = {0};
    course_begin(argc, argv);
    while (course_round())
        for (int step = 0; step < STEPS; step++)
            results[step] = add_up(dots_of(step, (long)rank * LENGTH, (rank + 1L) * LENGTH));

    bool right = true;
    for (int step = 0; step < STEPS; step++) {
        struct dots got = results[step], expected = dots_of(step, 0, (long)ranks * LENGTH);
        right &= got.xx == expected.xx && got.xy == expected.xy && got.yy == expected.yy;
    }
    return course_end(right);
}
