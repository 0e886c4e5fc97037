/* ZeroMQ sockets as an agent wants them: they never linger, and take nothing large. */
#pragma once

#include "wire/message.h"

/* Returns NULL on failure. An endpoint that is no file is reached with CURVE. */
void *sockets_connect(void *context, const struct wire_contact *contact, const char *endpoint);

/* A relay's ROUTER, on a listening descriptor that it takes over. Returns NULL on failure. */
void *sockets_serve(void *context, const struct wire_contact *contact, int listener,
                    const char *monitor);
