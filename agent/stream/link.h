/*
 * The ZeroMQ connection to the collector. It opens one route after the other until one answers, and
 * keeps that one. Nothing here blocks but link_wait(), and what cannot be sent is dropped.
 */
#pragma once

#include "stream/route.h"

struct link {
    void *context;
    const struct wire_contact *contact;
    struct route *routes;
    void **sockets; /* of the first routes; NULL where one could not be opened */
};

void link_open(struct link *link, void *context, const struct wire_contact *contact);
void link_close(struct link *link);

/* Opens the next route. Returns how long to give it before the one after, or -1 if it is the last.
 */
int64_t link_widen(struct link *link);

/* Replaces the connections: TCP may take minutes to notice that one is dead, or is back. */
void link_reset(struct link *link);

void link_send(struct link *link, const uint8_t *bytes, size_t size);
bool link_receive(struct link *link, struct wire_ack *ack);

/* Returns once there may be something to receive, or after `timeout` nanoseconds. */
void link_wait(struct link *link, int64_t timeout);
