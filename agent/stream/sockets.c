#include "stream/sockets.h"

#include <string.h>
#include <unistd.h>
#include <zmq.h>

enum { MAX_ANSWER = 1024 }; /* the handshake's messages are the largest */

static bool set_number(void *socket, int option, int value)
{
    return zmq_setsockopt(socket, option, &value, sizeof value) == 0;
}

static bool set_key(void *socket, int option, const char *key)
{
    return zmq_setsockopt(socket, option, key, WIRE_KEY_TEXT) == 0;
}

static bool set_limits(void *socket, int64_t largest)
{
    return set_number(socket, ZMQ_LINGER, 0) &&
           zmq_setsockopt(socket, ZMQ_MAXMSGSIZE, &largest, sizeof largest) == 0;
}

/* A relay proves that it is part of the job by holding the job's own key. */
static bool set_client_keys(void *socket, const struct wire_contact *contact, const char *endpoint)
{
    bool relay = strncmp(endpoint, "ipc://@", 7) == 0;
    if (!relay && strncmp(endpoint, "ipc://", 6) == 0)
        return true;
    return set_key(socket, ZMQ_CURVE_SERVERKEY,
                   relay ? contact->public_key : contact->server_key) &&
           set_key(socket, ZMQ_CURVE_PUBLICKEY, contact->public_key) &&
           set_key(socket, ZMQ_CURVE_SECRETKEY, contact->secret_key);
}

static void *kept_if(bool good, void *socket)
{
    if (!good && socket)
        zmq_close(socket);
    return good ? socket : NULL;
}

void *sockets_connect(void *context, const struct wire_contact *contact, const char *endpoint)
{
    void *socket = zmq_socket(context, ZMQ_DEALER);
    return kept_if(socket && set_limits(socket, MAX_ANSWER) &&
                       set_number(socket, ZMQ_RECONNECT_IVL_MAX, 1000) &&
                       set_number(socket, ZMQ_CONNECT_TIMEOUT, 5000) &&
                       set_number(socket, ZMQ_HANDSHAKE_IVL, 0) &&
                       set_number(socket, ZMQ_IPV6, strchr(endpoint, '[') != NULL) &&
                       set_client_keys(socket, contact, endpoint) &&
                       zmq_connect(socket, endpoint) == 0,
                   socket);
}

/*
 * Only the user's processes are accepted. Nor does a CURVE server talk to a client that lacks its
 * public key, and here that is the job's, which is never sent in the clear.
 */
void *sockets_serve(void *context, const struct wire_contact *contact, int listener,
                    const char *monitor)
{
    void *socket = zmq_socket(context, ZMQ_ROUTER);
    uid_t user = geteuid();
    bool serving =
        socket && set_limits(socket, WIRE_MAX_MESSAGE) &&
        zmq_setsockopt(socket, ZMQ_IPC_FILTER_UID, &user, sizeof user) == 0 &&
        set_number(socket, ZMQ_CURVE_SERVER, true) &&
        set_key(socket, ZMQ_CURVE_SECRETKEY, contact->secret_key) &&
        zmq_socket_monitor(socket, monitor, ZMQ_EVENT_ACCEPTED | ZMQ_EVENT_DISCONNECTED) == 0 &&
        set_number(socket, ZMQ_USE_FD, listener) && zmq_bind(socket, "ipc://@bound") == 0;
    if (!serving)
        close(listener);
    return kept_if(serving, socket);
}
