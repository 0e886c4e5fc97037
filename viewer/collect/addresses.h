/* The addresses by which ranks on other hosts can reach this one. */
#pragma once

#include "base/error.h"
#include "wire/message.h"

/*
 * Fills in the contact's addresses: those of the interfaces in `wanted`, a list of names or
 * addresses with commas between, or if that is NULL all but loopback and link-local ones.
 */
bool addresses_find(const char *wanted, struct wire_contact *contact, struct error *error);
