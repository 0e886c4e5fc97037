/*
 * The chunks of samples as a forest. Whenever the two newest trees have one level, a summary of the
 * next level joins them, as in counting in binary. From the newest root, links lead to the older
 * roots; from a summary, to its children.
 */
#pragma once

#include "store/catalog.h"
#include "store/chunk.h"
#include "store/walk.h"

struct tree_walk {
    struct chunk_file *file;
    const struct catalog *catalog;
    const struct recording_walk *request;
    struct wire_batch *batch;              /* is read into */
    const struct recording_cancel *cancel; /* or NULL */
};

/* Walks the trees below a level, from the root at `newest` back to `floor`. False if cut short. */
bool tree_walk(const struct tree_walk *walk, int64_t newest, int64_t floor, int parent_level);
