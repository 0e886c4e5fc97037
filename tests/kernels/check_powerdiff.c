/*
 * Compares every level that this CPU has with a reference that shares no code with the kernels.
 * Usage: check_powerdiff STRIDE CHECK..., where a STRIDE above 1 thins out the cases.
 */
/* links: powerdiff */
#include <float.h>
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#include "check.h"
#include "common/memory.h"
#include "powerdiff/powerdiff.h"

enum { MOST_WORKERS = 17, LONGEST = 2200, VALUES = 1 << 16 };

static size_t stride;
static enum level levels[LEVELS];
static size_t level_count;

static const struct format {
    int bits, precision, top_exponent;
} formats[] = {{16, 11, 15}, {16, 8, 127}, {32, 24, 127}, {64, 53, 1023}};

/* Straight from the definition in IEEE 754. */
static long double decode(enum element_type type, const void *array, size_t index)
{
    struct format format = formats[type];
    uint64_t bits = 0, one = UINT64_C(1) << (format.precision - 1);
    memcpy(&bits, (const char *)array + index * format.bits / 8, format.bits / 8);
    int exponent = (int)(bits / one % (2 * format.top_exponent + 2)) - format.top_exponent;
    long double value = bits % one ? NAN : INFINITY;
    if (exponent == -format.top_exponent)
        value = ldexpl(bits % one, exponent + 2 - format.precision);
    else if (exponent <= format.top_exponent)
        value = ldexpl(one + bits % one, exponent + 1 - format.precision);
    return bits >> (format.bits - 1) ? -value : value;
}

/* Whether `got` is within some units in the last place. Infinity is the step after the largest. */
static bool is_close(enum element_type type, long double got, long double exact, double ulps)
{
    struct format format = formats[type];
    if (isnan(exact) || isnan(got))
        return isnan(exact) && isnan(got);
    if (!signbit(exact) != !signbit(got))
        return false;
    long double beyond = ldexpl(1, format.top_exponent + 1);
    got = fminl(fabsl(got), beyond);
    exact = fminl(fabsl(exact), beyond);
    int exponent = ilogbl(fmaxl(exact, ldexpl(1, 1 - format.top_exponent)));
    if (exponent > format.top_exponent)
        exponent = format.top_exponent;
    return fabsl(got - exact) <= ulps * ldexpl(1, exponent + 1 - format.precision);
}

static uint16_t encoded(enum element_type type, double value)
{
    uint16_t half;
    element_set(type, &half, 0, value);
    return half;
}

/* Every half value, and the three cases of rounding between it and the next. */
static void check_conversions(void)
{
    for (enum element_type type = ELEMENT_F16; type <= ELEMENT_BF16; type++) {
        for (size_t bits = 0; bits <= UINT16_MAX; bits += stride) {
            uint16_t pair[] = {bits, bits + 1};
            double value = (double)decode(type, pair, 0), next = (double)decode(type, pair, 1);
            CHECK(is_close(type, element_get(type, pair, 0), value, 0), "%zx", bits);
            CHECK(isnan(value) || encoded(type, value) == bits, "%zx", bits);
            if (!isfinite(value))
                continue;
            if (isinf(next))
                next = copysign(ldexp(1, formats[type].top_exponent + 1), next);
            double tie = (value + next) / 2;
            CHECK(encoded(type, nextafter(tie, value)) == pair[0], "%zx", bits);
            CHECK(encoded(type, nextafter(tie, next)) == pair[1], "%zx", bits);
            CHECK(encoded(type, tie) == pair[bits % 2], "%zx", bits);
        }
    }
}

/* Arbitrary bits, special and ordinary values, and differences so near 1 that any power fits. */
static void fill_pair(enum element_type type, uint32_t power, void *x, void *y, size_t i)
{
    static const double specials[] = {0,        -0.0,    1,        -1,       INFINITY, -INFINITY,
                                      NAN,      65504,   -16,      0x1p-24,  0x1p-133, 0x1.fep127,
                                      -0x1p119, DBL_MAX, -DBL_MAX, 0x1p-1074};
    uint64_t bits[] = {check_random(), check_random()};
    double a = 6 * check_uniform() - 3, b = 6 * check_uniform() - 3;
    if (i % 4 == 0) {
        memcpy(element_at(type, x, i), &bits[0], element_size(type));
        memcpy(element_at(type, y, i), &bits[1], element_size(type));
        return;
    }
    if (i % 16 == 1) {
        a = specials[bits[0] % LENGTH(specials)];
        b = specials[bits[1] % LENGTH(specials)];
    } else if (i % 4 == 2) {
        a = copysign(1, a);
        b *= 6 / (power + 1.0);
    }
    element_set(type, x, i, a);
    element_set(type, y, i, b);
}

