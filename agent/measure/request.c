#include "measure/request.h"

struct table request_table = {.entry_size = sizeof(struct request), .detail_tiers = 4};

__attribute__((no_sanitize("thread"))) static uint64_t posted(struct slot slot)
{
    return ((const volatile struct request *)slot.entry)->posted;
}

/*
 * When a wait frees a request, MPI may give its handle to another thread before the first has
 * looked it up. The waiter's is the last one posted before it began to wait.
 */
struct slot request_find_among_threads(uint64_t handle, uint64_t since)
{
    struct slot best = {0}, slot;
    uint64_t best_age = UINT64_MAX;
    unsigned position = 0;
    while ((slot = table_find_next(&request_table, handle, &position)).key) {
        uint64_t age = since - posted(slot); /* wraps around for a later one */
        FENCE(memory_order_acquire);
        if (age <= best_age && LOAD(*slot.key) == handle) {
            best = slot;
            best_age = age;
        }
    }
    return best;
}

bool request_read(struct slot slot, struct request *request)
{
    if (!slot.key)
        return false;
    uint64_t handle = LOAD(*slot.key);
    shared_read(request, slot.entry, sizeof *request);
    return handle != TABLE_FREE && handle != TABLE_CLAIMED && LOAD(*slot.key) == handle &&
           posted(slot) == request->posted;
}
