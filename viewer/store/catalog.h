/*
 * The records of a run, by id, and what follows from them. A catalog owns its strings. Adding a
 * record may move the arrays, so keep ids, not pointers.
 */
#pragma once

#include "wire/record.h"

enum { CATALOG_MAX_ID = 1 << 20 };

struct catalog_thread {
    struct wire_thread record;
    uint32_t number; /* within the node: the main threads first, in the order of their ranks */
};

struct catalog_process {
    struct wire_process record;
    uint32_t node;
    struct catalog_thread *threads;
};

struct catalog_node {
    const char *host;
    uint32_t *processes; /* by step, then rank */
};

struct catalog_step {
    int32_t size;       /* of its MPI_COMM_WORLD */
    int32_t *processes; /* by rank, `size` of them; -1 for a rank that has not reported */
};

/* All zero is an empty catalog. The arrays are stb_ds's, indexed by id. */
struct catalog {
    struct wire_job job;
    struct catalog_process *processes;
    struct wire_type *types;
    struct wire_site *sites;
    struct wire_region *regions;
    struct wire_comm *comms;
    struct wire_note *notes;

    /* Up to date after catalog_derive(), as are each process's node and each thread's number. */
    struct catalog_node *nodes; /* in the order of their lowest rank */
    struct catalog_step *steps;
    int64_t origin; /* the first entry into MPI_Init, which users see as time 0 */

    struct catalog_string *strings;
    size_t gaps; /* ids that were passed over */
};

/* Copies a record in. Fails on an id or rank that is out of all proportion, or a bad parent. */
bool catalog_add(struct catalog *catalog, const struct wire_record *record);
void catalog_derive(struct catalog *catalog);
void catalog_free(struct catalog *catalog);

/* Appends every record, encoded, to a stb_ds array of bytes. */
void catalog_encode(uint8_t **bytes, const struct catalog *catalog);

/* These never fail: an id with no record gives one with empty strings, and rank -1. */
const struct catalog_process *catalog_process(const struct catalog *catalog, uint32_t id);
const struct catalog_thread *catalog_thread(const struct catalog *catalog, uint32_t process,
                                            uint32_t id);
const struct wire_site *catalog_site(const struct catalog *catalog, uint32_t id);
const struct wire_region *catalog_region(const struct catalog *catalog, uint32_t id);
const struct wire_comm *catalog_comm(const struct catalog *catalog, uint32_t id);
const char *catalog_type_name(const struct catalog *catalog, uint32_t id);

/* The innermost region that both lie in, or are; `b` if `a` is inside that. */
uint32_t catalog_common_region(const struct catalog *catalog, uint32_t a, uint32_t b);

/* For qsort_r() on ids of processes: by step, then rank; those whose rank is unknown come last. */
int catalog_compare_processes(const void *a, const void *b, void *catalog);

/* The process that is `rank` in the world of `process`, or -1. */
int32_t catalog_peer(const struct catalog *catalog, uint32_t process, int32_t rank);

/* The world ranks in a communicator's `members` or `remote`, as a new stb_ds array. */
int32_t *catalog_members(const char *list);

/* The ranks of all steps together, whether or not they reported. */
int64_t catalog_ranks(const struct catalog *catalog);

/* Intervals, over all processes, that got no sample of their own. */
int64_t catalog_lost_samples(const struct catalog *catalog);

/* Whether every rank finalized and the recording was closed. */
bool catalog_complete(const struct catalog *catalog);
