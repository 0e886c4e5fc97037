/*
 * The sockets on which the collector accepts agents: one in a private folder for this host, and one
 * on each TCP address, all with one port.
 */
#pragma once

#include "launch/job.h"
#include "wire/message.h"

struct listeners {
    int folder; /* locked while the collector lives, so that others can tell what is stale */
    int local;
    int tcp[WIRE_MAX_ADDRESSES]; /* for the contact's addresses */
};

/* Makes the folder and its socket, after removing those of collectors that were killed. */
bool listeners_open_local(struct listeners *listeners, struct wire_contact *contact,
                          struct error *error);

/*
 * Fills in the addresses by which other hosts can reach this one: those of the interfaces that the
 * options or MPITOP_INTERFACE name, or else all but loopback and link-local ones.
 */
bool listeners_find_addresses(const struct job_options *options, struct wire_contact *contact,
                              struct error *error);

/* Listens on the contact's addresses, less any that cannot be bound, and sets its port. */
bool listeners_open_tcp(struct listeners *listeners, const struct job_options *options,
                        struct wire_contact *contact, struct error *error);
