/* Memory for large arrays. */
#pragma once

#include <stddef.h>

/*
 * Allocates an array that starts on a cache line and, if it is large, lies in huge pages. Returns
 * NULL only for lack of memory, also when `count` is 0. The caller frees it with free().
 */
void *memory_allocate(size_t count, size_t size);

/* Fills `bytes` bytes with copies of a pattern, beginning at the pattern's byte `start`. */
void memory_repeat(void *to, size_t bytes, const void *pattern, size_t period, size_t start);
