/*
 * What the detectors of findings share: the totals of a range of time, read once. A detector looks
 * at these first, and runs a query of its own only when it has something to explain.
 */
#pragma once

#include "diagnose/efficiency.h"
#include "diagnose/phrase.h"
#include "query/query.h"

/* Times are nanoseconds. */
struct survey_process {
    double covered, outside; /* of the main thread */
    double waited, guessed, caused;
    double spun;  /* the part of the waiting that lies between polls */
    double calls; /* point-to-point and collective */
};

enum { SURVEY_PARTS = 5 };

struct survey {
    struct recording *recording;
    const struct catalog *catalog;
    int64_t from, to; /* narrowed to the time of the efficiencies, and to before any failure */
    bool at_end;      /* the range reaches the end of the recording */
    struct wire_batch moment;              /* at the end of the range */
    struct wire_batch parts[SURVEY_PARTS]; /* for survey_moment() */
    unsigned parts_read;

    struct survey_process *processes; /* by id */
    struct survey_process total;
    double by_kind[WIRE_KINDS]; /* the main threads' time */
    double ranks;               /* that have time in the range */
    struct efficiency efficiency;

    /* Only if much time is spent in MPI: the statistics by place and awaits. */
    struct table places;

    bool shares_cpus; /* some node has more ranks than cpus; set by find_crowding() */
    struct finding *findings;
    struct error *error;
    bool failed;
};

/* The parts of a row of `places`. */
enum { SURVEY_TYPE, SURVEY_SITE, SURVEY_REGION, SURVEY_AFTER, SURVEY_UNTIL };

/* Reads the totals for `from` and `to`. */
void survey_read(struct survey *survey);
void survey_free(struct survey *survey);

/*
 * Runs a query over the survey's range, with the start and end of MPI where it borders on them. A
 * failure is kept in the survey, and empties the table.
 */
struct table survey_query(struct survey *survey, struct query query);

/* Where each process was after `part` of the range's SURVEY_PARTS equal parts, from 1. */
const struct wire_batch *survey_moment(struct survey *survey, int part);

/* Whether a loss of so many nanoseconds, over all ranks, deserves a finding. */
bool survey_matters(const struct survey *survey, double lost);

/* Of the waiting in the set `awaits`, the share in calls long enough to be more than latency. */
double survey_real_share(const struct survey *survey, unsigned awaits);

struct survey_call {
    double most; /* of the statistic that it was chosen by; 0 if there is no such call */
    double time, count;
    uint32_t site;
    struct phrase name;
    size_t row; /* in `places` */
};

/* The call in `places` with the most of a statistic in the set `awaits`; time less its waiting. */
struct survey_call survey_top(const struct survey *survey, enum statistic statistic,
                              unsigned awaits);

/* The sum of a statistic over all of `places`, in the set `awaits`. */
double survey_total(const struct survey *survey, enum statistic statistic, unsigned awaits);

/* The sum of a row of a table whose columns are `awaits`, over a set of them. */
double survey_sum(const struct table *table, enum statistic statistic, size_t row, unsigned awaits);

/*
 * Adds a finding caused by a stb_ds array of processes, with a loss in nanoseconds or NAN, for the
 * caller to give its texts. The pointer lasts until the next one is added.
 */
struct finding *survey_add(struct survey *survey, enum finding_kind kind, const uint32_t *processes,
                           double lost);

/* The processes whose value, by id, is at least a third of the largest, which comes first. */
uint32_t *survey_leaders(const struct survey *survey, const double *values);

/* The detectors. */
void find_ending(struct survey *survey);
void find_wrong_launcher(struct survey *survey);
void find_missing_ranks(struct survey *survey);
void find_crowding(struct survey *survey);
void find_waiting(struct survey *survey);
void find_small_messages(struct survey *survey);
void find_polling(struct survey *survey);
void find_costly_calls(struct survey *survey); /* after those that may explain the time */
void find_memory_growth(struct survey *survey);
