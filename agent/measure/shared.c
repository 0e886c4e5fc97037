#include "measure/shared.h"

typedef uint64_t __attribute__((may_alias)) any_word;

__attribute__((no_sanitize("thread"))) void shared_read(void *to, const void *from, size_t size)
{
    const volatile any_word *source = from;
    any_word *target = to;
    for (size_t i = 0; i < size / sizeof *target; i++)
        target[i] = source[i];
    FENCE(memory_order_acquire);
}
