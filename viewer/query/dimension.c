#include "query/dimension.h"

#include "base/array.h"
#include "base/human.h"
#include "base/utf8.h"

#include <stdio.h>
#include <string.h>

#define KEY(part) WIRE_BIT(WIRE_KEY_##part)

/* clang-format off */
static const char *const roles[] = {"worker", "mpi", "main"};
static const char *const kinds[WIRE_KINDS] = {
    "running", "marked", "p2p", "collective", "one-sided", "io", "management", "lifecycle"};
static const char *const awaits[WIRE_AWAITS_COUNT] = {
    "nothing", "sender", "receiver", "both", "all", "root", "contributors", "poll"};

static const struct {
    const char *name, *alias;
    unsigned columns;
    const char *help;
    const char *const *labels; /* if its values are those of an enum */
    size_t label_count;
} dimensions[DIMENSIONS] = {
    [DIMENSION_BIN] = {"Time Bin", "bin", 0, .help = "equal parts of the time, by upper edge"},
    [DIMENSION_NODE] = {"node", NULL, 0,
                        .help = "hosts, numbered in the order of their lowest rank"},
    [DIMENSION_HOST] = {"host", NULL, 0, .help = "hosts, by name"},
    [DIMENSION_STEP] = {"step", NULL, 0, .help = "each MPI_COMM_WORLD of the run"},
    [DIMENSION_RANK] = {"rank", NULL, 0, .help = "the rank in MPI_COMM_WORLD"},
    [DIMENSION_PROCESS] = {"process", NULL, 0,
                           .help = "the rank, after its step if there are several"},
    [DIMENSION_THREAD] = {"thread", NULL, KEY(THREAD), .help = "threads, numbered within the node"},
    [DIMENSION_ROLE] = {"role", NULL, KEY(THREAD),
                        "main (started MPI), mpi (calls it) or worker (does not)",
                        roles, COUNT_OF(roles)},
    [DIMENSION_CPU] = {"cpu", NULL, KEY(CPU), .help = "the logical cpu that a thread was on"},
    [DIMENSION_TYPE] = {"type", "etype", KEY(TYPE),
                        .help = "an MPI function, User_Marker_Interval or Running"},
    [DIMENSION_KIND] = {"kind", NULL, KEY(KIND), "the family of a type, such as collective",
                        kinds, WIRE_KINDS},
    [DIMENSION_REGION] = {"region", NULL, KEY(REGION), .help = "the marked region, by its path"},
    [DIMENSION_SITE] = {"site", NULL, KEY(SITE) | KEY(KIND), .help = "where a call was made"},
    [DIMENSION_AFTER] = {"after", NULL, KEY(SITE) | KEY(KIND),
                         .help = "the call site before a burst outside MPI"},
    [DIMENSION_UNTIL] = {"until", NULL, KEY(UNTIL),
                         .help = "the call site after a burst outside MPI"},
    [DIMENSION_COMM] = {"comm", NULL, KEY(COMM), .help = "the communicator"},
    [DIMENSION_PEER] = {"peer", NULL, KEY(PEER), .help = "the other rank, in MPI_COMM_WORLD"},
    [DIMENSION_PEER_NODE] = {"peer_node", NULL, KEY(PEER), .help = "the node of the other rank"},
    [DIMENSION_SIZE] = {"size", NULL, KEY(SIZE), .help = "the message size, in powers of two"},
    [DIMENSION_LENGTH] = {"length", NULL, KEY(LENGTH),
                          .help = "how long a call took, in powers of two; for counts"},
    [DIMENSION_AWAITS] = {"awaits", NULL, KEY(AWAITS), "what a call needs from other ranks",
                          awaits, WIRE_AWAITS_COUNT},
};

/* clang-format on */

static const char none[] = "(none)", other[] = "(other)", unknown[] = "(unknown)";

const char *dimension_name(enum dimension dimension)
{
    return dimensions[dimension].name;
}

const char *dimension_alias(enum dimension dimension)
{
    return dimensions[dimension].alias;
}

const char *dimension_help(enum dimension dimension)
{
    return dimensions[dimension].help;
}

unsigned dimension_columns(enum dimension dimension)
{
    return dimensions[dimension].columns;
}

size_t dimension_named_values(const struct catalog *catalog, enum dimension dimension)
{
    switch (dimension) {
    case DIMENSION_HOST:
        return MAX(arrlenu(catalog->nodes), 1);
    case DIMENSION_PROCESS:
        return MAX(arrlenu(catalog->processes), 1);
    case DIMENSION_TYPE:
        return MAX(arrlenu(catalog->types), WIRE_FIRST_ID);
    case DIMENSION_REGION:
        return MAX(arrlenu(catalog->regions), WIRE_FIRST_ID);
    case DIMENSION_SITE:
    case DIMENSION_AFTER:
    case DIMENSION_UNTIL:
        return MAX(arrlenu(catalog->sites), WIRE_FIRST_ID);
    case DIMENSION_COMM:
        return MAX(arrlenu(catalog->comms), WIRE_FIRST_ID);
    default:
        return dimensions[dimension].label_count;
    }
}

