/*
 * The arrays of `mpitop-work powerdiff`, spread over the ranks of MPI_COMM_WORLD: where they come
 * from, who holds what, and how the results get back to rank 0. All functions are collective.
 */
#pragma once

#include "common/failure.h"
#include "powerdiff/powerdiff.h"

struct arrays_source {
    enum element_type type;
    const char *x_path, *y_path, *out_path; /* each may be NULL */
    size_t count;                           /* of elements to generate when there are no files */
    size_t tile;
    double imbalance;
    bool replicate; /* every rank holds everything, so that any can compute any tile */
};

struct arrays {
    size_t total;      /* elements on all ranks */
    size_t y_total;    /* fewer where y repeats */
    struct range held; /* by this rank: x[0] and out[0] are the element held.begin */
    void *x, *y, *out; /* all of a y that repeats, else the part held */
};

/* The rank that gets more than its share. */
int arrays_heavy_rank(void);

/* Reads or generates the inputs. The caller calls arrays_free, also after a failure. */
bool arrays_load(struct arrays *arrays, const struct arrays_source *source,
                 struct failure *failure);

/* Writes the results to out_path. Each rank names the parts of `held` that it has computed. */
bool arrays_save(struct arrays *arrays, const struct arrays_source *source,
                 const struct range *parts, size_t part_count, struct failure *failure);

void arrays_free(struct arrays *arrays);
