#include "collect/names.h"

#include "base/array.h"
#include "base/host.h"
#include "store/writer.h"

#include <string.h>

/* All share one table: a key is a hash that starts from the kind of record, or from these. */
enum { CLAIM = WIRE_RECORD_KINDS, STEP };

struct name_step {
    uint64_t key;
    uint32_t members;
};

void names_free(struct names *names)
{
    hmfree(names->known);
    arrfree(names->steps);
    arrfree(names->empty_steps);
}

void names_map_free(struct names_map *map)
{
    for (int kind = 0; kind < WIRE_RECORD_KINDS; kind++)
        arrfree(map->ids[kind]);
}

static uint32_t mapped(const struct names_map *map, enum wire_record_kind kind, uint32_t id)
{
    if (id < WIRE_FIRST_ID)
        return id;
    return id < arrlenu(map->ids[kind]) && map->ids[kind][id] ? map->ids[kind][id] : WIRE_OTHER;
}

/* Sets `id`, which points into the record, to the run's id for `key`; writes the record if new. */
static void intern(struct names *names, uint64_t key, struct wire_record *record, uint32_t *id)
{
    *id = hmget(names->known, key);
    if (*id)
        return;
    *id = WIRE_FIRST_ID + names->counts[record->kind];
    if ((record->kind == WIRE_TYPE && *id > UINT16_MAX) || !writer_record(names->writer, record)) {
        *id = WIRE_OTHER;
        return;
    }
    names->counts[record->kind]++;
    hmput(names->known, key, *id);
}

/* Members may be sent by any one member, and a name given by any, at any time. */
static void complete_comm(struct names *names, const struct wire_comm *comm, bool sent_before)
{
    struct wire_comm known = *catalog_comm(writer_catalog(names->writer), comm->id);
    bool renamed =
        *comm->name && (sent_before || !*known.name) && strcmp(comm->name, known.name) != 0;
    bool listed = *comm->members && !*known.members;
    if (renamed)
        known.name = comm->name;
    if (listed) {
        known.members = comm->members;
        known.remote = comm->remote;
    }
    if (renamed || listed)
        writer_record(names->writer, &(struct wire_record){.kind = WIRE_COMM, .comm = known});
}

bool names_define(struct names *names, struct names_map *map, uint32_t step,
                  struct wire_record record, int64_t now)
{
    uint32_t *id = &record.type.id; /* the first member of each of these kinds */
    uint32_t own = *id;
    if (own < WIRE_FIRST_ID || own >= CATALOG_MAX_ID)
        return false;

    if (record.kind == WIRE_SITE) {
        *id = sites_add(names->sites, &record.site, now);
    } else if (record.kind == WIRE_TYPE) {
        intern(names, host_hash(WIRE_TYPE, record.type.name), &record, id);
    } else if (record.kind == WIRE_REGION) {
        record.region.parent = mapped(map, WIRE_REGION, record.region.parent);
        uint64_t parent = host_hash_number(WIRE_REGION, record.region.parent);
        intern(names, host_hash(parent, record.region.name), &record, id);
    } else {
        record.comm.step = step;
        uint64_t key = host_hash_number(host_hash_number(WIRE_COMM, step), record.comm.identity);
        intern(names, key, &record, id);
        if (*id != WIRE_OTHER)
            complete_comm(names, &record.comm, mapped(map, WIRE_COMM, own) == *id);
    }

    while (arrlenu(map->ids[record.kind]) <= own)
        arrput(map->ids[record.kind], WIRE_NONE);
    map->ids[record.kind][own] = *id;
    return true;
}

struct translation {
    const struct names_map *map;
    bool defined; /* every function has a record */
};

static void translate_key(void *context, struct wire_key *key)
{
    struct translation *translation = context;
    const struct names_map *map = translation->map;
    bool function = key->type >= WIRE_FIRST_ID;
    key->type = (uint16_t)mapped(map, WIRE_TYPE, key->type);
    key->site = mapped(map, WIRE_SITE, key->site);
    key->until = mapped(map, WIRE_SITE, key->until);
    key->region = mapped(map, WIRE_REGION, key->region);
    key->comm = mapped(map, WIRE_COMM, key->comm);
    translation->defined &= !function || key->type >= WIRE_FIRST_ID;
}

static void translate_leg(void *context, struct wire_leg *leg)
{
    const struct names_map *map = ((struct translation *)context)->map;
    leg->comm = mapped(map, WIRE_COMM, leg->comm);
    if (leg->role == WIRE_LEG_COLLECTIVE)
        leg->tag = (int32_t)mapped(map, WIRE_TYPE, (uint32_t)leg->tag);
}

bool names_translate(const struct names_map *map, struct wire_batch *batch)
{
    struct translation translation = {map, true};
    wire_batch_renumber(batch, translate_key, translate_leg, &translation);
    return translation.defined;
}

static uint64_t claim_of(uint64_t world, const struct wire_process *process)
{
    uint64_t launch = host_hash_number(host_hash_number(CLAIM, world), process->size);
    return host_hash_number(launch, process->rank);
}

/*
 * Launches may look alike, as under an unknown launcher, or when the wrong one starts many worlds
 * of one rank. The nth process to claim a rank then belongs to the nth such world.
 */
void names_join_step(struct names *names, uint64_t world, struct wire_process *process)
{
    uint64_t claim = claim_of(world, process);
    uint32_t earlier = hmget(names->known, claim);
    hmput(names->known, claim, earlier + 1);

    uint64_t launch = host_hash_number(host_hash_number(STEP, world), process->size);
    uint64_t key = host_hash_number(launch, earlier);
    if (hmgeti(names->known, key) < 0) {
        if (arrlenu(names->empty_steps) == 0) {
            arrput(names->empty_steps, (uint32_t)arrlenu(names->steps));
            arrput(names->steps, (struct name_step){0});
        }
        uint32_t step = arrpop(names->empty_steps);
        names->steps[step].key = key;
        hmput(names->known, key, step);
    }
    process->step = hmget(names->known, key);
    names->steps[process->step].members++;
}

void names_leave_step(struct names *names, uint64_t world, const struct wire_process *process)
{
    uint64_t claim = claim_of(world, process);
    uint32_t claims = hmget(names->known, claim);
    hmput(names->known, claim, claims - 1);
    struct name_step *step = &names->steps[process->step];
    if (--step->members == 0) {
        (void)hmdel(names->known, step->key);
        arrput(names->empty_steps, process->step);
    }
}

void names_note(struct names *names, struct wire_note note)
{
    if (note.process < 0) {
        uint64_t key = host_hash(WIRE_NOTE, note.text);
        if (hmgeti(names->known, key) >= 0)
            return;
        hmput(names->known, key, 0);
    }
    note.id = names->counts[WIRE_NOTE];
    if (writer_record(names->writer, &(struct wire_record){.kind = WIRE_NOTE, .note = note}))
        names->counts[WIRE_NOTE]++;
}