static void check_power(enum element_type type, uint32_t power)
{
    static double x[VALUES], y[VALUES], first[VALUES], out[VALUES];
    size_t count = VALUES / 2 / stride + 3, overflows = 0;
    for (size_t i = 0; i < count; i++)
        fill_pair(type, power, x, y, i);
    struct powerdiff job = {type, power, x, y, first, count, .y_count = count};
    powerdiff_run(&job, (struct powerdiff_plan){0});

    double ulps = power <= 1 ? 0.501 : element_size(type) == 2 ? 1 : 2.0 * power;
    for (size_t i = 0; i < count; i++) {
        long double a = decode(type, x, i), b = decode(type, y, i), got = decode(type, first, i);
        CHECK(is_close(type, got, powl(a - b, power), ulps), "%s: (%La - %La)^%u gave %La",
              element_names[type], a, b, power, got);
        /* A difference that a float holds exactly shows the rounding alone, with its ties. */
        if (power == 1 && element_size(type) == 2 && (float)(a - b) == a - b)
            CHECK(((uint16_t *)first)[i] == encoded(type, (double)(a - b)), "%La", a - b);
        overflows += isfinite(a) && isfinite(b) && isinf(got);
    }

    for (size_t level = 0; level < level_count; level++) {
        /* In place, since overflows must then be counted before the inputs are gone. */
        job.x = job.out = memcpy(out, x, count * element_size(type));
        size_t counted = powerdiff_run(&job, (struct powerdiff_plan){.level = levels[level]});
        const char *name = level_names[levels[level]];
        CHECK(counted == overflows, "%s, %s, power %u: %zu, not %zu", name, element_names[type],
              power, counted, overflows);
        for (size_t i = 0; i < count; i++)
            CHECK(
                !memcmp(element_at(type, out, i), element_at(type, first, i), element_size(type)) ||
                    (isnan(decode(type, out, i)) && isnan(decode(type, first, i))),
                "%s, %s, power %u, element %zu", name, element_names[type], power, i);
    }
}

static void check_values(void)
{
    static const uint32_t powers[] = {0,  1,   2,    3,    4,    5,      6,        7,         8,
                                      13, 100, 1023, 1024, 1025, 100001, 1U << 31, UINT32_MAX};
    for (enum element_type type = 0; type < ELEMENT_TYPES; type++)
        for (size_t i = 0; i < LENGTH(powers); i++)
            check_power(type, powers[i]);
}

static void check_widening(void)
{
    static double from[LONGEST], to[LONGEST];
    for (enum element_type type = 0; type < ELEMENT_TYPES; type++) {
        for (size_t level = 0; level < level_count; level++) {
            for (size_t i = 0; i < LONGEST; i++)
                fill_pair(type, 1, from, to, i);
            level_kernels(levels[level])->widen(type, element_at(type, from, 1), to, LONGEST - 1);
            for (size_t i = 1; i < LONGEST; i++)
                CHECK(is_close(type, to[i - 1], decode(type, from, i), 0), "%s, %s, element %zu",
                      level_names[levels[level]], element_names[type], i);
        }
    }
}

/* Small integers, whose differences and cubes are exact in every type. */
static int small_x(size_t i)
{
    return (int)((i * i + i / 7) % 5) + 1;
}

static int small_y(size_t i)
{
    return (int)((i + i / 11) % 7);
}

/* Arrays of one type at every alignment, with a margin that must stay as it is. */
struct arena {
    enum element_type type;
    uint32_t power;
    size_t y_period;
    double x[LONGEST], y[LONGEST], expected[LONGEST];
};

enum { MARGIN = 128, UNTOUCHED = 0x5a };

