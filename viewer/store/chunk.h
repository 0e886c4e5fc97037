/*
 * The framing of a recording: a signature, then chunks. A chunk's header links back to earlier
 * chunks, and it and each part of its body have a checksum. docs/recording-format.md has the bytes.
 */
#pragma once

#include "wire/codec.h"

/* A chunk of a later release's kind is read as CHUNK_KINDS, and serves only for its links. */
enum chunk_kind { CHUNK_SAMPLES, CHUNK_RECORDS, CHUNK_OUTPUT, CHUNK_KINDS };

/* Offsets are in the file, and 0 is no chunk. */
struct chunk {
    int64_t offset;
    enum chunk_kind kind;

    /*
     * Samples: 0 for a frame; a summary at level n stands for 2^n frames. Records: 1 if they are
     * the whole catalog. Output: the descriptor.
     */
    int level;

    /* The newest earlier chunk of each kind, passing over those that a summary stands for. */
    int64_t before[CHUNK_KINDS];
    int64_t last_child;
    int64_t begin, end;

    /* Samples have a part for each table that they hold, other chunks one. Absent parts are 0. */
    uint32_t sizes[WIRE_TABLES];
    unsigned tables;     /* those, and the tables that its writer did not know, which are empty */
    int64_t body, limit; /* where its parts start and end */
};

struct chunk_file;

/* What differs between versions of the format. */
struct chunk_format {
    bool (*parse_header)(struct wire_reader fields, struct chunk *chunk);
    bool (*holds)(const struct chunk *chunk, unsigned tables);
    bool (*read_table)(struct chunk_file *file, const struct chunk *chunk, struct wire_batch *batch,
                       enum wire_table table, unsigned columns);
};

extern const struct chunk_format chunk_current_format;

/* An open recording, with its buffers. */
struct chunk_file {
    int descriptor;
    const struct chunk_format *format;
    int64_t size; /* how much of it is known to be there */

    /* The chunks that failed a check, as a stb_ds map. */
    struct chunk_damage {
        int64_t key;
    } * damaged;

    struct chunk *headers;
    uint8_t *stored, *unpacked;
    struct ZSTD_CCtx_s *compressor;
    struct ZSTD_DCtx_s *decompressor;
    struct wire_packer packer;
};

enum { CHUNK_FIRST_OFFSET = 12, CHUNK_MAX_BYTES = 1 << 28 };

/* Takes over a descriptor. The struct must not move afterwards. */
void chunk_file_open(struct chunk_file *file, int descriptor, const struct chunk_format *format);
void chunk_file_close(struct chunk_file *file);

/* The format version in a file's signature; 0 if it has none. */
uint32_t chunk_file_version(int descriptor);
/* It rises only with a change that an earlier reader cannot pass over. */
enum { CHUNK_FORMAT_VERSION = 2 };

/* Each of these appends to the file and leaves errno on failure. They complete `chunk`. */
bool chunk_write_signature(struct chunk_file *file);
bool chunk_write_tables(struct chunk_file *file, struct chunk *chunk,
                        const struct wire_batch *batch, unsigned tables);
bool chunk_write_bytes(struct chunk_file *file, struct chunk *chunk, const void *bytes,
                       size_t size);

/* The last chunk that starts after `floor` and is there to its end. */
bool chunk_last(struct chunk_file *file, int64_t floor, struct chunk *chunk);

/*
 * Follows a link to a chunk of a kind, if it leads past `floor`. Where that header is damaged, it
 * finds the nearest intact one before it, from which the chain goes on.
 */
bool chunk_follow(struct chunk_file *file, int64_t link, int64_t floor, enum chunk_kind kind,
                  struct chunk *chunk);

/* Replaces the contents of `batch` with the set `tables`, which has all that they need. */
bool chunk_read_tables(struct chunk_file *file, const struct chunk *chunk, struct wire_batch *batch,
                       unsigned tables, unsigned columns);

/* A part as it is stored, and the only one unpacked. The bytes are valid until the next read. */
bool chunk_read_part(struct chunk_file *file, const struct chunk *chunk, int part,
                     struct wire_reader *bytes);
bool chunk_read_bytes(struct chunk_file *file, const struct chunk *chunk,
                      struct wire_reader *bytes);

void chunk_mark_damaged(struct chunk_file *file, int64_t offset);
