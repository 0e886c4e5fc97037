#include "query/sums.h"

#include <string.h>

/* The value of a dimension that a cell does not have, which leaves the cell out of the table. */
#define ABSENT INT32_MIN

static inline int32_t peer_node(const struct catalog *catalog, uint32_t process, int32_t peer)
{
    int32_t other = catalog_peer(catalog, process, peer);
    return other < 0 ? MIN(peer, -1) : (int32_t)catalog->processes[other].node;
}

__attribute__((always_inline)) static inline int32_t value_of(const struct catalog *catalog,
                                                              enum dimension dimension,
                                                              uint32_t process,
                                                              const struct wire_key *key)
{
    switch (dimension) {
    case DIMENSION_NODE:
    case DIMENSION_HOST:
        return (int32_t)catalog_process(catalog, process)->node;
    case DIMENSION_STEP:
        return (int32_t)catalog_process(catalog, process)->record.step;
    case DIMENSION_RANK:
        return MAX(catalog_process(catalog, process)->record.rank, -1);
    case DIMENSION_PROCESS:
        return (int32_t)process;
    case DIMENSION_THREAD:
        return (int32_t)catalog_thread(catalog, process, key->thread)->number;
    case DIMENSION_ROLE:
        return (int32_t)catalog_thread(catalog, process, key->thread)->record.role;
    case DIMENSION_CPU:
        return key->cpu;
    case DIMENSION_TYPE:
        return key->type;
    case DIMENSION_KIND:
        return key->kind;
    case DIMENSION_REGION:
        return (int32_t)key->region;
    case DIMENSION_SITE:
        return wire_in_mpi(key->kind) ? (int32_t)key->site : WIRE_NONE;
    case DIMENSION_AFTER:
        return wire_in_mpi(key->kind) ? WIRE_NONE : (int32_t)key->site;
    case DIMENSION_UNTIL:
        return (int32_t)key->until;
    case DIMENSION_COMM:
        return (int32_t)key->comm;
    case DIMENSION_PEER:
    case DIMENSION_PEER_NODE:
        if (key->peer == WIRE_PEER_NONE || key->peer == WIRE_PEER_ANY)
            return ABSENT;
        return dimension == DIMENSION_PEER ? key->peer : peer_node(catalog, process, key->peer);
    case DIMENSION_SIZE:
        return key->size;
    case DIMENSION_LENGTH:
        return key->length;
    case DIMENSION_AWAITS:
        return key->awaits;
    default:
        return ABSENT;
    }
}

static inline bool passes(const struct catalog *catalog, const struct filter *filters,
                          uint32_t process, const struct wire_key *key)
{
    for (size_t i = 0, count = arrlenu(filters); i < count;) {
        enum dimension dimension = filters[i].dimension;
        int32_t value = value_of(catalog, dimension, process, key);
        bool passed = false;
        for (; i < count && filters[i].dimension == dimension; i++)
            passed |= value >= filters[i].low && value <= filters[i].high;
        if (!passed)
            return false;
    }
    return true;
}

bool sums_takes_process(const struct sums *sums, uint32_t process)
{
    return passes(sums->catalog, sums->process_filters, process, &WIRE_EMPTY_KEY);
}

ptrdiff_t sums_group(struct sums *sums, uint32_t process, const struct wire_key *key)
{
    if ((sums->without_running && key->kind == WIRE_KIND_RUNNING) ||
        !passes(sums->catalog, sums->key_filters, process, key))
        return SUMS_LEFT_OUT;
    uint32_t tuple[SUMS_MAX_DIMENSIONS];
    for (size_t i = 0; i < sums->groups.width; i++) {
        int32_t value = value_of(sums->catalog, sums->dimensions[i], process, key);
        if (value == ABSENT)
            return SUMS_LEFT_OUT;
        tuple[i] = (uint32_t)value;
    }
    return tuples_number(&sums->groups, tuple);
}

void sums_widen(struct sums *sums, int bin)
{
    size_t more = sums->groups.count * (size_t)sums->measure_count - arrlenu(sums->of_bin[bin]);
    if (more)
        memset(arraddnptr(sums->of_bin[bin], more), 0, more * sizeof(double));
}
