#include "wire/column.h"

#include "base/array.h"

#include <string.h>

enum {
    MAX_PLANES = 8,
    TILE = 256,         /* rows that get all their columns at a time, in the first-level cache */
    WORTH_PACKING = 64, /* bytes; zstd's own header outweighs what it saves on fewer */
};

/* Runs `action` with the C type of a column's member, so that each loop is compiled for it. */
#define WITH_TYPE(column, action)                                                                  \
    do {                                                                                           \
        if ((column)->width == 1) {                                                                \
            action(uint8_t);                                                                       \
        } else if ((column)->width == 2) {                                                         \
            action(uint16_t);                                                                      \
        } else if ((column)->width == 8) {                                                         \
            action(int64_t);                                                                       \
        } else if ((column)->low < 0) {                                                            \
            action(int32_t);                                                                       \
        } else {                                                                                   \
            action(uint32_t);                                                                      \
        }                                                                                          \
    } while (0)

/* What the next row's value is measured from. */
static inline uint64_t next_base(enum wire_coding coding, uint64_t base, uint64_t value,
                                 const char *member)
{
    if (coding == WIRE_GAP)
        return value + ((const uint64_t *)(const void *)member)[1];
    return coding == WIRE_DELTA ? value : base;
}

/* Turns the member of each row into its number. Returns the bits that are set in any. */
static uint64_t gather(uint64_t *restrict numbers, const struct wire_column *column,
                       struct wire_rows rows)
{
    const char *member = (const char *)rows.first + column->offset;
    const enum wire_coding coding = column->coding;
    const int64_t low = column->low, high = column->high;
    uint64_t base = (uint64_t)column->empty, bits = 0;
#define GATHER(type)                                                                               \
    for (size_t i = 0; i < rows.count; i++, member += rows.size) {                                 \
        int64_t value = *(const type *)(const void *)member;                                       \
        value = value < low ? low : value > high ? high : value;                                   \
        uint64_t step = (uint64_t)value - base;                                                    \
        bits |= numbers[i] = coding == WIRE_PLAIN ? step : wire_fold((int64_t)step);               \
        base = next_base(coding, base, (uint64_t)value, member);                                   \
    }
    WITH_TYPE(column, GATHER);
    return bits;
}

/* The size tells the form: one byte for all rows, a byte for each, or anything between, packed. */
static void put_plane(uint8_t **bytes, uint8_t *plane, size_t count,
                      const struct wire_packer *packer)
{
    size_t size = count;
    if (memcmp(plane, plane + 1, count - 1) == 0) {
        size = 1;
    } else if (packer && count >= WORTH_PACKING) {
        size_t packed = packer->pack(packer->context, plane + count, count, plane, count);
        if (packed > 1 && packed < count - count / 16) {
            plane += count;
            size = packed;
        }
    }
    wire_put(bytes, size);
    wire_put_bytes(bytes, plane, size);
}

void wire_column_encode(uint8_t **bytes, const struct wire_column *column, struct wire_rows rows,
                        const struct wire_packer *packer)
{
    /* The numbers, one plane, and that plane packed. */
    uint64_t *numbers = array_resize(NULL, rows.count * (sizeof *numbers + 2));
    uint8_t *restrict plane = (uint8_t *)(numbers + rows.count);
    uint64_t bits = gather(numbers, column, rows);
    int planes = bits ? MAX_PLANES - __builtin_clzll(bits) / 8 : 0;
    for (int shift = 0; shift < 8 * planes; shift += 8) {
        for (size_t i = 0; i < rows.count; i++)
            plane[i] = (uint8_t)(numbers[i] >> shift);
        put_plane(bytes, plane, rows.count, packer);
    }
    free(numbers);
}

struct planes {
    int count;
    const uint8_t *bytes[MAX_PLANES]; /* NULL where the plane is part of `shared` */
    uint32_t sizes[MAX_PLANES];
    uint64_t shared; /* the bytes that all rows have */
    uint64_t base;   /* for the next tile */
};

/* Adds to `packed` the number of planes that must be unpacked. */
static bool find_planes(struct wire_reader reader, struct planes *planes, size_t rows,
                        size_t *packed)
{
    for (int plane = 0; wire_left(&reader); planes->count = ++plane) {
        struct wire_reader stored = wire_get_bytes(&reader, wire_get(&reader));
        size_t size = wire_left(&stored);
        if (size == 0 || size > rows || plane == MAX_PLANES)
            return false;
        planes->shared |= size == 1 ? (uint64_t)*stored.at << 8 * plane : 0;
        planes->bytes[plane] = size == 1 ? NULL : stored.at;
        planes->sizes[plane] = (uint32_t)size;
        *packed += size > 1 && size < rows;
    }
    return true;
}

