#include "store/chunk.h"

#include "base/array.h"

#include <endian.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>
#include <zstd.h>

/* As in PNG, the first byte is no text and the last notices a conversion of line ends. */
static const char signature[8] = "\x89MPITOP\n";
static const char marker[4] = "\xf7mtc";

enum {
    CHECKSUM_SIZE = 4,
    HEADER_START = sizeof marker + 1, /* the marker and the length of the fields */
    HEADER_MAX = HEADER_START + UINT8_MAX + CHECKSUM_SIZE,
    CACHED_HEADERS = 4093,
    SEARCH_WINDOW = 1 << 16,
    MAX_LEVEL = 48,
    COMPRESSION_LEVEL = 1,
};

void chunk_file_close(struct chunk_file *file)
{
    close(file->descriptor);
    hmfree(file->damaged);
    free(file->headers);
    arrfree(file->stored);
    arrfree(file->unpacked);
    ZSTD_freeCCtx(file->compressor);
    ZSTD_freeDCtx(file->decompressor);
}

void chunk_mark_damaged(struct chunk_file *file, int64_t offset)
{
    hmputs(file->damaged, (struct chunk_damage){offset});
}

/* Seeded with the chunk's offset, so that a chunk inside a job's output is not taken for one. */
static uint32_t checksum(const uint8_t *bytes, size_t size, int64_t offset)
{
    return htole32((uint32_t)XXH3_64bits_withSeed(bytes, size, (uint64_t)offset));
}

static void put_checksum(uint8_t **bytes, size_t from, int64_t offset)
{
    uint32_t sum = checksum(*bytes + from, arrlenu(*bytes) - from, offset);
    wire_put_bytes(bytes, &sum, sizeof sum);
}

/* Whether the `size` bytes are followed by their checksum. */
static bool intact(const uint8_t *bytes, size_t size, int64_t offset)
{
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    return true; /* or no mutation would reach the decoders */
#endif
    uint32_t sum = checksum(bytes, size, offset);
    return memcmp(bytes + size, &sum, sizeof sum) == 0;
}

static size_t pack(void *context, void *to, size_t capacity, const void *from, size_t size)
{
    ZSTD_CCtx *compressor = ((struct chunk_file *)context)->compressor;
    size_t packed =
        compressor ? ZSTD_compressCCtx(compressor, to, capacity, from, size, COMPRESSION_LEVEL) : 0;
    return ZSTD_isError(packed) ? 0 : packed;
}

static size_t unpack(void *context, void *to, size_t capacity, const void *from, size_t size)
{
    ZSTD_DCtx *decompressor = ((struct chunk_file *)context)->decompressor;
    size_t unpacked =
        decompressor ? ZSTD_decompressDCtx(decompressor, to, capacity, from, size) : 0;
    return ZSTD_isError(unpacked) ? 0 : unpacked;
}

void chunk_file_open(struct chunk_file *file, int descriptor, const struct chunk_format *format)
{
    *file = (struct chunk_file){
        .descriptor = descriptor,
        .format = format,
        .headers = array_zeroed(CACHED_HEADERS, sizeof *file->headers),
        .compressor = ZSTD_createCCtx(),
        .decompressor = ZSTD_createDCtx(),
        .packer = {pack, unpack, file},
    };
}

/* Writing */

static bool append(struct chunk_file *file, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written =
            pwrite(file->descriptor, (const char *)bytes + done, size - done, file->size);
        if (written < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(written, 0);
        file->size += MAX(written, 0);
    }
    return true;
}

bool chunk_write_signature(struct chunk_file *file)
{
    uint32_t version = htole32(CHUNK_FORMAT_VERSION);
    return append(file, signature, sizeof signature) && append(file, &version, sizeof version);
}

static void put_link(uint8_t **bytes, const struct chunk *chunk, int64_t link)
{
    wire_put(bytes, link ? (uint64_t)(chunk->offset - link) : 0);
}

/* Writes the header, then the body that is in `stored`. */
static bool write_chunk(struct chunk_file *file, struct chunk *chunk)
{
    uint8_t *header = NULL;
    wire_put_bytes(&header, marker, sizeof marker);
    arrput(header, 0);
    wire_put(&header, chunk->kind);
    wire_put(&header, (uint64_t)chunk->level);
    wire_put(&header, CHUNK_KINDS);
    for (int kind = 0; kind < CHUNK_KINDS; kind++)
        put_link(&header, chunk, chunk->before[kind]);
    put_link(&header, chunk, chunk->last_child);
    wire_put(&header, (uint64_t)chunk->begin);
    wire_put(&header, (uint64_t)(chunk->end - chunk->begin));
    int parts = chunk->kind == CHUNK_SAMPLES ? WIRE_TABLES : 1;
    wire_put(&header, (uint64_t)parts);
    for (int part = 0; part < parts; part++)
        wire_put(&header, chunk->sizes[part]);
    header[sizeof marker] = (uint8_t)(arrlenu(header) - HEADER_START);
    put_checksum(&header, 0, chunk->offset);

    bool written =
        append(file, header, arrlenu(header)) && append(file, file->stored, arrlenu(file->stored));
    arrfree(header);
    return written;
}

