/*
 * Ranges of indices, and how to share them among workers so that each index has exactly one owner,
 * whatever the remainder. A worker may get an empty range.
 */
#pragma once

#include <stddef.h>

/* The indices from `begin` up to, but without, `end`. */
struct range {
    size_t begin, end;
};

static inline size_t size_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t range_length(struct range range)
{
    return range.end - range.begin;
}

/* The number of tiles that cover `count` elements. The last one may be partial. */
static inline size_t range_tile_count(size_t count, size_t tile)
{
    return count / tile + (count % tile != 0);
}

/* The elements in a range of those tiles. */
static inline struct range range_of_tiles(struct range tiles, size_t count, size_t tile)
{
    return (struct range){size_min(tiles.begin * tile, count), size_min(tiles.end * tile, count)};
}

/* One worker's part of `count` items. Parts lie in worker order and differ by one item at most. */
struct range range_share(size_t count, int workers, int worker);

/* The same, but the worker `heavy` gets `factor` times as much as each of the others. */
struct range range_share_skewed(size_t count, int workers, int worker, int heavy, double factor);
