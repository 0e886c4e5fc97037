#include "stream/route.h"

#include "base/array.h"
#include "base/host.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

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

struct route *route_list(const struct wire_contact *contact, const struct ifaddrs *interfaces,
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

struct route *route_find(const struct wire_contact *contact)
{
    struct ifaddrs *interfaces = NULL;
    if (contact->address_count && getifaddrs(&interfaces) != 0)
        interfaces = NULL;
    struct route *routes =
        route_list(contact, interfaces, contact->network == host_network_identity());
    if (interfaces)
        freeifaddrs(interfaces);
    return routes;
}