static void arena_fill(struct arena *arena, enum element_type type, uint32_t power, size_t y_period)
{
    *arena = (struct arena){.type = type, .power = power, .y_period = y_period};
    for (size_t i = 0; i < LONGEST; i++) {
        element_set(type, arena->x, i, small_x(i));
        element_set(type, arena->y, i, small_y(i));
        element_set(type, arena->expected, i, pow(small_x(i) - small_y(i % y_period), power));
    }
}

static void *placed(void *room, size_t room_bytes, enum element_type type, const void *from,
                    size_t count)
{
    memset(room, UNTOUCHED, room_bytes);
    return memcpy(element_at(type, (char *)room + MARGIN, check_random() % 16), from,
                  count * element_size(type));
}

/* Computes `count` elements as `ranks` ranks would, one after the other. */
static void check_shared(const struct arena *arena, size_t count, int ranks,
                         struct powerdiff_plan plan)
{
    static double rooms[3][LONGEST + MARGIN];
    enum element_type type = arena->type;
    size_t y_count = size_min(arena->y_period, count), bytes = count * element_size(type);
    void *x = placed(rooms[0], bytes + 4 * MARGIN, type, arena->x, count);
    void *y = placed(rooms[1], bytes + 4 * MARGIN, type, arena->y, y_count);
    char *targets[] = {placed(rooms[2], bytes + 4 * MARGIN, type, arena->x, 0), x, y};
    char *out = targets[check_random() % (y_count == count ? 3 : 2)];
    struct powerdiff job = {type, arena->power, x, y, out, count, .y_count = y_count};

    size_t tiles = range_tile_count(count, plan.tile);
    double factor = check_random() % 2 ? 1 + 3 * check_uniform() : 0;
    for (int rank = 0; rank < ranks; rank++) {
        struct range share = factor ? range_share_skewed(tiles, ranks, rank, ranks / 2, factor)
                                    : range_share(tiles, ranks, rank);
        struct powerdiff part = powerdiff_part(&job, range_of_tiles(share, count, plan.tile));
        CHECK(powerdiff_run(&part, plan) == 0, "an overflow in %zu small numbers", count);
    }
    bool right = memcmp(out, arena->expected, bytes) == 0;
    for (int i = 0; i < MARGIN; i++)
        right = right && out[-1 - i] == UNTOUCHED && out[bytes + i] == UNTOUCHED;
    CHECK(right, "%zu %s, power %u, y of %zu, tile %zu, %d ranks, %d threads, %s", count,
          element_names[type], arena->power, y_count, plan.tile, ranks, plan.threads,
          level_names[plan.level]);
}

static struct powerdiff_plan random_plan(int threads)
{
    size_t tile = POWERDIFF_SMALLEST_TILE + (check_random() % 2 ? check_random() % 200 : 0);
    return (struct powerdiff_plan){tile, threads, check_random() % 2,
                                   levels[check_random() % level_count]};
}

/* Every length against every count of workers. The other choices are drawn by chance. */
static void check_lengths(bool with_threads)
{
    static struct arena arenas[ELEMENT_TYPES * 4];
    for (size_t i = 0; i < LENGTH(arenas); i++)
        arena_fill(&arenas[i], i % ELEMENT_TYPES, i / ELEMENT_TYPES, LONGEST);
    for (int workers = 1; workers <= MOST_WORKERS; workers++)
        for (size_t count = workers % stride; count <= LONGEST; count += stride)
            check_shared(&arenas[check_random() % LENGTH(arenas)], count,
                         with_threads ? 1 : workers, random_plan(with_threads ? workers : 1));
}

static void check_ranks(void)
{
    check_lengths(false);
}

static void check_threads(void)
{
    check_lengths(true);
}

static void check_short_y(void)
{
    static struct arena arena;
    for (size_t period = 1; period <= LONGEST / 2; period += stride) {
        arena_fill(&arena, check_random() % ELEMENT_TYPES, 3, period);
        check_shared(&arena, LONGEST / period * period, 1,
                     (struct powerdiff_plan){.tile = LONGEST});
        check_shared(&arena, LONGEST / period * period, 1 + period % MOST_WORKERS, random_plan(1));
    }
}

