/* A problem in independent blocks. --blocks N sets its size. */
#include "task.h"

#include <math.h>

enum { STEPS = 200000 };

double prepare(int block)
{
    mpitop_begin("prepare");
    double input = course_work(course_value(block), STEPS);
    mpitop_end("prepare");
    return input;
}

double solve(double input)
{
    mpitop_begin("solve");
    double result = course_work(input, 2L * STEPS);
    mpitop_end("solve");
    return result;
}

int main(int argc, char **argv)
{
    course_begin(argc, argv);
    int blocks = (int)fmin(course_option("--blocks", 96), MOST_BLOCKS);
    double sum = 0, expected = 0;
    while (course_round())
        sum = solve_all(blocks);

    for (int block = rank; block < blocks; block += ranks)
        expected += course_work(course_work(course_value(block), STEPS), 2L * STEPS);
    MPI_Allreduce(MPI_IN_PLACE, &expected, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return course_end(sum == expected);
}
