/*
 * Growable arrays and hash maps, from stb_ds. Include this instead of stb_ds.h.
 *
 * stb_ds cannot report a failed allocation, so one handler stands in for all the checks: the
 * viewer's ends the program with a message, the agent's ends the sender thread.
 */
#pragma once

#include <stdlib.h>
#include <sys/param.h> /* MIN and MAX */

/* The handler must not return. */
void array_on_exhaustion(void (*handler)(void));

/* realloc, calloc and strdup that never return NULL. Release with free. */
void *array_resize(void *memory, size_t size) __attribute__((returns_nonnull));
void *array_zeroed(size_t count, size_t size) __attribute__((returns_nonnull, malloc));
char *array_text(const char *text) __attribute__((returns_nonnull, malloc));

#define STBDS_REALLOC(context, memory, size) array_resize(memory, size)
#define STBDS_FREE(context, memory)          free(memory)
#include <stb_ds.h>

/* Empties an array and keeps its memory. */
#define arrclear(array) ((array) ? (void)(stbds_header(array)->length = 0) : (void)0)

#define CLAMP(value, low, high) MAX(low, MIN(value, high))

/* -1, 0 or 1, for qsort. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* The number of elements of a C array. */
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
