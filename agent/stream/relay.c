#include "stream/relay.h"

#include "base/array.h"
#include "base/host.h"
#include "stream/sockets.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/un.h>
#include <unistd.h>
#include <zmq.h>

#define ABSTRACT "ipc://@"
#define MONITOR  "inproc://relay"

enum { USUAL_LIMIT = 1024, OWN_DESCRIPTORS = 128 };

void relay_open(struct relay *relay, const struct wire_contact *contact, uint64_t group)
{
    *relay = (struct relay){.listener = -1};
    snprintf(relay->endpoint, sizeof relay->endpoint, ABSTRACT "mpitop-%016" PRIx64,
             host_hash(group, contact->server_key));
}

void relay_close(struct relay *relay)
{
    relay_pause(relay);
    if (relay->listener >= 0)
        close(relay->listener);
    relay->listener = -1;
}

bool relay_possible(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
           limit.rlim_cur >=
               (rlim_t)MAX(USUAL_LIMIT, sysconf(_SC_NPROCESSORS_CONF) + OWN_DESCRIPTORS);
}

bool relay_claim(struct relay *relay)
{

    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int length = snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "%s",
                          relay->endpoint + strlen(ABSTRACT));
    relay->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (bind(relay->listener, (const struct sockaddr *)&address,
             (socklen_t)offsetof(struct sockaddr_un, sun_path) + 1 + (socklen_t)length) != 0 ||
        listen(relay->listener, SOMAXCONN) != 0)
        relay_close(relay);
    return relay->listener >= 0;
}

static void *pass_messages(void *context)
{
    const struct relay *relay = context;
    zmq_proxy(relay->ranks, relay->collector, NULL);
    return NULL;
}

static void close_sockets(struct relay *relay)
{
    void *sockets[] = {relay->ranks, relay->collector, relay->events};
    for (size_t i = 0; i < COUNT_OF(sockets); i++)
        if (sockets[i])
            zmq_close(sockets[i]);
    zmq_ctx_term(relay->context);
    relay->context = NULL;
    relay->clients = 0;
}

/* A context of its own, because shutting that down is the one sure way to end the proxy. */
void relay_start(struct relay *relay, const struct wire_contact *contact, const char *collector)
{
    if (relay->listener < 0 || relay->context)
        return;
    relay->context = zmq_ctx_new();
    if (relay->context) {
        int listener = fcntl(relay->listener, F_DUPFD_CLOEXEC, 0);
        relay->ranks =
            listener < 0 ? NULL : sockets_serve(relay->context, contact, listener, MONITOR);
        relay->collector = sockets_connect(relay->context, contact, collector);
        relay->events = zmq_socket(relay->context, ZMQ_PAIR);
        if (relay->ranks && relay->collector && relay->events &&
            zmq_connect(relay->events, MONITOR) == 0 &&
            pthread_create(&relay->thread, NULL, pass_messages, relay) == 0)
            return;
        close_sockets(relay);
    }
    relay_close(relay);
}

void relay_pause(struct relay *relay)
{
    if (!relay->context)
        return;
    zmq_ctx_shutdown(relay->context);
    pthread_join(relay->thread, NULL);
    close_sockets(relay);
}

int relay_clients(struct relay *relay)
{
    /* An event is two frames: its number and a value, then an address. */
    uint16_t event;
    while (relay->context && zmq_recv(relay->events, &event, sizeof event, ZMQ_DONTWAIT) >= 0) {
        relay->clients += event == ZMQ_EVENT_ACCEPTED ? 1 : -1;
        zmq_recv(relay->events, &event, sizeof event, ZMQ_DONTWAIT);
    }
    return relay->clients;
}