#define LABEL(...) (void)snprintf(label, DIMENSION_LABEL_SIZE, __VA_ARGS__)

/* "function file:line"; without debug information, "function module+offset". */
static void label_site(const struct wire_site *site, char *label)
{
    const char *space = *site->function ? " " : "";
    if (*site->file)
        LABEL("%.300s%s%.190s:%u", site->function, space, basename(site->file), site->line);
    else if (*site->module)
        LABEL("%.300s%s%.190s+0x%llx", site->function, space, basename(site->module),
              (long long)site->offset);
    else if (*site->function)
        LABEL("%s", site->function);
    else
        LABEL("site %u", site->id);
}

/* Written from the end, so that a path that is too long keeps its innermost names. */
static void label_region(const struct catalog *catalog, uint32_t id, char *label)
{
    char *start = label + DIMENSION_LABEL_SIZE;
    for (char after = '\0'; id >= WIRE_FIRST_ID && start - label > 1; after = '/') {
        const struct wire_region *region = catalog_region(catalog, id);
        size_t length = strnlen(region->name, (size_t)(start - label) - 1);
        *--start = after;
        start = memcpy(start - length, region->name, length);
        id = region->parent;
    }
    memmove(label, start, strlen(start) + 1);
}

/* Programs give one name to many communicators, or none, so the id tells those apart. */
static void label_comm(const struct catalog *catalog, uint32_t id, char *label)
{
    const struct wire_comm *comm = catalog_comm(catalog, id);
    bool namesake = false;
    for (size_t i = WIRE_FIRST_ID; *comm->name && !namesake && i < arrlenu(catalog->comms); i++)
        namesake =
            i != id && catalog->comms[i].name == comm->name && catalog->comms[i].step == comm->step;
    if (!*comm->name)
        LABEL("comm %u [%.40s]", id, comm->members);
    else if (namesake)
        LABEL("%.400s #%u", comm->name, id);
    else
        LABEL("%s", comm->name);
}

static void label_process(const struct catalog *catalog, uint32_t id, char *label)
{
    const struct wire_process *process = &catalog_process(catalog, id)->record;
    if (process->rank < 0)
        LABEL("pid %d", process->pid);
    else if (arrlenu(catalog->steps) > 1)
        LABEL("%u.%d", process->step, process->rank);
    else
        LABEL("%d", process->rank);
}

static void label_size(int64_t class, char *label)
{
    int64_t power = class - WIRE_SIZE_ONE_BYTE;
    if (class == WIRE_SIZE_NONE || power > 62)
        LABEL("%s", class == WIRE_SIZE_NONE ? none : other);
    else if (power <= 0)
        LABEL("%d", power == 0);
    else
        LABEL("%llu-%llu", 1ULL << power, (2ULL << power) - 1);
}

static void label_id(const struct catalog *catalog, enum dimension dimension, uint32_t id,
                     char *label)
{
    if (id < WIRE_FIRST_ID)
        LABEL("%s", id == WIRE_NONE ? none : other);
    else if (dimension == DIMENSION_REGION)
        label_region(catalog, id, label);
    else if (dimension == DIMENSION_COMM)
        label_comm(catalog, id, label);
    else
        label_site(catalog_site(catalog, id), label);
}

const char *dimension_label(const struct catalog *catalog, enum dimension dimension, int64_t value,
                            char label[DIMENSION_LABEL_SIZE])
{
    uint32_t id = (uint32_t)value;
    switch (dimension) {
    case DIMENSION_HOST:
        LABEL("%s", id < arrlenu(catalog->nodes) ? catalog->nodes[id].host : unknown);
        break;
    case DIMENSION_PROCESS:
        label_process(catalog, id, label);
        break;
    case DIMENSION_ROLE:
    case DIMENSION_KIND:
    case DIMENSION_AWAITS:
        LABEL("%s", (uint64_t)value < dimensions[dimension].label_count
                        ? dimensions[dimension].labels[value]
                        : unknown);
        break;
    case DIMENSION_TYPE:
        LABEL("%s", catalog_type_name(catalog, id));
        if (!*label)
            LABEL("type %u", id);
        break;
    case DIMENSION_REGION:
    case DIMENSION_SITE:
    case DIMENSION_AFTER:
    case DIMENSION_UNTIL:
    case DIMENSION_COMM:
        label_id(catalog, dimension, id, label);
        break;
    case DIMENSION_SIZE:
        label_size(value, label);
        break;
    case DIMENSION_LENGTH:
        LABEL("%s-%s", human_time((double)(1ULL << (id & 63))).text,
              human_time(2 * (double)(1ULL << (id & 63))).text);
        break;
    default:
        if (value < 0 || (dimension == DIMENSION_CPU && value == WIRE_CPU_UNKNOWN))
            LABEL("%s", value == WIRE_PEER_OTHER ? other : unknown);
        else
            LABEL("%lld", (long long)value);
    }
    return utf8_clean(label);
}
