/* The ways from this process to the collector, in the order in which to try them. */
#pragma once

#include "wire/message.h"

#include <ifaddrs.h>

struct route {
    char endpoint[128]; /* for zmq_connect() */
    bool near;          /* on this host, or on one of its subnets */
};

/*
 * Returns a stb_ds array. On the collector's host that is its ipc socket alone. Elsewhere it is the
 * collector's addresses, less those that `interfaces` hold too, such as a container bridge's: they
 * would lead back to this host.
 */
struct route *route_list(const struct wire_contact *contact, const struct ifaddrs *interfaces,
                         bool same_network);

/* route_list() for this process. */
struct route *route_find(const struct wire_contact *contact);
