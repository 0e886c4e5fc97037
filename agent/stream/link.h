/*
 * The ZeroMQ connection to the collector. It opens one route after the other until one answers, and
 * keeps that one. Only link_wait() waits for others, and what cannot be sent is dropped.
 */
#pragma once

#include "stream/relay.h"

#include <ifaddrs.h>

struct route {
    char endpoint[128]; /* for zmq_connect() */
    bool near;          /* on this host, or on one of its subnets */
};

/*
 * The ways to the collector, in the order in which to try them, as a stb_ds array. On the
 * collector's host that is its ipc socket alone. Elsewhere it is the collector's addresses, less
 * those that `interfaces` hold too, such as a container bridge's: they would lead back to this
 * host.
 */
struct route *link_routes(const struct wire_contact *contact, const struct ifaddrs *interfaces,
                          bool same_network);

struct link {
    void *context;
    const struct wire_contact *contact;
    struct route *routes;
    void **sockets; /* of the first routes; NULL where one could not be opened */
    struct relay relay;
};

/* With `relayed`, ranks of one `group` share a connection, if it is by TCP. */
void link_open(struct link *link, void *context, const struct wire_contact *contact, bool relayed,
               uint64_t group);
void link_close(struct link *link);

/* Opens the next route, if there is one. */
void link_widen(struct link *link);

/* How long to give the routes that are open before the next one, or -1 if there is no other. */
int64_t link_head_start(const struct link *link);

/* Replaces the connections: TCP may take minutes to notice that one is dead, or is back. */
void link_reset(struct link *link);

/* Whether messages go through another rank. */
bool link_relayed(const struct link *link);

/* If that rank is gone, takes its place and returns true. */
bool link_take_over(struct link *link);

void link_send(struct link *link, const uint8_t *bytes, size_t size);
bool link_receive(struct link *link, struct wire_ack *ack);

/* Returns once there may be something to receive, or after `timeout` nanoseconds. */
void link_wait(struct link *link, int64_t timeout);
