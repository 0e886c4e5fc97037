/* For the sender: what a thread is waiting for, as legs. */
#pragma once

#include "measure/meter.h"

/*
 * Appends the legs that the thread's call awaits to the stb_ds array `legs`. For a call on requests
 * it also completes `key`, since the thread looks them up only once the call has returned.
 */
void pending_awaited(struct wire_leg **legs, uint8_t **records, const struct activity *activity,
                     struct key *key);

/* Appends up to `most` of the process's other open requests. Returns whether there are more. */
bool pending_others(struct wire_leg **legs, uint8_t **records, const struct activity *awaiting,
                    uint32_t most);

/* Appends the last finished collective of the communicators that were used last. */
void pending_finished(struct wire_leg **legs, uint8_t **records);
