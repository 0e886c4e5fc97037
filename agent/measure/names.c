#include "measure/names.h"

#include "base/array.h"
#include "measure/comm.h"
#include "measure/process.h"
#include "measure/region.h"
#include "measure/site.h"
#include "measure/text.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

enum { TYPE_LIMIT = 1024, LONGEST_BUILD_ID = 64 };

/* Ids on the wire, or 0 while there is none. */
static uint16_t types[TYPE_LIMIT], sites[SITE_LIMIT], regions[REGION_LIMIT], comms[COMM_LIMIT];
static uint32_t comm_versions[COMM_LIMIT];

static uint16_t new_id(enum wire_record_kind kind)
{
    static uint16_t counts[WIRE_RECORD_KINDS];
    return WIRE_FIRST_ID + counts[kind]++;
}

static uint16_t name_type(uint8_t **records, uint32_t type)
{
    if (type < WIRE_FIRST_ID || type >= process.type_count)
        return type == WIRE_TYPE_MARKER;
    if (!types[type]) {
        types[type] = new_id(WIRE_TYPE);
        struct wire_type record = {.id = types[type], .name = process.types[type]};
        wire_record_encode(records, &(struct wire_record){.kind = WIRE_TYPE, .type = record});
    }
    return types[type];
}

static void find_build_id_in(const char *notes, size_t size, size_t alignment, char *text)
{
    size_t mask = alignment == 8 ? 7 : 3;
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t value = (at + sizeof *note + note->n_namesz + mask) & ~mask;
        at = (value + note->n_descsz + mask) & ~mask;
        if (at > size || note->n_type != NT_GNU_BUILD_ID || note->n_namesz != sizeof "GNU" ||
            memcmp(note + 1, "GNU", sizeof "GNU") != 0 || note->n_descsz > LONGEST_BUILD_ID)
            continue;
        for (size_t i = 0; i < note->n_descsz; i++)
            sprintf(text + 2 * i, "%02x", (uint8_t)notes[value + i]);
    }
}

/* Reads the module as it is loaded: its file may have been rebuilt since. */
static void find_build_id(const ElfW(Ehdr) * header, uintptr_t bias, char *text)
{
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return;
    const ElfW(Phdr) *segments = (const void *)((const char *)header + header->e_phoff);
    for (int i = 0; i < header->e_phnum; i++)
        if (segments[i].p_type == PT_NOTE)
            find_build_id_in((const char *)(bias + segments[i].p_vaddr), segments[i].p_memsz,
                             segments[i].p_align, text);
}

static void report_site(uint8_t **records, uint16_t id, uintptr_t address)
{
    char path[PATH_MAX], build_id[2 * LONGEST_BUILD_ID + 1] = "";
    struct wire_site site = {.id = id, .offset = (int64_t)address, .build_id = build_id};
    struct link_map *module;
    Dl_info found;
    /* A return address can be the first byte of the next function. */
    if (dladdr1((void *)(address - 1), &found, (void **)&module, RTLD_DL_LINKMAP)) {
        const char *name = module->l_name[0] ? module->l_name : "/proc/self/exe";
        site.module = realpath(name, path) ? path : found.dli_fname;
        site.offset -= (int64_t)module->l_addr;
        site.function = found.dli_sname;
        find_build_id(found.dli_fbase, module->l_addr, build_id);
    }
    wire_record_encode(records, &(struct wire_record){.kind = WIRE_SITE, .site = site});
}

static uint32_t name_site(uint8_t **records, uint32_t site)
{
    if (site < WIRE_FIRST_ID)
        return site;
    if (!sites[site])
        report_site(records, sites[site] = new_id(WIRE_SITE), site_address(site));
    return sites[site];
}

static uint32_t name_region(uint8_t **records, uint32_t id)
{
    if (id < WIRE_FIRST_ID)
        return id;
    if (!regions[id]) {
        const struct region *region = region_get(id);
        struct wire_region record = {.name = region->name};
        record.parent = name_region(records, region->parent);
        record.id = regions[id] = new_id(WIRE_REGION);
        wire_record_encode(records, &(struct wire_record){.kind = WIRE_REGION, .region = record});
    }
    return regions[id];
}

/* The caller frees the result with arrfree. */
static char *list_members(const struct group *group)
{
    if (!group)
        return NULL;
    int32_t *ranks = array_zeroed((size_t)group->size + 1, sizeof *ranks);
    for (int32_t rank = 0; rank < group->size; rank++)
        ranks[rank] = group_peer(group, rank);
    char *text = text_ranges(ranks, (size_t)group->size, true);
    free(ranks);
    return text;
}

static void report_comm(uint8_t **records, uint16_t id, const struct comm_label *label)
{
    /* A name that is torn by MPI_Comm_set_name is sent again when that call is. */
    _Alignas(uint64_t) char name[COMM_NAME_LIMIT];
    shared_read(name, label->name, sizeof name);
    name[sizeof name - 1] = '\0';
    char *members = list_members(label->members), *remote = list_members(label->remote);
    struct wire_comm record = {.id = id,
                               .size = label->members->size,
                               .identity = (int64_t)(label->identity & WIRE_MAX_VALUE),
                               .name = name,
                               .members = members,
                               .remote = remote};
    wire_record_encode(records, &(struct wire_record){.kind = WIRE_COMM, .comm = record});
    arrfree(members);
    arrfree(remote);
}

static uint32_t name_comm(uint8_t **records, uint32_t id)
{
    if (id < WIRE_FIRST_ID)
        return id;
    const struct comm_label *label = comm_label(id);
    uint32_t version = LOAD(label->version);
    if (!comms[id] || comm_versions[id] != version) {
        comms[id] = comms[id] ? comms[id] : new_id(WIRE_COMM);
        comm_versions[id] = version;
        report_comm(records, comms[id], label);
    }
    return comms[id];
}

struct wire_key names_key(uint8_t **records, struct key key, uint16_t thread)
{
    struct wire_key named = {.thread = thread,
                             .peer = (int32_t)key_get(key, KEY_PEER),
                             .cpu = (uint16_t)key_get(key, KEY_CPU),
                             .kind = (uint8_t)key_get(key, KEY_KIND),
                             .awaits = (uint8_t)key_get(key, KEY_AWAITS),
                             .size = (uint8_t)key_get(key, KEY_SIZE)};
    named.type = name_type(records, key_get(key, KEY_TYPE));
    named.site = name_site(records, key_get(key, KEY_SITE));
    named.region = name_region(records, key_get(key, KEY_REGION));
    if (key_in_mpi(key))
        named.comm = name_comm(records, key_get(key, KEY_COMM));
    else
        named.until = name_site(records, key_get(key, KEY_UNTIL));
    return named;
}

struct wire_leg names_leg(uint8_t **records, const struct leg *leg)
{
    bool collective = leg->role == WIRE_LEG_COLLECTIVE;
    return (struct wire_leg){.bytes = leg->bytes,
                             .sequence = leg->sequence,
                             .comm = name_comm(records, leg->comm),
                             .peer = leg->peer,
                             .tag = collective ? name_type(records, (uint32_t)leg->tag) : leg->tag,
                             .role = leg->role,
                             .flags = leg->flags};
}
