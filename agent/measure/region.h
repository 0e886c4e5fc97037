/*
 * Marked regions: one tree of names for the process, and each thread's place in it. A thread has a
 * place also before measuring starts, so that a region can enclose MPI_Init.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { REGION_LIMIT = 4096, REGION_NAME_LIMIT = 128 };

struct region {
    uint64_t hash; /* of the name */
    uint32_t parent, depth;
    char name[REGION_NAME_LIMIT];
};

void region_begin(const char *name);

/* Also ends the regions inside it. False if none of that name is open. */
bool region_end(const char *name);

/* The calling thread's innermost region. */
uint32_t region_now(void);

/* A region that a key has named. */
const struct region *region_get(uint32_t id);
