/*
 * The POP efficiencies. With u the time that a rank's main thread spends outside MPI, and T the
 * time from the first return from MPI_Init to the last entry into MPI_Finalize:
 *
 *     load balance = mean(u) / max(u)      communication = max(u) / T      parallel = their product
 *
 * Each function runs one query, a quick one unless a region is asked for.
 */
#pragma once

#include "store/recording.h"

/* Fractions from 0 to 1. NAN is unknown, as before MPI_Init returns. */
struct efficiency {
    double parallel, load_balance, communication;
    double elapsed; /* T, in nanoseconds; for a region, the longest time of any rank in it */
};

/* All zero is the whole run. */
struct efficiency_scope {
    int64_t from, to; /* as in a query */
    uint32_t region;  /* with those inside it; WIRE_NONE for everything */
};

bool efficiency_measure(struct recording *recording, struct efficiency_scope scope,
                        struct efficiency *efficiency, struct error *error);

/* Fills `curve` for `bins` equal bins, which are those of a query over the same range. */
bool efficiency_curve(struct recording *recording, struct efficiency_scope scope, int bins,
                      struct efficiency *curve, struct error *error);

/* Replaces a stb_ds array with the efficiency of every region in a range, indexed by id. */
bool efficiency_by_region(struct recording *recording, int64_t from, int64_t to,
                          struct efficiency **regions, struct error *error);

/* Narrows a range, as in a query, to the time T. It may come out empty. */
void efficiency_narrow(const struct recording *recording, int64_t *from, int64_t *to);

/* From each process's u in a range, in nanoseconds by id. NAN leaves a process out. */
struct efficiency efficiency_of(const struct recording *recording, const double *outside,
                                int64_t from, int64_t to);
