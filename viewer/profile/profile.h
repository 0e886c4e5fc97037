/*
 * The part of a recording that is looked at: a range of time, a moment and a scope. It keeps the
 * tables of recent queries, so that a screen can ask for what it needs on every draw, and keys that
 * change no data cost nothing.
 */
#pragma once

#include "profile/scope.h"
#include "query/query.h"

struct cached {
    struct table table;
    void *derived; /* for the one who asked: what it made of the table, in one malloc'ed block */
    bool failed;
    struct error error;

    uint8_t *key;
    uint64_t used; /* in which round */
};

/* The moments that are kept: the one shown, and the ends of a range that rates are taken over. */
enum profile_instant { PROFILE_NOW, PROFILE_EARLY, PROFILE_LATE, PROFILE_INSTANTS };

/* Set what is looked at, and leave the rest zero. The recording is borrowed. */
struct profile {
    struct recording *recording;
    const struct catalog *catalog;
    int64_t now;
    struct interval range;
    bool selected;               /* the user chose the range; or else it runs until lately */
    bool growing;                /* the end of the range will move on */
    struct scope scope, subject; /* which nodes, ranks or thread; and which calls */

    struct error failure; /* of the last query that failed, for the caller to clear */
    uint64_t queries;     /* that were really run */
    uint64_t round;
    struct cached **cache;
    struct profile_moment {
        struct wire_batch batch;
        int64_t time;
        bool read;
    } moments[PROFILE_INSTANTS];
};

/* Runs a query within the scope and, unless it has a range of its own, over the profile's. */
struct cached *profile_query(struct profile *profile, struct query query);

/* Valid until another time is asked for as that instant. */
const struct wire_batch *profile_moment(struct profile *profile, enum profile_instant instant,
                                        int64_t time);

static inline const struct wire_batch *profile_now(struct profile *profile)
{
    return profile_moment(profile, PROFILE_NOW, profile->now);
}

/* Ends a round, as of one draw. Drops old tables past a budget, but none that the round used. */
void profile_trim(struct profile *profile);

/* Frees all that was made from the recording. */
void profile_forget(struct profile *profile);
