#include "profile/profile.h"

#include "base/array.h"

#include <string.h>

enum { SPARE_ENTRIES = 24, SPARE_BYTES = 32 << 20 };

static uint8_t *key_of(const struct query *query)
{
    uint8_t *key = NULL;
    char title[SPEC_TITLE_SIZE];
    const int64_t numbers[] = {query->also, query->from, query->to, query->bins, query->sketch};
    wire_put_text(&key, spec_title(&query->spec, title));
    wire_put_bytes(&key, numbers, sizeof numbers);
    for (const struct filter *filter = query->filters;
         filter < query->filters + query->filter_count; filter++)
        wire_put_bytes(&key, (int64_t[]){filter->dimension, filter->low, filter->high},
                       sizeof(int64_t[3]));
    return key;
}

static size_t size_of(const struct table *table)
{
    size_t bytes = table->rows.count * (size_t)table->rows.split.count * sizeof(int64_t);
    for (int statistic = 0; statistic < STATISTICS; statistic++)
        if (table->values[statistic])
            bytes += table->rows.count * table->columns.count * sizeof(double);
    return bytes;
}

static struct cached *find_or_run(struct profile *profile, const struct query *query)
{
    uint8_t *key = key_of(query);
    for (size_t i = 0; i < arrlenu(profile->cache); i++) {
        struct cached *entry = profile->cache[i];
        if (arrlenu(entry->key) == arrlenu(key) && memcmp(entry->key, key, arrlenu(key)) == 0) {
            arrfree(key);
            return entry;
        }
    }
    struct cached *entry = array_zeroed(1, sizeof *entry);
    entry->failed = !query_run(profile->recording, query, &entry->table, &entry->error);
    entry->key = key;
    profile->queries++;
    arrput(profile->cache, entry);
    return entry;
}

struct cached *profile_query(struct profile *profile, struct query query)
{
    struct filter *filters = NULL;
    for (size_t i = 0; i < query.filter_count; i++)
        arrput(filters, query.filters[i]);
    for (int i = 0; i < profile->scope.count; i++)
        filter_add(profile->catalog, profile->scope.filters[i], &filters);
    for (int i = 0; i < profile->subject.count; i++)
        filter_add(profile->catalog, profile->subject.filters[i], &filters);
    query.filters = filters;
    query.filter_count = arrlenu(filters);
    if (query.to == 0) {
        query.from = profile->range.from;
        query.to = profile->range.to;
    }
    struct cached *result = find_or_run(profile, &query);
    arrfree(filters);
    result->used = profile->round;
    if (result->failed)
        profile->failure = result->error;
    return result;
}

const struct wire_batch *profile_moment(struct profile *profile, enum profile_instant instant,
                                        int64_t time)
{
    struct profile_moment *moment = &profile->moments[time == profile->now ? PROFILE_NOW : instant];
    if (!moment->read || moment->time != time)
        recording_moment(profile->recording, time, &moment->batch);
    moment->time = time;
    moment->read = true;
    return &moment->batch;
}

static void keep_first(struct profile *profile, size_t kept)
{
    while (arrlenu(profile->cache) > kept) {
        struct cached *entry = arrpop(profile->cache);
        table_free(&entry->table);
        free(entry->derived);
        arrfree(entry->key);
        free(entry);
    }
}

static int newest_first(const void *left, const void *right)
{
    return COMPARE((*(struct cached *const *)right)->used, (*(struct cached *const *)left)->used);
}

void profile_trim(struct profile *profile)
{
    size_t kept = 0, bytes = 0;
    if (profile->cache)
        qsort(profile->cache, arrlenu(profile->cache), sizeof *profile->cache, newest_first);
    for (; kept < arrlenu(profile->cache); kept++) {
        bytes += size_of(&profile->cache[kept]->table);
        if (profile->cache[kept]->used < profile->round &&
            (kept >= SPARE_ENTRIES || bytes > SPARE_BYTES))
            break;
    }
    keep_first(profile, kept);
    profile->round++;
}

void profile_forget(struct profile *profile)
{
    keep_first(profile, 0);
    arrfree(profile->cache);
    for (int instant = 0; instant < PROFILE_INSTANTS; instant++) {
        wire_batch_free(&profile->moments[instant].batch);
        profile->moments[instant].read = false;
    }
}
