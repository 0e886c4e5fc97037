/* What perfetto.c hands to either of its encodings. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* A global track belongs to no process, and is shown above them all. */
enum perfetto_track_kind { PERFETTO_PROCESS, PERFETTO_THREAD, PERFETTO_COUNTER, PERFETTO_GLOBAL };

/* Ids are from 1 and unique over all tracks. That of a process or thread is also its pid or tid. */
struct perfetto_track {
    enum perfetto_track_kind kind;
    uint32_t id, process;
    const char *name;
};

/* The values are those of TrackEvent.Type. */
enum perfetto_type { PERFETTO_BEGIN = 1, PERFETTO_END, PERFETTO_INSTANT, PERFETTO_VALUE };

struct perfetto_argument {
    const char *name;
    const char *text; /* or NULL, for the number */
    int64_t number;
};

enum { PERFETTO_MAX_ARGUMENTS = 8 };

/* Its texts stay in place until the export ends, so an encoding may know them by address. */
struct perfetto_mark {
    enum perfetto_type type;
    struct perfetto_track track;
    int64_t time;
    const char *name, *category;
    double value;
    uint64_t arrow; /* the id of one that starts or ends here, or 0 */
    bool arrow_ends;
    size_t argument_count;
    struct perfetto_argument arguments[PERFETTO_MAX_ARGUMENTS];
};

struct perfetto_encoding {
    void *(*open)(FILE *out);
    void (*track)(void *encoder, const struct perfetto_track *track);
    void (*mark)(void *encoder, const struct perfetto_mark *mark);
    void (*close)(void *encoder);
};

/* Perfetto's own format, and the older Trace Event JSON that Chrome and speedscope also read. */
extern const struct perfetto_encoding perfetto_protobuf, perfetto_json;
