/* Adds up the samples of each process. Frames and summaries are both made this way. */
#pragma once

#include "wire/batch.h"

/*
 * Replaces the contents of `merged` with one sample for each process of `batch`, in the order of
 * their ids. Each table is merged as its layout says.
 */
void merge_samples(struct wire_batch *merged, const struct wire_batch *batch);
