/* Running totals of a list whose items are spread over the ranks. */
#include "task.h"

static double compute(long index)
{
    return course_work(course_value(index), 500000);
}

double item(int i)
{
    mpitop_begin("item");
    double value = compute((long)rank * ITEMS + i);
    mpitop_end("item");
    return value;
}

static bool verify(const double totals[ITEMS])
{
    double items[ITEMS], mine = 0, sum;
    for (int i = 0; i < ITEMS; i++)
        mine += items[i] = compute((long)rank * ITEMS + i);
    MPI_Scan(&mine, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);

    bool right = true;
    for (int i = ITEMS - 1; i >= 0; i--) {
        right &= totals[i] == sum;
        sum -= items[i];
    }
    return right;
}

int main(int argc, char **argv)
{
    double totals[ITEMS] = {0};
    course_begin(argc, argv);
    while (course_round())
        running_totals(totals);
    return course_end(verify(totals));
}
