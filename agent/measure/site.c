/*
 * Unwinding out of a binding takes microseconds, so it is done once for each return address in it.
 * That tells the size of its frame and where the next return address lies; later calls hop from
 * frame to frame. An address that was found by hopping counts only if unwinding has seen it too.
 */
#include "measure/site.h"

#include "base/array.h"
#include "wire/sample.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <unwind.h>

enum {
    SLOT_MASK = (1 << SITE_SLOT_BITS) - 1,
    HOP_LIMIT = 4096,
    FIRST_HOP = 0x8000, /* in a slot, in place of a site */
    UNKNOWN = 0xffff,
    DEEPEST = 8,
    LARGEST_FRAME = 1024, /* words */
};

/* A return address in a binding. */
struct hop {
    uint32_t size, next; /* in words from the stack pointer; the size is 0 if hopping is unsafe */
    const char *symbol;
    const char *_Atomic own, *_Atomic helper; /* functions already compared with the symbol */
};

struct walk {
    uintptr_t first; /* frames before this return address are the agent's */
    int depth;
    uintptr_t addresses[DEEPEST];
    const uintptr_t *frames[DEEPEST];
};

_Atomic uint64_t site_slots[1 << SITE_SLOT_BITS];

static uintptr_t addresses[SITE_LIMIT];
static struct hop hops[HOP_LIMIT];
static _Atomic uint32_t site_count = WIRE_FIRST_ID, hop_count;

uintptr_t site_address(uint32_t site)
{
    return addresses[site];
}

static uint32_t look_up(uintptr_t address)
{
    for (size_t at = site_home(address);; at = (at + 1) & SLOT_MASK) {
        uint64_t slot = LOAD(site_slots[at]);
        if (!slot)
            return UNKNOWN;
        if ((slot ^ (uint64_t)address << 16) < UNKNOWN)
            return (uint16_t)slot;
    }
}

/* Returns `value`, or that of a thread which came first. The limits keep the slots half empty. */
static uint32_t insert(uintptr_t address, uint32_t value)
{
    for (size_t at = site_home(address);; at = (at + 1) & SLOT_MASK) {
        uint64_t slot = 0;
        if (atomic_compare_exchange_strong(&site_slots[at], &slot, (uint64_t)address << 16 | value))
            return value;
        if ((slot ^ (uint64_t)address << 16) < UNKNOWN)
            return (uint16_t)slot;
    }
}

/* The next number below `limit`, or the limit. */
static uint32_t take_number(_Atomic uint32_t *count, uint32_t limit)
{
    uint32_t number = PEEK(*count) < limit ? (*count)++ : limit;
    return number < limit ? number : limit;
}

static uint32_t add_site(uintptr_t address)
{
    uint32_t site = look_up(address);
    if (site < SITE_LIMIT)
        return site;
    if ((site = take_number(&site_count, SITE_LIMIT)) == SITE_LIMIT)
        return WIRE_OTHER;
    addresses[site] = address;
    site = insert(address, site);
    return site < SITE_LIMIT ? site : WIRE_OTHER;
}

static const char *module_of(uintptr_t address)
{
#ifdef DLFO_STRUCT_HAS_EH_DBASE /* takes no lock */
    struct dl_find_object found;
    return _dl_find_object((void *)address, &found) == 0 ? found.dlfo_link_map->l_name : "";
#else
    Dl_info found;
    return dladdr((void *)address, &found) ? found.dli_fname : "";
#endif
}

static bool in_binding(uintptr_t address)
{
    static const char *const libraries[] = {
        "libmpichfort.", "libmpifort.", "libmpi_mpifh.", "libmpi_usempi",
        "libmpichcxx.",  "libmpicxx.",  "libmpi_cxx.",
    };
    const char *name = basename(module_of(address));
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (strncmp(name, libraries[i], strlen(libraries[i])) == 0)
            return true;
    return false;
}

/* Describes the frame that runs from `frame` to `end` and holds the return address `next`. */
__attribute__((no_sanitize("address"))) static struct hop *
add_hop(uintptr_t address, const uintptr_t *frame, const uintptr_t *end, uintptr_t next)
{
    uint32_t known = look_up(address);
    if (known != UNKNOWN)
        return known >= FIRST_HOP ? &hops[known - FIRST_HOP] : NULL;
    uint32_t number = take_number(&hop_count, HOP_LIMIT);
    if (number == HOP_LIMIT)
        return NULL;
    struct hop *hop = &hops[number];
    ptrdiff_t size = end - frame;
    for (ptrdiff_t at = size - 1; size <= LARGEST_FRAME && at >= 0 && !hop->size; at--)
        if (frame[at] == next)
            *hop = (struct hop){.size = (uint32_t)size, .next = (uint32_t)at};
    Dl_info found;
    hop->symbol = dladdr((void *)(address - 1), &found) ? found.dli_sname : NULL;
    insert(address, FIRST_HOP + number);
    return hop;
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *argument)
{
    struct walk *walk = argument;
    uintptr_t address = _Unwind_GetIP(context);
    if (walk->depth == 0 && address != walk->first)
        return _URC_NO_REASON;
    walk->addresses[walk->depth] = address;
    walk->frames[walk->depth++] = (const uintptr_t *)_Unwind_GetCFA(context);
    return walk->depth < DEEPEST && in_binding(address) ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* Returns the site, and in `entered` the binding's function that was called from there. */
static uint32_t unwind(uintptr_t address, struct hop **entered)
{
    struct walk walk = {.first = address};
    if (in_binding(address))
        _Unwind_Backtrace(visit, &walk);
    *entered = NULL;
    for (int i = 0; i + 1 < walk.depth; i++) {
        address = walk.addresses[i + 1];
        *entered = add_hop(walk.addresses[i], walk.frames[i], walk.frames[i + 1], address);
    }
    return add_site(address);
}

/* The Fortran MPI_Gatherv calls MPI_Comm_size itself; mpi_comm_size_ is the program's call. */
static bool is_helper(struct hop *entered, const char *function)
{
    if (!entered->symbol || PEEK(entered->own) == function)
        return false;
    if (PEEK(entered->helper) == function)
        return true;
    bool own = strcasestr(entered->symbol, function) != NULL;
    atomic_store_explicit(own ? &entered->own : &entered->helper, function, memory_order_relaxed);
    return !own;
}

__attribute__((no_sanitize("address"))) uint32_t
site_search(uintptr_t address, const uintptr_t *frame, const char *function)
{
    struct hop *entered = NULL;
    uint32_t site = look_up(address);
    for (int depth = 0; site >= FIRST_HOP && site != UNKNOWN; depth++) {
        entered = &hops[site - FIRST_HOP];
        site = entered->size && depth < DEEPEST ? look_up(frame[entered->next]) : UNKNOWN;
        frame += entered->size;
    }
    if (site == UNKNOWN)
        site = PEEK(site_count) < SITE_LIMIT ? unwind(address, &entered) : WIRE_OTHER;
    return function && entered && is_helper(entered, function) ? SITE_HELPER : site;
}
