#include "ui/cache.h"

#include "base/array.h"

#include <string.h>

enum { SPARE_ENTRIES = 24, SPARE_BYTES = 32 << 20 };

static void append(uint8_t **key, int64_t value)
{
    memcpy(arraddnptr(*key, sizeof value), &value, sizeof value);
}

static void append_axis(uint8_t **key, const struct spec_axis *axis)
{
    append(key, axis->count);
    for (int i = 0; i < axis->count; i++)
        append(key, axis->dimensions[i]);
}

static uint8_t *key_of(const struct query *query)
{
    uint8_t *key = NULL;
    const int64_t numbers[] = {query->spec.statistic, query->also,  query->from, query->to,
                               query->bins,           query->sketch};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        append(&key, numbers[i]);
    append_axis(&key, &query->spec.rows);
    append_axis(&key, &query->spec.columns);
    for (size_t i = 0; i < query->filter_count; i++) {
        append(&key, query->filters[i].dimension);
        append(&key, query->filters[i].low);
        append(&key, query->filters[i].high);
    }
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

struct cached *cache_query(struct cache *cache, struct recording *recording,
                           const struct query *query)
{
    uint8_t *key = key_of(query);
    for (size_t i = 0; i < arrlenu(cache->entries); i++) {
        struct cached *entry = cache->entries[i];
        if (arrlenu(entry->key) == arrlenu(key) && memcmp(entry->key, key, arrlenu(key)) == 0) {
            arrfree(key);
            entry->used = cache->draws;
            return entry;
        }
    }
    struct cached *entry = array_zeroed(1, sizeof *entry);
    entry->failed = !query_run(recording, query, &entry->table, &entry->error);
    if (entry->failed)
        entry->table = (struct table){0};
    entry->key = key;
    entry->bytes = size_of(&entry->table);
    entry->used = cache->draws;
    cache->queries++;
    arrput(cache->entries, entry);
    return entry;
}

static void free_entry(struct cached *entry)
{
    table_free(&entry->table);
    free(entry->derived);
    arrfree(entry->key);
    free(entry);
}

static int newest_first(const void *left, const void *right)
{
    const struct cached *const *one = left, *const *other = right;
    return ((*one)->used < (*other)->used) - ((*one)->used > (*other)->used);
}

void cache_trim(struct cache *cache)
{
    size_t kept = 0, bytes = 0;
    if (cache->entries)
        qsort(cache->entries, arrlenu(cache->entries), sizeof *cache->entries, newest_first);
    for (; kept < arrlenu(cache->entries); kept++) {
        bytes += cache->entries[kept]->bytes;
        if (cache->entries[kept]->used < cache->draws &&
            (kept >= SPARE_ENTRIES || bytes > SPARE_BYTES))
            break;
    }
    while (arrlenu(cache->entries) > kept)
        free_entry(arrpop(cache->entries));
    cache->draws++;
}

void cache_clear(struct cache *cache)
{
    for (size_t i = 0; i < arrlenu(cache->entries); i++)
        free_entry(cache->entries[i]);
    arrfree(cache->entries);
}
