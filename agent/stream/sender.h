/*
 * A thread with a channel, inside someone else's process. ZeroMQ aborts when it cannot get a
 * descriptor or a thread, or when one of its descriptors is closed; so the thread gets a descriptor
 * table of its own, and gives up if there is no room. There is one such thread in a process.
 * It is named "mpitop" (ZeroMQ's two are "ZMQbg/...") and takes no signals. A descriptor opened on
 * it means nothing on the job's threads, and the reverse.
 */
#pragma once

#include "stream/channel.h"

/* The collector named in the environment, or NULL. */
const struct wire_contact *sender_contact(void);

/* Runs `work` on the thread, once, and then delivers what it has queued. Returns at once. */
void sender_start(void (*work)(struct channel *channel), int32_t ranks);

/* An agent's work: a sample each interval, and a last one when it is asked to return. */
void sender_stream(struct channel *channel);

/*
 * Asks the work to return, and waits for the delivery, but less than 2 s. Any thread may call it,
 * also more than once, without sender_start(), or in a forked child, which has no sender.
 */
void sender_stop(void);

/* For the work: sleeps until `deadline`, or until it is asked to return. */
void sender_sleep(int64_t deadline);
bool sender_stopping(void);
