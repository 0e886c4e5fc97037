/*
 * Turns agents' messages into the run's records and the next frame. It checks everything, so it is
 * safe on any bytes, and it knows no socket and no clock: `now` is always the recording's time.
 */
#pragma once

#include "collect/symbols.h"
#include "store/writer.h"
#include "wire/message.h"

struct intake;

struct intake_setup {
    struct writer *writer;
    struct symbols symbols; /* taken over; a socket of -1 leaves sites as agents name them */
    uint64_t clock;         /* the collector's host_clock_identity() */
    int64_t origin;         /* host_now() at the recording's time 0 */
};

struct intake *intake_new(const struct intake_setup *setup);
void intake_free(struct intake *intake);

/* Takes a message, and fills in the answer. Returns whether to send that. */
bool intake_message(struct intake *intake, struct wire_reader bytes, int64_t now,
                    struct wire_ack *ack);

/* Notes something that limits what the recording holds, once for each text. */
void intake_trouble(struct intake *intake, const char *text, int64_t now);

/* Whether every running process has reported up to `time`, but for any that fell silent. */
bool intake_reported(struct intake *intake, int64_t time);

/* Marks as vanished the running processes that were last heard before `time`. */
void intake_give_up(struct intake *intake, int64_t time);

/* Takes source lines that were found. Returns since when one has been awaited, or 0. */
int64_t intake_await_lines(struct intake *intake);

/*
 * Writes the records and samples that have come since the last time, with their wait states. A
 * trace's samples are held until the next time, when the other ends of their calls are in.
 */
bool intake_write(struct intake *intake, struct error *error);

struct intake_status {
    size_t running;   /* processes that have reported and not ended */
    size_t rows;      /* in the largest table of the unwritten frame */
    int64_t interval; /* that agents are told */
    int64_t silence;  /* after which a process counts as cut off */
    int lines;        /* a descriptor that is readable when source lines were found, or -1 */
};

struct intake_status intake_status(const struct intake *intake);
