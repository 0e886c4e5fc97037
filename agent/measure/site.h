/*
 * Call sites: a small id for each return address. When the address lies in one of MPI's Fortran or
 * C++ libraries, the site is that of the code which called the library.
 */
#pragma once

#include "measure/shared.h"

enum {
    SITE_LIMIT = 8192,
    SITE_SLOT_BITS = 15,
    SITE_HELPER = SITE_LIMIT, /* not the program's call: a binding made it for its own ends */
};

/* Open addressing. A slot holds an address above 16 bits that are its site, if under the limit. */
INTERNAL _Atomic uint64_t site_slots[1 << SITE_SLOT_BITS];

uint32_t site_search(uintptr_t address, const uintptr_t *frame, const char *function);

HOT size_t site_home(uintptr_t address)
{
    return hash_high(address) >> (64 - SITE_SLOT_BITS);
}

/*
 * `frame` is the caller's stack pointer. `function` is the name, without "MPI_", of a function that
 * bindings also call for their own ends; NULL for any other. The string must be a constant.
 */
HOT uint32_t site_find(uintptr_t address, const uintptr_t *frame, const char *function)
{
    uint64_t site = LOAD(site_slots[site_home(address)]) ^ (uint64_t)address << 16;
    return LIKELY(site < SITE_LIMIT) ? (uint32_t)site : site_search(address, frame, function);
}

uintptr_t site_address(uint32_t site);
