/*
 * Reads a recording, also while it grows. Opening and seeking read a number of chunks that grows
 * with the logarithm of its length. What is cut off or damaged counts as absent, and is reported by
 * recording_damage(). A recording belongs to one thread.
 */
#pragma once

#include "base/error.h"
#include "store/catalog.h"
#include "store/walk.h"

struct interval {
    int64_t from, to;
};

static inline bool interval_same(struct interval one, struct interval other)
{
    return one.from == other.from && one.to == other.to;
}

struct recording;

struct recording *recording_open(const char *path, struct error *error);
void recording_close(struct recording *recording);

/* Whether a file starts as a recording does. */
bool recording_recognise(const char *path);

/* Takes in what was appended since; true if there was something. One fstat if there was not. */
bool recording_follow(struct recording *recording);

/* Whether a collector is still writing. */
bool recording_live(const struct recording *recording);

const char *recording_path(const struct recording *recording);

/* Valid until the recording is closed; its arrays, until the next recording_follow(). */
const struct catalog *recording_catalog(const struct recording *recording);

/* The end of the last sample; the catalog's origin if there is none. */
int64_t recording_end(const struct recording *recording);

/* A sentence on what was found missing so far, or NULL. */
const char *recording_damage(struct recording *recording);

void recording_walk(struct recording *recording, const struct recording_walk *walk);

/*
 * Makes every walk ask before each chunk, and end early if that is wanted: for work whose result is
 * then dropped. `cancel` is borrowed until NULL takes its place.
 */
void recording_cancel_when(struct recording *recording, const struct recording_cancel *cancel);

/*
 * Replaces the contents of `moment` with where each process last was: its last sample that ends by
 * `time`, with only its states, pending legs and gauges, in the order of process ids.
 */
void recording_moment(struct recording *recording, int64_t time, struct wire_batch *moment);

/* What the job printed, in the pieces in which it arrived. */
struct recording_output {
    int stream; /* 1 or 2 */
    int64_t time;
    const uint8_t *bytes; /* valid until the next call on the recording */
    size_t size;
};

size_t recording_output_count(struct recording *recording);
bool recording_output(struct recording *recording, size_t index, struct recording_output *output);
