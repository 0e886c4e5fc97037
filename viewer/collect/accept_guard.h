/*
 * Turns connections away when the collector is out of descriptors. Left to itself, ZeroMQ aborts if
 * it cannot accept a local connection, and tries for ever at full speed on TCP; it offers no hook,
 * so this module stands in for accept4().
 */
#pragma once

#include <stdbool.h>

/* Sets aside the descriptor that it takes to accept a connection and close it. */
void accept_guard_prepare(void);

/* Whether a connection was turned away. */
bool accept_guard_refused(void);
