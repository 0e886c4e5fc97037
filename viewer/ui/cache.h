/*
 * The tables of recent queries, so that a screen can ask for what it needs on every draw and keys
 * that change no data cost nothing.
 */
#pragma once

#include "query/query.h"

struct cached {
    struct table table;
    void *derived; /* for the one who asked: what it made of the table, in one malloc'ed block */
    bool failed;
    struct error error;

    uint8_t *key;
    size_t bytes;
    uint64_t used; /* in which draw */
};

/* All zero is empty. */
struct cache {
    struct cached **entries;
    uint64_t draws;
    uint64_t queries; /* that were really run */
};

/* Valid until the next cache_trim() or cache_clear(). */
struct cached *cache_query(struct cache *cache, struct recording *recording,
                           const struct query *query);

/* Call between draws. Drops old tables past a budget, but none that the last draw used. */
void cache_trim(struct cache *cache);
void cache_clear(struct cache *cache);