static bool unpack_planes(struct planes *planes, size_t rows, uint8_t **room,
                          const struct wire_packer *packer)
{
    for (int plane = 0; plane < planes->count; plane++) {
        if (!planes->bytes[plane] || planes->sizes[plane] == rows)
            continue;
        if (!packer || packer->unpack(packer->context, *room, rows, planes->bytes[plane],
                                      planes->sizes[plane]) != rows)
            return false;
        planes->bytes[plane] = *room;
        *room += rows;
    }
    return true;
}

/* Sets the numbers in one pass over up to two planes, which is all that most columns have. */
static void join_planes(uint64_t *restrict numbers, const struct planes *planes, size_t first,
                        size_t count)
{
    static const uint8_t zeros[TILE];
    const uint8_t *restrict low = planes->bytes[0] ? planes->bytes[0] + first : zeros;
    const uint8_t *restrict high = planes->bytes[1] ? planes->bytes[1] + first : zeros;
    const uint64_t shared = planes->shared;
    for (size_t i = 0; i < count; i++)
        numbers[i] = shared | (uint16_t)(low[i] | high[i] << 8);
    for (int plane = 2; plane < planes->count; plane++) {
        const uint8_t *restrict bytes = planes->bytes[plane];
        for (size_t i = 0; bytes && i < count; i++)
            numbers[i] |= (uint64_t)bytes[first + i] << 8 * plane;
    }
}

/* The inverse of gather(), compiled for each coding. `carried` takes the base to the next tile. */
static inline __attribute__((always_inline)) bool
scatter_as(enum wire_coding coding, const uint64_t *restrict numbers,
           const struct wire_column *column, struct wire_rows rows, uint64_t *carried)
{
    char *member = (char *)rows.first + column->offset;
    const uint64_t low = (uint64_t)column->low, range = (uint64_t)column->high - low;
    uint64_t base = *carried;
#define SCATTER(type)                                                                              \
    _Pragma("GCC unroll 4") for (size_t i = 0; i < rows.count; i++, member += rows.size)           \
    {                                                                                              \
        uint64_t step = coding == WIRE_PLAIN ? numbers[i] : (uint64_t)wire_unfold(numbers[i]);     \
        if (base + step - low > range)                                                             \
            return false;                                                                          \
        *(type *)(void *)member = (type)(base + step);                                             \
        base = next_base(coding, base, base + step, member);                                       \
    }
    WITH_TYPE(column, SCATTER);
    *carried = base;
    return true;
}

static bool scatter(const uint64_t *restrict numbers, const struct wire_column *column,
                    struct wire_rows rows, uint64_t *carried)
{
    if (column->coding == WIRE_PLAIN)
        return scatter_as(WIRE_PLAIN, numbers, column, rows, carried);
    if (column->coding == WIRE_DELTA)
        return scatter_as(WIRE_DELTA, numbers, column, rows, carried);
    return scatter_as(WIRE_GAP, numbers, column, rows, carried);
}

bool wire_columns_decode(const struct wire_source *sources, size_t count, struct wire_rows rows,
                         const struct wire_packer *packer)
{
    struct planes planes[WIRE_MAX_COLUMNS];
    size_t packed = 0;
    bool valid = true;
    for (size_t i = 0; valid && i < count; i++) {
        planes[i] = (struct planes){.base = (uint64_t)sources[i].column->empty};
        valid = find_planes(*sources[i].bytes, &planes[i], rows.count, &packed);
    }
    uint8_t *unpacked = valid && packed ? array_resize(NULL, packed * rows.count) : NULL;
    uint8_t *room = unpacked;
    for (size_t i = 0; valid && packed && i < count; i++)
        valid = unpack_planes(&planes[i], rows.count, &room, packer);

    uint64_t numbers[TILE];
    for (size_t first = 0; valid && first < rows.count; first += TILE) {
        struct wire_rows tile = {wire_row(rows, first), MIN(rows.count - first, TILE), rows.size};
        for (size_t i = 0; valid && i < count; i++) {
            join_planes(numbers, &planes[i], first, tile.count);
            valid = scatter(numbers, sources[i].column, tile, &planes[i].base);
        }
    }
    free(unpacked);
    return valid;
}
