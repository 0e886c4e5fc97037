#include "stream/link.h"

#include "wire/array.h"

#include <string.h>
#include <zmq.h>

#define NEAR_HEAD_START (2 * WIRE_SECOND)
#define FAR_HEAD_START  (200 * WIRE_MILLISECOND)

enum { MAX_ACK = 128 };

static bool set_number(void *socket, int option, int value)
{
    return zmq_setsockopt(socket, option, &value, sizeof value) == 0;
}

static bool set_keys(void *socket, const struct wire_contact *contact)
{
    return zmq_setsockopt(socket, ZMQ_CURVE_SERVERKEY, contact->server_key, WIRE_KEY_TEXT) == 0 &&
           zmq_setsockopt(socket, ZMQ_CURVE_PUBLICKEY, contact->public_key, WIRE_KEY_TEXT) == 0 &&
           zmq_setsockopt(socket, ZMQ_CURVE_SECRETKEY, contact->secret_key, WIRE_KEY_TEXT) == 0;
}

static void *connect_to(const struct link *link, const char *endpoint)
{
    void *socket = zmq_socket(link->context, ZMQ_DEALER);
    if (!socket)
        return NULL;
    /* The size limit covers the handshake, whose messages are larger than an acknowledgement. */
    int64_t largest = 1024;
    bool tcp = strncmp(endpoint, "tcp:", 4) == 0;
    if (set_number(socket, ZMQ_LINGER, 0) && set_number(socket, ZMQ_RECONNECT_IVL_MAX, 1000) &&
        set_number(socket, ZMQ_HANDSHAKE_IVL, 0) &&
        set_number(socket, ZMQ_IPV6, strchr(endpoint, '[') != NULL) &&
        zmq_setsockopt(socket, ZMQ_MAXMSGSIZE, &largest, sizeof largest) == 0 &&
        (!tcp || set_keys(socket, link->contact)) && zmq_connect(socket, endpoint) == 0)
        return socket;
    zmq_close(socket);
    return NULL;
}

static void close_sockets(struct link *link, const void *spared)
{
    for (size_t i = 0; i < arrlenu(link->sockets); i++)
        if (link->sockets[i] && link->sockets[i] != spared)
            zmq_close(link->sockets[i]);
    arrclear(link->sockets);
}

void link_open(struct link *link, void *context, const struct wire_contact *contact)
{
    *link = (struct link){.context = context, .contact = contact, .routes = route_find(contact)};
}

void link_close(struct link *link)
{
    close_sockets(link, NULL);
    arrfree(link->sockets);
    arrfree(link->routes);
}

int64_t link_widen(struct link *link)
{
    size_t next = arrlenu(link->sockets);
    if (next == arrlenu(link->routes))
        return -1;
    arrput(link->sockets, NULL); /* first, so that running out of memory leaks no socket */
    link->sockets[next] = connect_to(link, link->routes[next].endpoint);
    if (next + 1 == arrlenu(link->routes))
        return -1;
    return link->routes[next].near ? NEAR_HEAD_START : FAR_HEAD_START;
}

void link_reset(struct link *link)
{
    size_t count = arrlenu(link->sockets);
    close_sockets(link, NULL);
    while (count--)
        link_widen(link);
}

void link_send(struct link *link, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < arrlenu(link->sockets); i++)
        if (link->sockets[i])
            zmq_send(link->sockets[i], bytes, size, ZMQ_DONTWAIT);
}

static void keep_only(struct link *link, size_t index)
{
    void *socket = link->sockets[index];
    close_sockets(link, socket);
    arrput(link->sockets, socket);
    link->routes[0] = link->routes[index];
    arrsetlen(link->routes, 1);
}

bool link_receive(struct link *link, struct wire_ack *ack)
{
    for (size_t i = 0; i < arrlenu(link->sockets); i++) {
        uint8_t bytes[MAX_ACK];
        int size = link->sockets[i] ? zmq_recv(link->sockets[i], bytes, MAX_ACK, ZMQ_DONTWAIT) : -1;
        if (size < 0 || size > MAX_ACK || !wire_ack_decode(wire_reader_of(bytes, size), ack))
            continue;
        if (arrlenu(link->routes) > 1)
            keep_only(link, i);
        return true;
    }
    return false;
}

void link_wait(struct link *link, int64_t timeout)
{
    zmq_pollitem_t items[WIRE_MAX_ADDRESSES];
    int count = 0;
    for (size_t i = 0; i < arrlenu(link->sockets); i++)
        if (link->sockets[i])
            items[count++] = (zmq_pollitem_t){.socket = link->sockets[i], .events = ZMQ_POLLIN};
    zmq_poll(items, count, timeout > 0 ? (timeout + WIRE_MILLISECOND - 1) / WIRE_MILLISECOND : 0);
}
