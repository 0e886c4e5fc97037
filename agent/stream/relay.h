/*
 * In a large job, one rank of each host passes on the messages of the others, with ZeroMQ's proxy:
 * connections cost the collector more than samples do. The relay is whichever rank binds its name
 * first. It keeps no state, so when it ends another takes the name, and the ranks send again.
 */
#pragma once

#include "wire/message.h"

#include <pthread.h>

enum { RELAY_THREADS = 3 };

struct relay {
    char endpoint[48]; /* an abstract socket, which leaves no file behind */
    int listener;      /* -1 unless this process has the name */
    void *context;     /* NULL unless it is relaying */
    void *ranks, *collector, *events;
    pthread_t thread;
    int clients;
};

/* Whether the descriptor limit suits a relay: ZeroMQ aborts if it cannot accept a rank. */
bool relay_possible(void);

/* `group` is equal for the ranks that share a relay. */
void relay_open(struct relay *relay, const struct wire_contact *contact, uint64_t group);
void relay_close(struct relay *relay);

/* Takes the name if it is free. Others can then connect, and wait until relay_start(). */
bool relay_claim(struct relay *relay);

/* Does nothing unless this process has the name. If it cannot relay, it gives the name up. */
void relay_start(struct relay *relay, const struct wire_contact *contact, const char *collector);
void relay_pause(struct relay *relay);

/* The ranks that are connected. Call it now and then, or news of them piles up. */
int relay_clients(struct relay *relay);
