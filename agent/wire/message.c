#include "wire/message.h"

#include "base/array.h"
#include "wire/codec.h"

#include <stdio.h>
#include <string.h>

/* Starts every message. It is raised whenever messages change, as in an upgrade under a job. */
enum { PROTOCOL = 0x6d7002 };

static const char hex_digits[] = "0123456789abcdef";

static void get_text(struct wire_reader *reader, char *text, size_t capacity)
{
    reader->failed |= (size_t)snprintf(text, capacity, "%s", wire_get_text(reader)) >= capacity;
}

void wire_contact_encode(char text[WIRE_CONTACT_TEXT], const struct wire_contact *contact)
{
    uint8_t *bytes = NULL;
    wire_put(&bytes, PROTOCOL);
    wire_put(&bytes, contact->network);
    wire_put(&bytes, contact->trace);
    wire_put(&bytes, (uint32_t)contact->relay_above);
    wire_put_text(&bytes, contact->socket);
    wire_put_text(&bytes, contact->server_key);
    wire_put_text(&bytes, contact->public_key);
    wire_put_text(&bytes, contact->secret_key);
    wire_put(&bytes, contact->port);
    wire_put(&bytes, contact->address_count);
    for (size_t i = 0; i < contact->address_count; i++)
        wire_put_text(&bytes, contact->addresses[i]);

    for (size_t i = 0; i < arrlenu(bytes); i++) {
        *text++ = hex_digits[bytes[i] >> 4];
        *text++ = hex_digits[bytes[i] & 15];
    }
    *text = '\0';
    arrfree(bytes);
}

bool wire_contact_decode(const char *text, struct wire_contact *contact)
{
    uint8_t bytes[WIRE_CONTACT_TEXT / 2];
    size_t size = strspn(text, hex_digits) / 2;
    if (size > sizeof bytes || text[2 * size])
        return false;
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)((strchr(hex_digits, text[2 * i]) - hex_digits) << 4 |
                             (strchr(hex_digits, text[2 * i + 1]) - hex_digits));

    struct wire_reader reader = wire_reader_of(bytes, size);
    if (wire_get(&reader) != PROTOCOL)
        return false;
    contact->network = wire_get(&reader);
    contact->trace = wire_get_up_to(&reader, 1);
    contact->relay_above = (int32_t)wire_get_up_to(&reader, INT32_MAX);
    get_text(&reader, contact->socket, sizeof contact->socket);
    get_text(&reader, contact->server_key, sizeof contact->server_key);
    get_text(&reader, contact->public_key, sizeof contact->public_key);
    get_text(&reader, contact->secret_key, sizeof contact->secret_key);
    contact->port = (uint16_t)wire_get_up_to(&reader, UINT16_MAX);
    contact->address_count = wire_get_up_to(&reader, WIRE_MAX_ADDRESSES);
    for (size_t i = 0; i < contact->address_count; i++)
        get_text(&reader, contact->addresses[i], sizeof contact->addresses[i]);
    return !reader.failed;
}

void wire_message_encode(uint8_t **bytes, const struct wire_message *message)
{
    wire_put(bytes, PROTOCOL);
    wire_put(bytes, message->sender);
    wire_put(bytes, message->clock);
    wire_put(bytes, message->world);
    wire_put(bytes, message->kind);
    wire_put(bytes, message->sequence);
    wire_put(bytes, message->unanswered);
    wire_put(bytes, message->sent);
    wire_put(bytes, message->ack_sent);
    wire_put(bytes, message->ack_heard);
    wire_put_bytes(bytes, message->part.at, wire_left(&message->part));
}

bool wire_message_decode(struct wire_reader bytes, struct wire_message *message)
{
    if (wire_get(&bytes) != PROTOCOL)
        return false;
    message->sender = wire_get(&bytes);
    message->clock = wire_get(&bytes);
    message->world = wire_get(&bytes);
    message->kind = (enum wire_message_kind)wire_get_up_to(&bytes, WIRE_MESSAGE_KINDS - 1);
    message->sequence = wire_get(&bytes);
    message->unanswered = wire_get_up_to(&bytes, 1);
    message->sent = wire_get_up_to(&bytes, WIRE_MAX_VALUE);
    message->ack_sent = wire_get_up_to(&bytes, WIRE_MAX_VALUE);
    message->ack_heard = wire_get_up_to(&bytes, WIRE_MAX_VALUE);
    message->part = bytes;
    return !bytes.failed && wire_left(&bytes) <= WIRE_MAX_PART;
}

void wire_ack_encode(uint8_t **bytes, const struct wire_ack *ack)
{
    wire_put(bytes, PROTOCOL);
    wire_put(bytes, ack->taken);
    wire_put(bytes, ack->answered);
    wire_put(bytes, ack->echo);
    wire_put(bytes, ack->sent);
    wire_put(bytes, wire_fold(ack->offset));
    wire_put(bytes, ack->interval);
    wire_put(bytes, ack->probe);
}

bool wire_ack_decode(struct wire_reader bytes, struct wire_ack *ack)
{
    if (wire_get(&bytes) != PROTOCOL)
        return false;
    ack->taken = wire_get(&bytes);
    ack->answered = wire_get(&bytes);
    ack->echo = wire_get_up_to(&bytes, WIRE_MAX_VALUE);
    ack->sent = wire_get_up_to(&bytes, WIRE_MAX_VALUE);
    ack->offset = wire_unfold(wire_get_up_to(&bytes, 2 * WIRE_MAX_VALUE));
    ack->interval = wire_get_up_to(&bytes, 60 * SECOND);
    ack->probe = wire_get_up_to(&bytes, 1);
    return !bytes.failed && ack->interval >= MILLISECOND;
}

void wire_report_encode(uint8_t **bytes, const struct wire_report *report)
{
    wire_put(bytes, report->lost);
    wire_put(bytes, wire_left(&report->records));
    wire_put_bytes(bytes, report->records.at, wire_left(&report->records));
    wire_batch_encode(bytes, &report->batch);
}

bool wire_report_decode(struct wire_reader bytes, struct wire_report *report)
{
    report->lost = wire_get_up_to(&bytes, UINT32_MAX);
    report->records = wire_get_bytes(&bytes, wire_get(&bytes));
    return !bytes.failed && wire_batch_decode(&bytes, &report->batch) &&
           arrlenu(report->batch.samples) <= 1;
}
