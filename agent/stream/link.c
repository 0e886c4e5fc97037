#include "stream/link.h"

#include "base/array.h"
#include "stream/sockets.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zmq.h>

#define RELAY_HEAD_START (20 * SECOND)
#define NEAR_HEAD_START  (2 * SECOND)
#define FAR_HEAD_START   (200 * MILLISECOND)

enum { MAX_ACK = 128 };

enum distance { HERE, NEAR, FAR };

static const uint8_t *bytes_of(const struct sockaddr *address, int family)
{
    if (family == AF_INET)
        return (const uint8_t *)&((const struct sockaddr_in *)(const void *)address)->sin_addr;
    return ((const struct sockaddr_in6 *)(const void *)address)->sin6_addr.s6_addr;
}

static enum distance distance_to(const char *address, const struct ifaddrs *interfaces)
{
    int family = strchr(address, ':') ? AF_INET6 : AF_INET;
    size_t size = family == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr);
    uint8_t target[sizeof(struct in6_addr)] = {0};
    inet_pton(family, address, target);

    enum distance distance = FAR;
    for (const struct ifaddrs *own = interfaces; own; own = own->ifa_next) {
        if (!own->ifa_addr || !own->ifa_netmask || own->ifa_addr->sa_family != family)
            continue;
        const uint8_t *bytes = bytes_of(own->ifa_addr, family);
        const uint8_t *mask = bytes_of(own->ifa_netmask, family);
        if (memcmp(bytes, target, size) == 0)
            return HERE;
        uint8_t differing = 0;
        for (size_t i = 0; i < size; i++)
            differing |= (bytes[i] ^ target[i]) & mask[i];
        if (!differing)
            distance = NEAR;
    }
    return distance;
}

static void add_addresses(struct route **routes, const struct wire_contact *contact,
                          const struct ifaddrs *interfaces, enum distance distance)
{
    for (size_t i = 0; i < contact->address_count; i++) {
        const char *address = contact->addresses[i];
        if (distance_to(address, interfaces) != distance)
            continue;
        struct route route = {.near = distance != FAR};
        bool six = strchr(address, ':');
        snprintf(route.endpoint, sizeof route.endpoint, "tcp://%s%s%s:%u", six ? "[" : "", address,
                 six ? "]" : "", contact->port);
        arrput(*routes, route);
    }
}

struct route *link_routes(const struct wire_contact *contact, const struct ifaddrs *interfaces,
                          bool same_network)
{
    /* A container may share the collector's network and not its files, or the reverse. */
    bool socket_visible = access(contact->socket, W_OK) == 0;
    struct route *routes = NULL;
    if (!same_network) {
        add_addresses(&routes, contact, interfaces, NEAR);
        add_addresses(&routes, contact, interfaces, FAR);
    } else if (!socket_visible) {
        add_addresses(&routes, contact, interfaces, HERE);
    }
    if (!routes && socket_visible) {
        struct route route = {.near = true};
        snprintf(route.endpoint, sizeof route.endpoint, "ipc://%s", contact->socket);
        arrput(routes, route);
    }
    return routes;
}

static struct route *find_routes(const struct wire_contact *contact)
{
    struct ifaddrs *interfaces = NULL;
    if (contact->address_count && getifaddrs(&interfaces) != 0)
        interfaces = NULL;
    struct route *routes =
        link_routes(contact, interfaces, contact->network == host_network_identity());
    if (interfaces)
        freeifaddrs(interfaces);
    return routes;
}

static void close_sockets(struct link *link, const void *spared)
{
    for (size_t i = 0; i < arrlenu(link->sockets); i++)
        if (link->sockets[i] && link->sockets[i] != spared)
            zmq_close(link->sockets[i]);
    arrclear(link->sockets);
}

void link_open(struct link *link, void *context, const struct wire_contact *contact, bool relayed,
               uint64_t group)
{
    *link = (struct link){.context = context, .contact = contact};
    relay_open(&link->relay, contact, group);
    link->routes = find_routes(contact);
    if (relayed && relay_possible() && link->routes &&
        strncmp(link->routes[0].endpoint, "tcp:", 4) == 0 && !relay_claim(&link->relay)) {
        struct route relay = {.near = true};
        memcpy(relay.endpoint, link->relay.endpoint, sizeof link->relay.endpoint);
        arrins(link->routes, 0, relay);
    }
    link_widen(link);
}

void link_close(struct link *link)
{
    if (link->contact)
        relay_close(&link->relay);
    close_sockets(link, NULL);
    arrfree(link->sockets);
    arrfree(link->routes);
}

void link_widen(struct link *link)
{
    size_t next = arrlenu(link->sockets);
    if (next == arrlenu(link->routes))
        return;
    arrput(link->sockets, NULL); /* first, so that running out of memory leaks no socket */
    link->sockets[next] =
        sockets_connect(link->context, link->contact, link->routes[next].endpoint);
}

int64_t link_head_start(const struct link *link)
{
    size_t open = arrlenu(link->sockets);
    if (open == arrlenu(link->routes))
        return -1;
    if (link_relayed(link))
        return RELAY_HEAD_START;
    return link->routes[open - 1].near ? NEAR_HEAD_START : FAR_HEAD_START;
}

void link_reset(struct link *link)
{
    size_t count = arrlenu(link->sockets);
    relay_pause(&link->relay);
    close_sockets(link, NULL);
    while (count--)
        link_widen(link);
}

bool link_relayed(const struct link *link)
{
    return link->routes && arrlenu(link->sockets) == 1 &&
           strcmp(link->routes[0].endpoint, link->relay.endpoint) == 0;
}

bool link_take_over(struct link *link)
{
    if (!relay_possible() || !relay_claim(&link->relay))
        return false;
    arrdel(link->routes, 0);
    link_reset(link);
    return true;
}

void link_send(struct link *link, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < arrlenu(link->sockets); i++)
        if (link->sockets[i])
            zmq_send(link->sockets[i], bytes, size, ZMQ_DONTWAIT);
}

static void keep_only(struct link *link, size_t index)
{
    void *socket = link->sockets[index];
    close_sockets(link, socket);
    arrput(link->sockets, socket);
    struct route route = link->routes[index];
    link->routes[index] = link->routes[0];
    link->routes[0] = route;
}

bool link_receive(struct link *link, struct wire_ack *ack)
{
    for (size_t i = 0; i < arrlenu(link->sockets); i++) {
        uint8_t bytes[MAX_ACK];
        int size = link->sockets[i] ? zmq_recv(link->sockets[i], bytes, MAX_ACK, ZMQ_DONTWAIT) : -1;
        if (size < 0 || size > MAX_ACK || !wire_ack_decode(wire_reader_of(bytes, size), ack))
            continue;
        keep_only(link, i);
        relay_start(&link->relay, link->contact, link->routes[0].endpoint);
        relay_clients(&link->relay);
        return true;
    }
    return false;
}

void link_wait(struct link *link, int64_t timeout)
{
    zmq_pollitem_t items[WIRE_MAX_ADDRESSES + 1];
    int count = 0;
    for (size_t i = 0; i < arrlenu(link->sockets); i++)
        if (link->sockets[i])
            items[count++] = (zmq_pollitem_t){.socket = link->sockets[i], .events = ZMQ_POLLIN};
    zmq_poll(items, count, timeout > 0 ? (timeout + MILLISECOND - 1) / MILLISECOND : 0);
}
