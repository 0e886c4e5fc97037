#include "common/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "common/range.h"

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

void *memory_allocate(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        return NULL;
    size_t alignment = bytes >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE;
    void *memory;
    if (posix_memalign(&memory, alignment, bytes ? bytes : 1))
        return NULL;
    /* Only advice: where the system has no huge pages, small ones do. */
    if (alignment == HUGE_PAGE)
        madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

void memory_repeat(void *to, size_t bytes, const void *pattern, size_t period, size_t start)
{
    char *target = to;
    size_t head = size_min(period - start, bytes);
    size_t done = size_min(period, bytes);
    memcpy(target, (const char *)pattern + start, head);
    memcpy(target + head, pattern, done - head);
    /* Doubling what is there takes few copies even for a pattern of one element. */
    for (; done < bytes; done *= 2)
        memcpy(target + done, target, size_min(done, bytes - done));
}
