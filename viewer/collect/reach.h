/* Whether a job's ranks may run on other hosts, and by which addresses they can reach this one. */
#pragma once

#include "wire/error.h"
#include "wire/message.h"

/*
 * False only if that is certain: the command is an MPI launcher, and no option, variable or file of
 * its own or of a scheduler names a host.
 */
bool reach_beyond_host(char *const *argv);

/* Whether the launchers on PATH have a setting with this in its name, in a file of their own. */
bool reach_configured(const char *setting);

/*
 * Fills in the contact's addresses: those of the interfaces in `wanted`, a list of names or
 * addresses with commas between, or if that is NULL all but loopback and link-local ones.
 */
bool reach_addresses(const char *wanted, struct wire_contact *contact, struct error *error);
