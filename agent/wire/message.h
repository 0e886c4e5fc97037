/*
 * What agents and the collector say to each other. An agent numbers its messages and keeps each
 * until it is acknowledged; the collector takes only the next in sequence, and says so.
 * Both directions carry times, from which the collector bounds the offset between the two clocks.
 * Decoding is safe on any bytes.
 */
#pragma once

#include "wire/batch.h"

#include <netinet/in.h>

/* Open MPI forwards variables with this prefix to other hosts, and not on a command line. */
#define WIRE_CONTACT_VARIABLE "OMPI_MPITOP_COLLECTOR"

enum {
    WIRE_MAX_PART = 1 << 20,                /* of a report, in one message */
    WIRE_MAX_MESSAGE = WIRE_MAX_PART + 256, /* with its envelope */
    WIRE_MAX_REPORT = 256 << 20,
    WIRE_MAX_ADDRESSES = 16,
    WIRE_KEY_TEXT = 41, /* a CURVE key in Z85, with its NUL */
};

/* How to reach the collector. It holds a secret, so it travels only in the job's environment. */
struct wire_contact {
    char server_key[WIRE_KEY_TEXT], public_key[WIRE_KEY_TEXT], secret_key[WIRE_KEY_TEXT];
    char socket[108]; /* the path of the ipc socket */
    uint64_t network; /* the collector's host_network_identity() */
    bool trace;
    int32_t relay_above; /* ranks in a world, past which those of a host share a connection */
    uint16_t port;
    size_t address_count;
    char addresses[WIRE_MAX_ADDRESSES][INET6_ADDRSTRLEN];
};

enum { WIRE_CONTACT_TEXT = 2 * sizeof(struct wire_contact) + 64 };

/* As hexadecimal digits, which no shell or launcher can mangle. */
void wire_contact_encode(char text[WIRE_CONTACT_TEXT], const struct wire_contact *contact);
bool wire_contact_decode(const char *text, struct wire_contact *contact);

enum wire_message_kind {
    WIRE_PROBE, /* only asks for an answer; its sequence is that of the last message sent */
    WIRE_PART,  /* of a report that goes on in the next message */
    WIRE_LAST_PART,
    WIRE_MESSAGE_KINDS
};

struct wire_message {
    uint64_t sender; /* random, and the same over reconnects */
    uint64_t clock;  /* host_clock_identity() */
    uint64_t world;  /* equal for the ranks of one launch; 0 if unknown */
    enum wire_message_kind kind;
    uint64_t sequence; /* from 1 */
    bool unanswered;   /* needs no answer, unless it is out of sequence */
    int64_t sent;
    int64_t ack_sent, ack_heard; /* the latest acknowledgement, on either clock; 0 before one */
    struct wire_reader part;
};

struct wire_ack {
    uint64_t taken;    /* the collector has every message up to this one */
    uint64_t answered; /* the sequence of the message that this answers */
    int64_t echo;      /* when that was sent */
    int64_t sent;
    int64_t offset;   /* add it to the agent's clock to get the recording's */
    int64_t interval; /* harvest at its multiples on the recording's clock */
    bool probe;       /* the offset is still uncertain: probe again before reporting */
};

/* One harvest. It has a sample, unless it only brings a note. */
struct wire_report {
    int64_t lost; /* intervals skipped so far */
    struct wire_reader records;
    struct wire_batch batch;
};

/* Each appends to a stb_ds array of bytes. */
void wire_message_encode(uint8_t **bytes, const struct wire_message *message);
void wire_ack_encode(uint8_t **bytes, const struct wire_ack *ack);
void wire_report_encode(uint8_t **bytes, const struct wire_report *report);

/* The results point into `bytes`. A report's batch is replaced, and keeps its memory. */
bool wire_message_decode(struct wire_reader bytes, struct wire_message *message);
bool wire_ack_decode(struct wire_reader bytes, struct wire_ack *ack);
bool wire_report_decode(struct wire_reader bytes, struct wire_report *report);
