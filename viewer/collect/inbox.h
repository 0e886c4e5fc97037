/*
 * The collector's end of ZeroMQ. The local socket is guarded by its folder's permissions. Over TCP,
 * CURVE encrypts with keys made for this run, and only a client that holds the job's key gets in.
 */
#pragma once

#include "collect/listeners.h"

#include <zmq.h>

/* A message is the connection, the rank behind it if that is a relay, and the content. */
enum { INBOX_FRAMES = 3 };

struct inbox {
    struct wire_contact contact;
    struct error limited; /* why ranks on other hosts cannot report, or empty */
    struct listeners listeners;
    void *context;
    void *agents; /* a ROUTER */
    void *gate;   /* is asked about each client's key */
    uint8_t client_key[32];
    zmq_msg_t frames[INBOX_FRAMES]; /* of the last message */
    int frame_count;
    uint8_t *answer;
};

bool inbox_open(struct inbox *inbox, const struct job_options *options, struct error *error);
void inbox_close(struct inbox *inbox);

enum { INBOX_POLL_ITEMS = 2 };
void inbox_poll_items(const struct inbox *inbox, zmq_pollitem_t items[INBOX_POLL_ITEMS]);

/* Lets waiting clients in, or refuses them. */
void inbox_admit(struct inbox *inbox);

/* The next message, valid until the one after. Never blocks. */
bool inbox_receive(struct inbox *inbox, struct wire_reader *bytes);

/* Answers the last message. */
void inbox_answer(struct inbox *inbox, const struct wire_ack *ack);
