#include "collect/inbox.h"

#include "base/array.h"
#include "base/host.h"
#include "base/path.h"
#include "collect/accept_guard.h"
#include "launch/launchers.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define GATE "inproc://zeromq.zap.01"

enum {
    ZEROMQ_DESCRIPTORS = 12, /* ZeroMQ aborts if it cannot get its own */
    RELAY_ABOVE = 1024,      /* ranks */
    BACKLOG_PER_AGENT = 64,  /* messages; the rest wait in the agents */
    HANDSHAKE_MILLISECONDS = 120000,
};

/* The frames of a request to the gate (ZeroMQ RFC 27) that matter. */
enum { GATE_REQUEST_ID = 1, GATE_MECHANISM = 5, GATE_KEY, GATE_FRAMES };

static bool set_number(void *socket, int option, int value)
{
    return zmq_setsockopt(socket, option, &value, sizeof value) == 0;
}

/* ZeroMQ gives a listener the options that the socket has at that moment. */
static bool hand_over(struct inbox *inbox, int listener, const char *endpoint)
{
    return set_number(inbox->agents, ZMQ_USE_FD, listener) &&
           zmq_bind(inbox->agents, endpoint) == 0;
}

static bool open_sockets(struct inbox *inbox)
{
    inbox->context = zmq_ctx_new();
    if (!inbox->context || zmq_ctx_set(inbox->context, ZMQ_BLOCKY, false) != 0)
        return false;
    inbox->agents = zmq_socket(inbox->context, ZMQ_ROUTER);
    inbox->gate = zmq_socket(inbox->context, ZMQ_REP);
    int64_t largest = WIRE_MAX_MESSAGE;
    char endpoint[128];
    snprintf(endpoint, sizeof endpoint, "ipc://%s", inbox->contact.socket);
    return inbox->agents && inbox->gate && zmq_bind(inbox->gate, GATE) == 0 &&
           zmq_setsockopt(inbox->agents, ZMQ_MAXMSGSIZE, &largest, sizeof largest) == 0 &&
           set_number(inbox->agents, ZMQ_RCVHWM, BACKLOG_PER_AGENT) &&
           set_number(inbox->agents, ZMQ_HANDSHAKE_IVL, HANDSHAKE_MILLISECONDS) &&
           hand_over(inbox, inbox->listeners.local, endpoint);
}

static bool require_keys(struct inbox *inbox)
{
    struct wire_contact *contact = &inbox->contact;
    char secret[WIRE_KEY_TEXT];
    return zmq_curve_keypair(contact->server_key, secret) == 0 &&
           zmq_curve_keypair(contact->public_key, contact->secret_key) == 0 &&
           zmq_z85_decode(inbox->client_key, contact->public_key) &&
           set_number(inbox->agents, ZMQ_CURVE_SERVER, true) &&
           zmq_setsockopt(inbox->agents, ZMQ_CURVE_SECRETKEY, secret, sizeof secret) == 0 &&
           zmq_setsockopt(inbox->agents, ZMQ_ZAP_DOMAIN, "mpitop", strlen("mpitop")) == 0 &&
           set_number(inbox->agents, ZMQ_TCP_KEEPALIVE, true);
}

static bool open_tcp(struct inbox *inbox, const struct job_options *options, struct error *error)
{
    struct wire_contact *contact = &inbox->contact;
    if (!listeners_find_addresses(options, contact, error))
        return false;
    if (contact->address_count == 0)
        return true;
    if (!require_keys(inbox))
        return error_set(error,
                         "this ZeroMQ was built without CURVE, and TCP is never used without");
    if (!listeners_open_tcp(&inbox->listeners, options, contact, error))
        return false;
    for (size_t i = 0; i < contact->address_count; i++) {
        /* Only a name for it: the listener is already bound. */
        char endpoint[64];
        snprintf(endpoint, sizeof endpoint, "tcp://127.0.0.1:%zu", i + 1);
        if (!hand_over(inbox, inbox->listeners.tcp[i], endpoint))
            return error_set(error, "cannot listen on TCP: %s", zmq_strerror(errno));
    }
    return true;
}

/* A connection takes a descriptor, and the usual soft limit is 1,024. */
static bool raise_descriptor_limit(struct wire_contact *contact, struct error *error)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);

    const char *chosen = getenv("MPITOP_RELAY_ABOVE");
    unsigned long above =
        chosen && *chosen ? strtoul(chosen, NULL, 10) : MIN(RELAY_ABOVE, limit.rlim_max / 2);
    contact->relay_above = (int32_t)MIN(above, INT32_MAX);
    return host_has_descriptors(ZEROMQ_DESCRIPTORS) ||
           error_set(error, "the collector has too few descriptors; raise `ulimit -Hn`");
}

