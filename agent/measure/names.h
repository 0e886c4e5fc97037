/*
 * For the sender: gives the measuring side's ids their ids on the wire. A thing gets its id, and a
 * record that says what it is, when a sample first refers to it.
 */
#pragma once

#include "measure/key.h"

/* Records are appended to the stb_ds array `records`. */
struct wire_key names_key(uint8_t **records, struct key key, uint16_t thread);
struct wire_leg names_leg(uint8_t **records, const struct leg *leg);
