#include "measure/budget.h"

#include "measure/shared.h"

#include <stdlib.h>

enum { MIB = 1 << 20, DEFAULT_CAP = 16, DEFAULT_TRACE_CAP = 96, LARGEST_CAP = 1 << 16 };

/* The rest of the cap is for totals, and for the sender's copy of what one interval holds. */
#define DETAIL_SHARE(cap) ((cap) / 2)

static size_t allowance = DETAIL_SHARE(DEFAULT_CAP * MIB);
static _Atomic size_t used;

void budget_start(bool trace)
{
    const char *text = getenv("MPITOP_MEMORY");
    long cap = text ? strtol(text, NULL, 10) : 0;
    if (cap < 1 || cap > LARGEST_CAP)
        cap = trace ? DEFAULT_TRACE_CAP : DEFAULT_CAP;
    allowance = DETAIL_SHARE((size_t)cap * MIB);
}

static bool charge(size_t size, enum need need)
{
    if (need == NEED_DETAIL && PEEK(used) + size > allowance)
        return false;
    used += size;
    return true;
}

void *budget_take(size_t size, enum need need)
{
    if (!charge(size, need))
        return NULL;
    void *memory = calloc(1, size);
    if (!memory)
        used -= size;
    return memory;
}

void budget_give(void *memory, size_t size)
{
    if (memory)
        used -= size;
    free(memory);
}

void *budget_grow(void *memory, size_t size, size_t new_size, enum need need)
{
    if (!charge(new_size - size, need))
        return NULL;
    void *grown = realloc(memory, new_size);
    if (!grown)
        used -= new_size - size;
    return grown;
}
