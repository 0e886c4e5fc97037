/*
 * What mpitop measures. Each quantity is one row here, which the codec, the merger and the query
 * engine all read. Recordings know a quantity by its place in its list, so only ever append.
 */
#pragma once

#include <stdint.h>

/* No time or quantity is larger, so that a few of them can be added without overflow. */
#define WIRE_MAX_VALUE (INT64_MAX / 8)

enum unit { UNIT_COUNT, UNIT_TIME, UNIT_BYTES };

/* How an earlier and a later value become one. */
enum wire_rule { WIRE_SUM, WIRE_MIN, WIRE_MAX, WIRE_LAST };

/* clang-format off */

/*
 * Measures are totals under a key, and 0 where nothing happened. Time also counts for a call that
 * has not returned. Bytes are under the call that posted the transfer, and its real peer. The
 * collector fills the last three.
 */
#define WIRE_EACH_MEASURE(X) \
    X(COUNT,    SUM, COUNT, "count",          "calls that returned, and entries into regions") \
    X(TIME,     SUM, TIME,  "sum(duration)",  "time spent") \
    X(SHORTEST, MIN, TIME,  "min(duration)",  "the shortest call") \
    X(LONGEST,  MAX, TIME,  "max(duration)",  "the longest call") \
    X(SENT,     SUM, BYTES, "sum(sent)",      "payload bytes sent") \
    X(RECEIVED, SUM, BYTES, "sum(received)",  "payload bytes received") \
    X(MESSAGES, SUM, COUNT, "sum(messages)",  "messages sent to a peer") \
    X(WAIT,     SUM, TIME,  "sum(wait)",      "time spent waiting for another rank") \
    X(GUESSED,  SUM, TIME,  "sum(estimated)", "the part of the wait that is an estimate") \
    X(CAUSED,   SUM, TIME,  "sum(caused)",    "waiting of other ranks that started here")

/* Gauges are read at the end of a sample. Those of a whole process stand with its thread 0. */
#define WIRE_EACH_GAUGE(X) \
    X(RESIDENT,    LAST, BYTES, "last(resident)",    "resident memory") \
    X(CPU_TIME,    LAST, TIME,  "last(cpu_time)",    "time on a cpu since the thread began") \
    X(MIGRATIONS,  LAST, COUNT, "last(migrations)",  "moves to another cpu, likewise") \
    X(PREEMPTIONS, LAST, COUNT, "last(preemptions)", "involuntary context switches, likewise")

#define WIRE_ENUMERATE(id, ...) WIRE_##id,
enum wire_measure { WIRE_EACH_MEASURE(WIRE_ENUMERATE) WIRE_MEASURES };
enum wire_gauge { WIRE_EACH_GAUGE(WIRE_ENUMERATE) WIRE_GAUGES };

struct wire_quantity {
    enum wire_rule rule;
    enum unit unit;
    const char *statistic, *help; /* as tables have it */
};

/* In the header, so that loops over them are compiled for each rule. */
#define WIRE_DESCRIBE(id, rule, unit, ...) {WIRE_##rule, UNIT_##unit, __VA_ARGS__},
static const struct wire_quantity wire_measures[] = {WIRE_EACH_MEASURE(WIRE_DESCRIBE)};
static const struct wire_quantity wire_gauges[] = {WIRE_EACH_GAUGE(WIRE_DESCRIBE)};
/* clang-format on */

/* A gauge that could not be read. */
enum { WIRE_UNKNOWN = -1 };

/* `none` stands for no value: 0 for a measure, WIRE_UNKNOWN for a gauge. */
static inline int64_t wire_merge(enum wire_rule rule, int64_t earlier, int64_t later, int64_t none)
{
    if (rule == WIRE_SUM && (!none || (earlier != none && later != none)))
        return earlier + later < WIRE_MAX_VALUE ? earlier + later : WIRE_MAX_VALUE;
    if (earlier == none || later == none)
        return later == none ? earlier : later;
    return rule == WIRE_LAST || (rule == WIRE_MAX) == (later > earlier) ? later : earlier;
}
