/*
 * The call sites of a run. Agents report code addresses, and all addresses on one source line are
 * one site; so samples name addresses until their frame is written, by when the lines are known.
 */
#pragma once

#include "collect/symbols.h"
#include "wire/batch.h"

/* An entry of a stb_ds map. */
struct id_by_hash {
    uint64_t key;
    uint32_t value;
};

struct sites {
    struct writer *writer;
    struct symbols symbols;
    struct site_address *addresses;
    struct id_by_hash *by_address, *by_line;
    size_t asked, answered; /* of the addresses */
    uint32_t count;         /* of site ids given out */
};

/* Takes over `symbols`. */
void sites_open(struct sites *sites, struct writer *writer, struct symbols symbols);
void sites_close(struct sites *sites);

/* The id of an agent's address, from WIRE_FIRST_ID. */
uint32_t sites_add(struct sites *sites, const struct wire_site *site, int64_t now);

/*
 * Asks for lines and takes the answers; never blocks. Returns when the oldest address that still
 * lacks its answer was added, or 0 if there is none.
 */
int64_t sites_advance(struct sites *sites);

/* Replaces addresses by sites. One that lacks its line becomes a site that is renamed later. */
void sites_assign(struct sites *sites, struct wire_batch *frame);