static void close_part(struct chunk_file *file, struct chunk *chunk, int part, size_t from)
{
    put_checksum(&file->stored, from, chunk->offset);
    chunk->sizes[part] = (uint32_t)(arrlenu(file->stored) - from);
}

bool chunk_write_tables(struct chunk_file *file, struct chunk *chunk,
                        const struct wire_batch *batch, unsigned tables)
{
    chunk->offset = file->size;
    arrclear(file->stored);
    for (int table = 0; table < WIRE_TABLES; table++) {
        if (tables & WIRE_BIT(table)) {
            size_t from = arrlenu(file->stored);
            wire_table_encode(&file->stored, batch, table, &file->packer);
            close_part(file, chunk, table, from);
        }
    }
    return write_chunk(file, chunk);
}

bool chunk_write_bytes(struct chunk_file *file, struct chunk *chunk, const void *bytes, size_t size)
{
    size_t capacity = ZSTD_compressBound(size);
    arrsetlen(file->stored, capacity);
    size_t packed = size <= CHUNK_MAX_BYTES ? pack(file, file->stored, capacity, bytes, size) : 0;
    if (!packed) {
        errno = ENOMEM;
        return false;
    }
    arrsetlen(file->stored, packed);
    chunk->offset = file->size;
    close_part(file, chunk, 0, 0);
    return write_chunk(file, chunk);
}

/* Reading */

uint32_t chunk_file_version(int descriptor)
{
    struct {
        char signature[sizeof signature];
        uint32_t version;
    } start;
    if (pread(descriptor, &start, sizeof start, 0) != sizeof start ||
        memcmp(start.signature, signature, sizeof signature) != 0)
        return 0;
    return le32toh(start.version);
}

static int64_t get_link(struct wire_reader *fields, const struct chunk *chunk)
{
    int64_t distance = wire_get_up_to(fields, chunk->offset - CHUNK_FIRST_OFFSET);
    return distance ? chunk->offset - distance : 0;
}

/* Links, parts and fields that a later release added are passed over. */
static bool parse_header(struct wire_reader fields, struct chunk *chunk)
{
    uint64_t kind = wire_get(&fields);
    chunk->kind = MIN(kind, CHUNK_KINDS);
    chunk->level = (int)wire_get_up_to(&fields, kind < CHUNK_KINDS ? MAX_LEVEL : INT_MAX);
    for (int64_t i = 0, links = wire_get_up_to(&fields, UINT8_MAX); i < links; i++) {
        int64_t link = get_link(&fields, chunk);
        if (i < CHUNK_KINDS)
            chunk->before[i] = link;
    }
    chunk->last_child = get_link(&fields, chunk);
    chunk->begin = wire_get_up_to(&fields, WIRE_MAX_VALUE);
    chunk->end = chunk->begin + wire_get_up_to(&fields, WIRE_MAX_VALUE - chunk->begin);
    chunk->limit = chunk->body;
    chunk->tables = WIRE_ALL_TABLES;
    for (int64_t part = 0, parts = wire_get_up_to(&fields, UINT8_MAX); part < parts; part++) {
        int64_t size = wire_get_up_to(&fields, INT32_MAX);
        chunk->limit += size;
        if (part < WIRE_TABLES && !(chunk->sizes[part] = (uint32_t)size))
            chunk->tables &= ~WIRE_BIT(part);
    }
    return !fields.failed;
}

/* Fails unless an intact header is at the offset and its chunk is there to the end. */
static bool read_header(struct chunk_file *file, int64_t offset, struct chunk *chunk)
{
    struct chunk *cached = &file->headers[offset % CACHED_HEADERS];
    if (cached->offset == offset) {
        *chunk = *cached;
        return true;
    }
    uint8_t header[HEADER_MAX];
    ssize_t size = pread(file->descriptor, header, sizeof header, offset);
    if (size < HEADER_START || memcmp(header, marker, sizeof marker) != 0)
        return false;
    uint8_t length = header[sizeof marker];
    *chunk =
        (struct chunk){.offset = offset, .body = offset + HEADER_START + length + CHECKSUM_SIZE};
    if (chunk->body > offset + size || !intact(header, HEADER_START + length, offset) ||
        !file->format->parse_header(wire_reader_of(header + HEADER_START, length), chunk) ||
        chunk->limit > file->size)
        return false;
    *cached = *chunk;
    return true;
}

