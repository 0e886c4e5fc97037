#include "common/range.h"

/*
 * Both shares compute where a part begins, and end it where the next one begins. Computing lengths
 * instead is how remainders get lost.
 */
static size_t even_start(size_t count, size_t workers, size_t worker)
{
    return worker * (count / workers) + size_min(worker, count % workers);
}

struct range range_share(size_t count, int workers, int worker)
{
    return (struct range){even_start(count, workers, worker),
                          even_start(count, workers, worker + 1)};
}

static size_t skewed_start(size_t count, int workers, int worker, int heavy, double factor)
{
    if (worker == workers)
        return count;
    double weight_before = worker > heavy ? worker - 1 + factor : worker;
    return size_min((size_t)((double)count * weight_before / (workers - 1 + factor)), count);
}

struct range range_share_skewed(size_t count, int workers, int worker, int heavy, double factor)
{
    return (struct range){skewed_start(count, workers, worker, heavy, factor),
                          skewed_start(count, workers, worker + 1, heavy, factor)};
}