bool inbox_open(struct inbox *inbox, const struct job_options *options, struct error *error)
{
    *inbox =
        (struct inbox){.contact = {.trace = options->trace, .network = host_network_identity()},
                       .listeners.folder = -1};
    accept_guard_prepare();
    for (int i = 0; i < INBOX_FRAMES; i++)
        zmq_msg_init(&inbox->frames[i]);
    if (!raise_descriptor_limit(&inbox->contact, error) ||
        !listeners_open_local(&inbox->listeners, &inbox->contact, error))
        return false;
    if (!open_sockets(inbox))
        return error_set(error, "cannot start ZeroMQ: %s", zmq_strerror(errno));

    bool pinned = options->interface || options->first_port;
    if (options->local || (!pinned && !launchers_may_leave_host(options->argv)) ||
        open_tcp(inbox, options, pinned ? error : &inbox->limited))
        return true;
    inbox->contact.address_count = 0;
    return !pinned;
}

void inbox_close(struct inbox *inbox)
{
    if (inbox->contact.socket[0])
        path_remove_with_folder(inbox->contact.socket);
    for (int i = 0; i < INBOX_FRAMES; i++)
        zmq_msg_close(&inbox->frames[i]);
    arrfree(inbox->answer);
    void *sockets[] = {inbox->agents, inbox->gate};
    for (size_t i = 0; i < COUNT_OF(sockets); i++)
        if (sockets[i])
            zmq_close(sockets[i]);
    if (inbox->context)
        zmq_ctx_term(inbox->context);
    close(inbox->listeners.folder);
}

void inbox_poll_items(const struct inbox *inbox, zmq_pollitem_t items[INBOX_POLL_ITEMS])
{
    items[0] = (zmq_pollitem_t){.socket = inbox->agents, .events = ZMQ_POLLIN};
    items[1] = (zmq_pollitem_t){.socket = inbox->gate, .events = ZMQ_POLLIN};
}

static bool has_more(void *socket)
{
    int more = 0;
    zmq_getsockopt(socket, ZMQ_RCVMORE, &more, &(size_t){sizeof more});
    return more;
}

/* Returns false if nobody is waiting. */
static bool check_next_key(struct inbox *inbox)
{
    char frames[GATE_FRAMES + 1][sizeof inbox->client_key];
    int sizes[GATE_FRAMES + 1] = {0}, count = 0;
    do {
        sizes[count] = zmq_recv(inbox->gate, frames[count], sizeof frames[0], ZMQ_DONTWAIT);
        if (sizes[count] < 0)
            return false;
        count += count < GATE_FRAMES;
    } while (has_more(inbox->gate));

    bool admitted = sizes[GATE_MECHANISM] == 5 && !memcmp(frames[GATE_MECHANISM], "CURVE", 5) &&
                    sizes[GATE_KEY] == sizeof inbox->client_key &&
                    !memcmp(frames[GATE_KEY], inbox->client_key, sizeof inbox->client_key);
    size_t id_size = (size_t)sizes[GATE_REQUEST_ID];
    zmq_send(inbox->gate, "1.0", 3, ZMQ_SNDMORE);
    zmq_send(inbox->gate, frames[GATE_REQUEST_ID], id_size < sizeof frames[0] ? id_size : 0,
             ZMQ_SNDMORE);
    zmq_send(inbox->gate, admitted ? "200" : "400", 3, ZMQ_SNDMORE);
    zmq_send(inbox->gate, "", 0, ZMQ_SNDMORE); /* the status in words */
    zmq_send(inbox->gate, "", 0, ZMQ_SNDMORE); /* the user */
    zmq_send(inbox->gate, "", 0, 0);           /* metadata */
    return true;
}

void inbox_admit(struct inbox *inbox)
{
    while (check_next_key(inbox))
        continue;
}

bool inbox_receive(struct inbox *inbox, struct wire_reader *bytes)
{
    zmq_msg_t *frame;
    int count = 0;
    do {
        frame = &inbox->frames[MIN(count, INBOX_FRAMES - 1)];
        if (zmq_msg_recv(frame, inbox->agents, ZMQ_DONTWAIT) < 0)
            return false;
        count += count <= INBOX_FRAMES;
    } while (zmq_msg_more(frame));

    /* One with more frames is passed on as empty, which is malformed. */
    inbox->frame_count = MIN(count, INBOX_FRAMES);
    *bytes = wire_reader_of(zmq_msg_data(frame), count <= INBOX_FRAMES ? zmq_msg_size(frame) : 0);
    return true;
}

void inbox_answer(struct inbox *inbox, const struct wire_ack *ack)
{
    arrclear(inbox->answer);
    wire_ack_encode(&inbox->answer, ack);
    for (int i = 0; i < inbox->frame_count - 1; i++)
        zmq_msg_send(&inbox->frames[i], inbox->agents, ZMQ_SNDMORE | ZMQ_DONTWAIT);
    zmq_send(inbox->agents, inbox->answer, arrlenu(inbox->answer), ZMQ_DONTWAIT);
}
