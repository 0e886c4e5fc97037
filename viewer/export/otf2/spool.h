/*
 * Many streams of bytes in one nameless file, with a few kilobytes of each in memory. It turns
 * events that come by time into events that go by thread.
 */
#pragma once

#include "base/error.h"
#include "wire/bytes.h"

struct spool {
    int file;
    int64_t size;
    int failure; /* the errno of the first */
};

/* All zero is empty. Append to `tail`, and call spool_settle() between records. */
struct spool_stream {
    uint8_t *tail;
    struct spool_piece {
        int64_t offset, size;
    } * pieces;
};

bool spool_open(struct spool *spool, const char *folder, struct error *error);
void spool_close(struct spool *spool);

void spool_settle(struct spool *spool, struct spool_stream *stream);

/* Hands over the stream in pieces of whole records, until `take` returns false, and frees it. */
bool spool_drain(struct spool *spool, struct spool_stream *stream,
                 bool (*take)(void *context, struct wire_reader piece), void *context);
void spool_discard(struct spool_stream *stream);
