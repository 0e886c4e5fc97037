/* Adds up the samples of each process. Frames and summaries are both made this way. */
#pragma once

#include "wire/sample.h"

/*
 * Replaces the contents of `merged` with one sample for each process of `batch`, in the order of
 * their ids. It has the states of the last sample, and briefs for its cells unless it had briefs.
 */
void merge_samples(struct wire_batch *merged, const struct wire_batch *batch);
