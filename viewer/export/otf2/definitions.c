/* The global definitions of an archive. The library reports failures through its callback. */
#include "export/otf2/trace.h"

#include "base/array.h"
#include "base/text.h"
#include "profile/run.h"
#include "query/dimension.h"

enum { MACHINE_NODE, ALL_RANKS_GROUP = 0 };

struct definer {
    OTF2_GlobalDefWriter *writer;
    const struct otf2_trace *trace;
    struct {
        char *key;
        OTF2_StringRef value;
    } * strings;
};

static OTF2_StringRef string(struct definer *definer, const char *text)
{
    char *clean = text_format("%.1000s", text);
    if (shgeti(definer->strings, clean) < 0) {
        OTF2_StringRef next = (OTF2_StringRef)shlen(definer->strings);
        OTF2_GlobalDefWriter_WriteString(definer->writer, next, clean);
        shput(definer->strings, clean, next);
    }
    OTF2_StringRef number = shget(definer->strings, clean);
    free(clean);
    return number;
}

static OTF2_StringRef string_freeing(struct definer *definer, char *text)
{
    OTF2_StringRef number = string(definer, text);
    free(text);
    return number;
}

static void define_system(struct definer *definer)
{
    const struct otf2_trace *trace = definer->trace;
    const struct catalog *catalog = trace->catalog;
    OTF2_GlobalDefWriter_WriteSystemTreeNode(
        definer->writer, MACHINE_NODE, string(definer, run_program(catalog)),
        string(definer, "machine"), OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (uint32_t node = 0; node < arrlenu(catalog->nodes); node++)
        OTF2_GlobalDefWriter_WriteSystemTreeNode(definer->writer, node + 1,
                                                 string(definer, catalog->nodes[node].host),
                                                 string(definer, "node"), MACHINE_NODE);
    for (uint32_t place = 0; place < arrlenu(trace->processes); place++) {
        int32_t process = trace->processes[place];
        char *name = process < 0 ? text_format("a rank that did not report")
                                 : run_process_name(catalog, (uint32_t)process);
        uint32_t node = process < 0 ? UINT32_MAX : catalog->processes[process].node;
        OTF2_GlobalDefWriter_WriteLocationGroup(
            definer->writer, place, string_freeing(definer, name), OTF2_LOCATION_GROUP_TYPE_PROCESS,
            node < arrlenu(catalog->nodes) ? node + 1 : MACHINE_NODE,
            OTF2_UNDEFINED_LOCATION_GROUP);
    }
}

static void define_locations(struct definer *definer)
{
    const struct otf2_trace *trace = definer->trace;
    for (ptrdiff_t i = 0; i < hmlen(trace->locations); i++) {
        const struct otf2_location *location = &trace->locations[i];
        uint32_t place = (uint32_t)location->key, slot = (uint32_t)(location->key >> 32);
        bool counters = slot == OTF2_COUNTERS_SLOT;
        char *name = counters
                         ? text_format("counters")
                         : run_thread_name(trace->catalog, (uint32_t)trace->processes[place], slot);
        OTF2_GlobalDefWriter_WriteLocation(
            definer->writer, location->key, string_freeing(definer, name),
            counters ? OTF2_LOCATION_TYPE_METRIC : OTF2_LOCATION_TYPE_CPU_THREAD, location->events,
            place);
    }
}

static void define_regions(struct definer *definer)
{
    static const OTF2_RegionRole roles[WIRE_KINDS] = {
        [WIRE_KIND_MARKED] = OTF2_REGION_ROLE_CODE,
        [WIRE_KIND_POINT_TO_POINT] = OTF2_REGION_ROLE_POINT2POINT,
        [WIRE_KIND_COLLECTIVE] = OTF2_REGION_ROLE_COLL_OTHER,
        [WIRE_KIND_ONE_SIDED] = OTF2_REGION_ROLE_RMA,
        [WIRE_KIND_IO] = OTF2_REGION_ROLE_FILE_IO,
        [WIRE_KIND_MANAGEMENT] = OTF2_REGION_ROLE_FUNCTION,
        [WIRE_KIND_LIFECYCLE] = OTF2_REGION_ROLE_FUNCTION,
    };
    const struct otf2_trace *trace = definer->trace;
    for (OTF2_RegionRef i = 0; i < hmlenu(trace->regions); i++) {
        const struct otf2_region *region = &trace->regions[i];
        bool marked = region->key < 0;
        char label[DIMENSION_LABEL_SIZE];
        dimension_label(trace->catalog, marked ? DIMENSION_REGION : DIMENSION_TYPE,
                        llabs(region->key), label);
        OTF2_StringRef name = string(definer, label);
        OTF2_RegionRole role = region->collective          ? region->collective->role
                               : region->kind < WIRE_KINDS ? roles[region->kind]
                                                           : OTF2_REGION_ROLE_UNKNOWN;
        OTF2_GlobalDefWriter_WriteRegion(definer->writer, i, name, name, string(definer, ""), role,
                                         marked ? OTF2_PARADIGM_USER : OTF2_PARADIGM_MPI,
                                         OTF2_REGION_FLAG_NONE, OTF2_UNDEFINED_STRING, 0, 0);
    }
}

/* The places of ranks of a step; `ranks` NULL stands for the first `count`. */
static void define_group(struct definer *definer, OTF2_GroupRef group, OTF2_StringRef name,
                         uint32_t first_place, const int32_t *ranks, uint32_t count)
{
    uint64_t *members = array_zeroed(count + 1, sizeof *members);
    for (uint32_t i = 0; i < count; i++)
        members[i] = first_place + (ranks ? (uint32_t)ranks[i] : i);
    OTF2_GlobalDefWriter_WriteGroup(definer->writer, group, name,
                                    group == ALL_RANKS_GROUP ? OTF2_GROUP_TYPE_COMM_LOCATIONS
                                                             : OTF2_GROUP_TYPE_COMM_GROUP,
                                    OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, count, members);
    free(members);
    if (group != ALL_RANKS_GROUP)
        OTF2_GlobalDefWriter_WriteComm(definer->writer, group - 1, name, group, OTF2_UNDEFINED_COMM,
                                       OTF2_COMM_FLAG_NONE);
}

static void define_comms(struct definer *definer)
{
    const struct otf2_trace *trace = definer->trace;
    const struct catalog *catalog = trace->catalog;
    OTF2_GroupRef group = ALL_RANKS_GROUP;
    define_group(definer, group++, string(definer, "all ranks"), 0, NULL,
                 (uint32_t)arrlen(trace->processes));
    for (size_t step = 0; step < arrlenu(catalog->steps); step++)
        define_group(definer, group++, string(definer, "MPI_COMM_WORLD"), trace->first_places[step],
                     NULL, (uint32_t)catalog->steps[step].size);
    for (ptrdiff_t i = 0; i < hmlen(trace->comms); i++) {
        const struct otf2_comm *comm = &trace->comms[i];
        if (comm->number < arrlenu(catalog->steps))
            continue;
        char label[DIMENSION_LABEL_SIZE];
        dimension_label(catalog, DIMENSION_COMM, comm->key, label);
        define_group(definer, group++, string(definer, label),
                     trace->first_places[catalog_comm(catalog, comm->key)->step], comm->members,
                     (uint32_t)arrlen(comm->members));
    }
}

static void define_metrics(struct definer *definer)
{
    for (OTF2_MetricMemberRef i = 0; i < COUNTERS; i++) {
        OTF2_GlobalDefWriter_WriteMetricMember(
            definer->writer, i, string(definer, event_counters[i].name), string(definer, ""),
            OTF2_METRIC_TYPE_OTHER, OTF2_METRIC_ABSOLUTE_NEXT, OTF2_TYPE_DOUBLE, OTF2_BASE_DECIMAL,
            0, string(definer, event_counters[i].unit));
        OTF2_GlobalDefWriter_WriteMetricClass(definer->writer, i, 1, &i, OTF2_METRIC_ASYNCHRONOUS,
                                              OTF2_RECORDER_KIND_CPU);
    }
}

void otf2_define(OTF2_GlobalDefWriter *writer, const struct otf2_trace *trace)
{
    struct definer definer = {writer, trace, NULL};
    sh_new_arena(definer.strings);
    int64_t started = trace->catalog->job.started;
    OTF2_GlobalDefWriter_WriteClockProperties(
        writer, SECOND, 0, (uint64_t)trace->length,
        started ? (uint64_t)started + (uint64_t)trace->catalog->origin : OTF2_UNDEFINED_TIMESTAMP);
    OTF2_GlobalDefWriter_WriteParadigm(writer, OTF2_PARADIGM_MPI, string(&definer, "MPI"),
                                       OTF2_PARADIGM_CLASS_PROCESS);
    define_system(&definer);
    define_locations(&definer);
    define_regions(&definer);
    define_comms(&definer);
    define_metrics(&definer);
    shfree(definer.strings);
}
