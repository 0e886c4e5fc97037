/*
 * The ends of messages seen in one frame: a map from a message to a number.
 *
 * A trace puts millions of entries a second in it, so it is not one of stb_ds's maps. Consecutive
 * messages of a channel lie together in memory, and only a hash of the name is kept.
 */
#pragma once

#include "wire/sample.h"

struct end_name {
    struct wire_envelope envelope;
    uint32_t side; /* the caller's own numbering, below 8 */
};

/* All zero is an empty map. */
struct ends {
    struct end_slot *slots;
    size_t size;
};

/* Empties the map and makes room for `count` entries, which is also the most that may be added. */
void ends_reset(struct ends *ends, size_t count);
void ends_free(struct ends *ends);

/* The value under a name, or NULL. */
const int64_t *ends_find(const struct ends *ends, const struct end_name *name);

/* The value under a name, after adding it as `initial` if it was absent. */
int64_t *ends_add(struct ends *ends, const struct end_name *name, int64_t initial);
