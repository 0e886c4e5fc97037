/*
 * Appends to a recording, and keeps its summaries and index. What a call has written is in the file
 * when it returns. After a failure, such as a full disk, the file stays readable and every later
 * call fails with the same message.
 */
#pragma once

#include "base/error.h"
#include "store/catalog.h"
#include "wire/batch.h"

struct writer;

/* Takes over a new, empty file that is open for reading and writing, and locks it as live. */
struct writer *writer_open(int file, struct error *error);

/* Adds a record to the catalog; it is written ahead of the next frame, or by writer_flush(). */
bool writer_record(struct writer *writer, const struct wire_record *record);

/* Everything given to writer_record(), derived as of the last frame or flush. */
const struct catalog *writer_catalog(const struct writer *writer);

bool writer_flush(struct writer *writer, struct error *error);

/*
 * Appends a frame: the samples that arrived since the last one. Those of one process come after its
 * record, in time order, and are merged into one. Keep each table of a frame well below
 * WIRE_MAX_ROWS.
 */
bool writer_frame(struct writer *writer, const struct wire_batch *frame, struct error *error);

/* Appends what the job wrote to descriptor 1 or 2. */
bool writer_output(struct writer *writer, int stream, int64_t time, const void *bytes, size_t size,
                   struct error *error);

/*
 * Whether to write a frame at `now`, or to hold it so that more samples merge. Holding keeps a
 * large job near 0.8 GB an hour for each 1,024 processes, and never lasts more than 4 s. Traces are
 * never held.
 */
bool writer_frame_due(const struct writer *writer, int64_t now);

/* The time between samples that suits a job: 100 ms up to 128 processes, at most 800 ms. */
int64_t writer_interval(size_t processes);

/* Marks the job's record closed, finishes the file and frees the writer, also on failure. */
bool writer_close(struct writer *writer, struct error *error);