/* Outputs this large are written with streaming stores, here from addresses of every alignment. */
static void check_streaming(void)
{
    enum { BYTES = 17 << 20, PERIOD = 2003 };
    static struct arena arena;
    char *x = malloc(BYTES), *y = malloc(BYTES), *expected = malloc(BYTES),
         *room = malloc(BYTES + MARGIN);
    CHECK(x && y && expected && room, "no memory");
    for (enum element_type type = 0; type < ELEMENT_TYPES; type++) {
        size_t size = element_size(type), count = BYTES / size - 5;
        arena_fill(&arena, type, 3, LONGEST);
        memory_repeat(x, BYTES, arena.x, PERIOD * size, 0);
        memory_repeat(y, BYTES, arena.y, PERIOD * size, 0);
        memory_repeat(expected, BYTES, arena.expected, PERIOD * size, 0);
        for (size_t level = 0; level < level_count; level++) {
            char *out = element_at(type, memset(room, UNTOUCHED, BYTES + MARGIN), 1);
            struct powerdiff job = {type, 3, x, y, out, count, .y_count = count};
            powerdiff_run(
                &job, (struct powerdiff_plan){.tile = 50001, .threads = 2, .level = levels[level]});
            CHECK(!memcmp(out, expected, count * size) && out[-1] == UNTOUCHED &&
                      out[count * size] == UNTOUCHED,
                  "%s, %s", element_names[type], level_names[levels[level]]);
        }
    }
    free(x);
    free(y);
    free(expected);
    free(room);
}

/* An array that takes little memory however long it is: all of its windows are the same pages. */
static uint16_t *map_mirrored(size_t window, size_t windows)
{
    int file = memfd_create("window", 0);
    char *array = mmap(NULL, window * windows, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(file >= 0 && ftruncate(file, window) == 0 && array != MAP_FAILED, "no memory");
    for (size_t i = 0; i < windows; i++)
        CHECK(mmap(array + i * window, window, PROT_READ | PROT_WRITE,
                   MAP_SHARED | MAP_FIXED | MAP_POPULATE, file, 0) != MAP_FAILED,
              "window %zu", i);
    close(file);
    return (uint16_t *)array;
}

/* x is 0 and y has three values, of which two overflow. So the count shows each element's y. */
static void check_above_2_to_31(void)
{
    size_t window = 4 << 20, count = ((size_t)1 << 31) + 1000, bytes = 2 * count / window * window;
    uint16_t *x = map_mirrored(window, bytes / window + 1),
             *out = map_mirrored(window, bytes / window + 1);
    uint16_t *tail = mmap((char *)out + bytes, window, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    uint16_t y[] = {encoded(ELEMENT_F16, 2), encoded(ELEMENT_F16, 100), encoded(ELEMENT_F16, -100)};
    struct powerdiff job = {ELEMENT_F16, 3, x, y, out, count, .y_count = 3};
    size_t overflows = powerdiff_run(&job, (struct powerdiff_plan){0});
    CHECK(count % 3 == 0 && overflows == count / 3 * 2, "%zu", overflows);

    const double expected[] = {-8, -INFINITY, INFINITY};
    for (size_t i = 0; i <= 1000; i++)
        CHECK(decode(ELEMENT_F16, tail, i) == (i < 1000 ? expected[(bytes / 2 + i) % 3] : 0), "%zu",
              i);
}

int main(int argc, char **argv)
{
    static const struct check checks[] = {
        {"conversions", check_conversions}, {"values", check_values},
        {"widening", check_widening},       {"ranks", check_ranks},
        {"threads", check_threads},         {"short-y", check_short_y},
        {"streaming", check_streaming},     {"huge", check_above_2_to_31},
    };
    CHECK(argc > 2 && (stride = strtoul(argv[1], NULL, 10)),
          "usage: check_powerdiff STRIDE CHECK...");
    for (enum level level = LEVEL_PORTABLE; level < LEVELS; level++) {
        if (level_kernels(level)) {
            levels[level_count++] = level;
            puts(level_names[level]);
        }
    }
    for (int i = 2; i < argc; i++)
        check_run(checks, LENGTH(checks), argv[i]);
    return 0;
}