/* Finds the last chunk of one of `kinds` that starts between two offsets, both excluded. */
static bool search_back(struct chunk_file *file, int64_t floor, int64_t ceiling, unsigned kinds,
                        struct chunk *chunk)
{
    uint8_t window[SEARCH_WINDOW + sizeof marker] = {0};
    floor = MAX(floor + 1, CHUNK_FIRST_OFFSET);
    while (ceiling > floor) {
        int64_t start = MAX(floor, ceiling - SEARCH_WINDOW);
        size_t size = (size_t)(ceiling - start);
        if (pread(file->descriptor, window, size + sizeof marker, start) < 0)
            return false;
        for (const uint8_t *at; (at = memrchr(window, marker[0], size));) {
            size = (size_t)(at - window);
            if (memcmp(at, marker, sizeof marker) == 0 &&
                read_header(file, start + (int64_t)size, chunk) && kinds & WIRE_BIT(chunk->kind))
                return true;
        }
        ceiling = start;
    }
    return false;
}

bool chunk_last(struct chunk_file *file, int64_t floor, struct chunk *chunk)
{
    return search_back(file, floor, file->size, ~0U, chunk);
}

bool chunk_follow(struct chunk_file *file, int64_t link, int64_t floor, enum chunk_kind kind,
                  struct chunk *chunk)
{
    if (link <= floor)
        return false;
    if (read_header(file, link, chunk) && chunk->kind == kind)
        return true;
    chunk_mark_damaged(file, link);
    return search_back(file, floor, link, WIRE_BIT(kind), chunk);
}

bool chunk_read_part(struct chunk_file *file, const struct chunk *chunk, int part,
                     struct wire_reader *bytes)
{
    size_t size = chunk->sizes[part];
    if (size <= CHECKSUM_SIZE)
        return false;
    int64_t offset = chunk->body;
    for (int earlier = 0; earlier < part; earlier++)
        offset += chunk->sizes[earlier];
    arrsetlen(file->stored, size);
    *bytes = wire_reader_of(file->stored, size - CHECKSUM_SIZE);
    return pread(file->descriptor, file->stored, size, offset) == (ssize_t)size &&
           intact(file->stored, size - CHECKSUM_SIZE, chunk->offset);
}

static bool read_table(struct chunk_file *file, const struct chunk *chunk, struct wire_batch *batch,
                       enum wire_table table, unsigned columns)
{
    struct wire_reader bytes = wire_reader_of("", 1); /* a table without rows */
    struct wire_stored stored;
    return (!chunk->sizes[table] || chunk_read_part(file, chunk, table, &bytes)) &&
           wire_table_split(&bytes, &stored) &&
           wire_table_decode(&stored, batch, table, columns, &file->packer);
}

static bool holds(const struct chunk *chunk, unsigned tables)
{
    return !(tables & ~chunk->tables);
}

const struct chunk_format chunk_current_format = {parse_header, holds, read_table};

bool chunk_read_tables(struct chunk_file *file, const struct chunk *chunk, struct wire_batch *batch,
                       unsigned tables, unsigned columns)
{
    wire_batch_clear(batch);
    for (int table = 0; table < WIRE_TABLES; table++) {
        if (tables & WIRE_BIT(table) &&
            !file->format->read_table(file, chunk, batch, table, columns)) {
            wire_batch_clear(batch);
            chunk_mark_damaged(file, chunk->offset);
            return false;
        }
    }
    return true;
}

bool chunk_read_bytes(struct chunk_file *file, const struct chunk *chunk, struct wire_reader *bytes)
{
    struct wire_reader packed;
    if (chunk_read_part(file, chunk, 0, &packed)) {
        unsigned long long size = ZSTD_getFrameContentSize(packed.at, wire_left(&packed));
        if (size <= CHUNK_MAX_BYTES) {
            arrsetlen(file->unpacked, size);
            *bytes = wire_reader_of(file->unpacked, size);
            if (unpack(file, file->unpacked, size, packed.at, wire_left(&packed)) == size)
                return true;
        }
    }
    chunk_mark_damaged(file, chunk->offset);
    return false;
}
