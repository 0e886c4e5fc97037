#include "collect/sites.h"

#include "base/array.h"
#include "base/host.h"
#include "store/writer.h"

struct site_address {
    uint8_t *record; /* as the agent sent it, encoded; freed once answered */
    int64_t added;
    uint32_t site; /* WIRE_NONE until it has one */
};

void sites_open(struct sites *sites, struct writer *writer, struct symbols symbols)
{
    *sites = (struct sites){.writer = writer, .symbols = symbols};
}

void sites_close(struct sites *sites)
{
    symbols_stop(&sites->symbols);
    for (size_t i = 0; i < arrlenu(sites->addresses); i++)
        arrfree(sites->addresses[i].record);
    arrfree(sites->addresses);
    hmfree(sites->by_address);
    hmfree(sites->by_line);
}

uint32_t sites_add(struct sites *sites, const struct wire_site *site, int64_t now)
{
    uint64_t key = host_hash(host_hash_number(0, site->offset), site->build_id);
    key = host_hash(key, *site->build_id ? "" : site->module);
    uint32_t id = hmget(sites->by_address, key);
    if (id)
        return id;
    id = WIRE_FIRST_ID + arrlenu(sites->addresses);
    if (id >= CATALOG_MAX_ID)
        return WIRE_OTHER;

    struct site_address address = {.added = now};
    wire_record_encode(&address.record, &(struct wire_record){.kind = WIRE_SITE, .site = *site});
    arrput(sites->addresses, address);
    hmput(sites->by_address, key, id);
    return id;
}

static struct wire_site as_sent(const struct site_address *address)
{
    struct wire_reader reader = wire_reader_of(address->record, arrlenu(address->record));
    struct wire_record record;
    wire_record_decode(&reader, &record);
    return record.site;
}

static void write_site(struct sites *sites, struct site_address *address, struct wire_site site)
{
    if (!address->site)
        address->site = WIRE_FIRST_ID + sites->count++;
    site.id = address->site;
    writer_record(sites->writer, &(struct wire_record){.kind = WIRE_SITE, .site = site});
}

static void settle(struct sites *sites, struct site_address *address, const struct wire_site *site)
{
    uint64_t key =
        host_hash(host_hash(host_hash_number(0, site->line), site->file), site->function);
    uint32_t same_line = site->line ? hmget(sites->by_line, key) : WIRE_NONE;
    if (address->site || !same_line)
        write_site(sites, address, *site);
    if (same_line)
        address->site = same_line;
    else if (site->line)
        hmput(sites->by_line, key, address->site);
    arrfree(address->record);
}

int64_t sites_advance(struct sites *sites)
{
    struct wire_site site;
    while (symbols_answer(&sites->symbols, &site) && sites->answered < sites->asked)
        settle(sites, &sites->addresses[sites->answered++], &site);

    for (; sites->asked < arrlenu(sites->addresses); sites->asked++) {
        site = as_sent(&sites->addresses[sites->asked]);
        if (!symbols_ask(&sites->symbols, &site))
            break;
    }
    while (sites->symbols.socket < 0 && sites->answered < arrlenu(sites->addresses)) {
        struct site_address *address = &sites->addresses[sites->answered++];
        site = as_sent(address);
        settle(sites, address, &site);
        sites->asked = sites->answered;
    }
    return sites->answered < arrlenu(sites->addresses) ? sites->addresses[sites->answered].added
                                                       : 0;
}

static uint32_t site_of(struct sites *sites, uint32_t id)
{
    if (id < WIRE_FIRST_ID)
        return id;
    struct site_address *address = &sites->addresses[id - WIRE_FIRST_ID];
    if (!address->site)
        write_site(sites, address, as_sent(address));
    return address->site;
}

static void assign_key(void *sites, struct wire_key *key)
{
    key->site = site_of(sites, key->site);
    key->until = site_of(sites, key->until);
}

void sites_assign(struct sites *sites, struct wire_batch *frame)
{
    wire_batch_renumber(frame, assign_key, NULL, sites);
}
