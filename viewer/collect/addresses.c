#include "collect/addresses.h"

#include "base/array.h"

#include <errno.h>
#include <ifaddrs.h>
#include <limits.h>
#include <net/if.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool address_text(const struct ifaddrs *interface, char text[INET6_ADDRSTRLEN])
{
    const struct sockaddr *address = interface->ifa_addr;
    if (!address || !(interface->ifa_flags & IFF_UP))
        return false;
    socklen_t size = address->sa_family == AF_INET    ? sizeof(struct sockaddr_in)
                     : address->sa_family == AF_INET6 ? sizeof(struct sockaddr_in6)
                                                      : 0;
    /* A link-local address comes with "%interface", which means nothing on another host. */
    return size && !getnameinfo(address, size, text, INET6_ADDRSTRLEN, NULL, 0, NI_NUMERICHOST) &&
           !strchr(text, '%');
}

/* Adds the addresses of one interface, or of all if `name` is NULL. Returns whether it has any. */
static bool add_addresses(const struct ifaddrs *interfaces, const char *name,
                          struct wire_contact *contact)
{
    bool found = false;
    for (const struct ifaddrs *interface = interfaces; interface; interface = interface->ifa_next) {
        char text[INET6_ADDRSTRLEN];
        if (!address_text(interface, text) ||
            (name ? strcmp(name, interface->ifa_name) != 0 && strcmp(name, text) != 0
                  : (interface->ifa_flags & IFF_LOOPBACK) != 0))
            continue;
        found = true;
        size_t known = 0;
        while (known < contact->address_count && strcmp(contact->addresses[known], text) != 0)
            known++;
        if (known == contact->address_count && known < WIRE_MAX_ADDRESSES)
            memcpy(contact->addresses[contact->address_count++], text, sizeof text);
    }
    return found;
}

bool addresses_find(const char *wanted, struct wire_contact *contact, struct error *error)
{
    struct ifaddrs *interfaces;
    if (getifaddrs(&interfaces) != 0)
        return error_set(error, "cannot list this host's interfaces: %s", strerror(errno));
    bool found = true;
    char *names = wanted ? array_text(wanted) : NULL, *rest = names;
    if (!wanted)
        add_addresses(interfaces, NULL, contact);
    for (const char *name; found && (name = strsep(&rest, ","));)
        found = add_addresses(interfaces, name, contact) ||
                error_set(error,
                          "'%s' is no interface or address of this host that is up; "
                          "`ip -brief address` lists them",
                          name);
    free(names);
    freeifaddrs(interfaces);
    return found;
}
