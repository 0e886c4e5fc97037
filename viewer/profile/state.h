/* What a thread is doing, as screens and reports tell it apart, and totals by that. */
#pragma once

#include "query/table.h"

#include <math.h>

/* In the order in which charts stack them, from the bottom. */
enum state {
    STATE_WAIT, /* for another rank, in a call of any kind */
    STATE_P2P,
    STATE_COLLECTIVE,
    STATE_IO,
    STATE_OTHER,
    STATE_COMPUTE, /* outside MPI */
    STATE_IDLE,    /* off its cpu, or not there */
    STATES
};

enum state state_of(enum wire_kind kind);

/* Adds time of some kind, of which `wait` was waiting. */
void state_add(double times[STATES], enum wire_kind kind, double time, double wait);

double state_total(const double times[STATES]);

/* The part of the time that was in MPI, or waiting between polls; NAN if there was none. */
double state_mpi_share(const double times[STATES]);

struct totals {
    double times[STATES];
    double time, in_mpi;
    double calls, entries; /* into MPI, and into regions */
    double wait, guessed, caused;
    double spun; /* the part of the wait, and of its guess, that lies between polls */
    double sent, received;
};

/* What a query must fill, besides the time, for all of the totals but `caused`. */
enum {
    TOTALS_STATISTICS = WIRE_BIT(STATISTIC_COUNT) | WIRE_BIT(STATISTIC_SENT) |
                        WIRE_BIT(STATISTIC_RECEIVED) | WIRE_BIT(STATISTIC_WAIT) |
                        WIRE_BIT(STATISTIC_GUESSED)
};

/* Adds a row of a table. The kind is the last dimension of the rows, or else of the columns. */
void totals_add_row(struct totals *totals, const struct table *table, size_t row);
void totals_add(struct totals *sum, const struct totals *more);
