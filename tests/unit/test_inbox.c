/* Real sockets, on loopback only.
 * links: collect stream simulate
 */
#include "unit.h"

#include "base/array.h"
#include "base/host.h"
#include "collect/inbox.h"
#include "simulate/simulate.h"
#include "stream/channel.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define PATIENCE (30 * SECOND)

/* TSan cannot see the atomics in ZeroMQ's queues, so it takes every message for a race. */
__attribute__((visibility("default"))) const char *__tsan_default_suppressions(void);
const char *__tsan_default_suppressions(void)
{
    return "called_from_lib:libzmq.so\ncalled_from_lib:libsodium.so\n";
}

static struct inbox inbox;
static void *clients;
static char *const command[] = {(char *)"true", NULL};

static int open_inbox(void **state __attribute__((unused)))
{
    struct error error;
    require(inbox_open(&inbox, &(struct job_options){.argv = command, .interface = "127.0.0.1"},
                       &error),
            "%s", error.text);
    clients = zmq_ctx_new();
    return zmq_ctx_set(clients, ZMQ_BLOCKY, false);
}

static int close_inbox(void **state __attribute__((unused)))
{
    inbox_close(&inbox);
    return zmq_ctx_term(clients);
}

static bool receive(struct wire_reader *bytes)
{
    zmq_pollitem_t items[INBOX_POLL_ITEMS];
    inbox_poll_items(&inbox, items);
    zmq_poll(items, INBOX_POLL_ITEMS, 1);
    inbox_admit(&inbox);
    return inbox_receive(&inbox, bytes);
}

struct client {
    void *socket, *events;
};

/* To the inbox, or to a relay's endpoint. Without keys if `secret` is NULL. */
static struct client connect_client(const char *relay, const char *public, const char *secret)
{
    static int count;
    struct client client = {zmq_socket(clients, ZMQ_DEALER), zmq_socket(clients, ZMQ_PAIR)};
    char endpoint[64];
    snprintf(endpoint, sizeof endpoint, "inproc://events-%d", count++);
    zmq_socket_monitor(client.socket, endpoint, ZMQ_EVENT_DISCONNECTED);
    zmq_connect(client.events, endpoint);
    if (secret) {
        zmq_setsockopt(client.socket, ZMQ_CURVE_SERVERKEY, inbox.contact.server_key, WIRE_KEY_TEXT);
        zmq_setsockopt(client.socket, ZMQ_CURVE_PUBLICKEY, public, WIRE_KEY_TEXT);
        zmq_setsockopt(client.socket, ZMQ_CURVE_SECRETKEY, secret, WIRE_KEY_TEXT);
    }
    snprintf(endpoint, sizeof endpoint, "tcp://127.0.0.1:%u", inbox.contact.port);
    assert_int_equal(zmq_connect(client.socket, relay ? relay : endpoint), 0);
    return client;
}

static void close_client(struct client client)
{
    zmq_socket_monitor(client.socket, NULL, 0);
    zmq_close(client.socket);
    zmq_close(client.events);
}

/*
 * Returns the size of the client's message as the inbox got it, or -1 if the connection was
 * dropped. Messages of real channels are passed over.
 */
static long outcome(struct client client)
{
    struct wire_reader bytes;
    for (int64_t deadline = host_now() + PATIENCE;
         !receive(&bytes) || wire_message_decode(bytes, &(struct wire_message){0});) {
        if (zmq_recv(client.events, &(char){0}, 1, ZMQ_DONTWAIT) >= 0) {
            close_client(client);
            return receive(&bytes) ? (long)wire_left(&bytes) : -1;
        }
        require(host_now() < deadline, "neither a message nor a refusal");
    }
    close_client(client);
    return (long)wire_left(&bytes);
}

static long offer(const char *public, const char *secret, size_t size)
{
    struct client client = connect_client(NULL, public, secret);
    void *zeros = array_zeroed(size, 1);
    zmq_send(client.socket, zeros, size, ZMQ_DONTWAIT);
    free(zeros);
    return outcome(client);
}

TEST(only_the_jobs_key_gets_in)
{
    const struct wire_contact *contact = &inbox.contact;
    char public[WIRE_KEY_TEXT], secret[WIRE_KEY_TEXT];
    zmq_curve_keypair(public, secret);
    assert_int_equal(offer(NULL, NULL, 5), -1);
    assert_int_equal(offer(public, secret, 5), -1);
    assert_int_equal(offer(contact->public_key, secret, 5), -1);
    assert_int_equal(offer(contact->public_key, contact->secret_key, 5), 5);
}

TEST(oversized_and_multipart_messages_are_dropped)
{
    const struct wire_contact *contact = &inbox.contact;
    assert_int_equal(offer(contact->public_key, contact->secret_key, WIRE_MAX_MESSAGE + 1), -1);

    struct client client = connect_client(NULL, contact->public_key, contact->secret_key);
    zmq_send(client.socket, "one", 3, ZMQ_SNDMORE);
    zmq_send(client.socket, "two", 3, ZMQ_SNDMORE);
    zmq_send(client.socket, "three", 5, 0);
    assert_int_equal(outcome(client), 0);
    assert_int_equal(offer(contact->public_key, contact->secret_key, WIRE_MAX_PART), WIRE_MAX_PART);
}

TEST(each_run_has_its_own_keys_port_and_private_socket)
{
    struct inbox second;
    struct error error;
    struct job_options options = {.argv = command, .interface = "127.0.0.1"};
    options.first_port = options.last_port = inbox.contact.port;
    assert_false(inbox_open(&second, &options, &error));
    assert_contains(error.text, "already in use");
    inbox_close(&second);

    options.last_port = (uint16_t)MIN(options.first_port + 100, UINT16_MAX);
    require(inbox_open(&second, &options, &error), "%s", error.text);
    assert_in_range(second.contact.port, options.first_port + 1, options.last_port);
    assert_string_not_equal(second.contact.secret_key, inbox.contact.secret_key);
    assert_string_not_equal(second.contact.server_key, inbox.contact.server_key);

    char *path = array_text(second.contact.socket);
    struct stat status;
    assert_true(stat(path, &status) == 0 && (status.st_mode & 0777) == 0600);
    *strrchr(path, '/') = '\0';
    assert_true(stat(path, &status) == 0 && (status.st_mode & 0777) == 0700);
    inbox_close(&second);
    assert_int_equal(access(path, F_OK), -1);
    free(path);
}

/* A collector that loses a third of what comes and a third of what it answers. */
struct lossy {
    uint64_t random, taken;
    uint8_t *parts;
    int64_t reports;
};

static void take_lossily(struct lossy *lossy, struct wire_reader bytes)
{
    struct wire_message message;
    assert_true(wire_message_decode(bytes, &message));
    if (simulate_random(&lossy->random) % 3 == 0)
        return;
    if (message.kind != WIRE_PROBE && message.sequence == lossy->taken + 1) {
        lossy->taken++;
        wire_put_bytes(&lossy->parts, message.part.at, wire_left(&message.part));
        struct wire_report report = {0};
        if (message.kind == WIRE_LAST_PART) {
            assert_true(
                wire_report_decode(wire_reader_of(lossy->parts, arrlenu(lossy->parts)), &report));
            assert_int_equal(report.lost, lossy->reports++);
            arrclear(lossy->parts);
        }
        wire_batch_free(&report.batch);
    }
    if (simulate_random(&lossy->random) % 3)
        inbox_answer(&inbox, &(struct wire_ack){.taken = lossy->taken,
                                                .answered = message.sequence,
                                                .echo = message.sent,
                                                .interval = 4 * MILLISECOND});
}

TEST(a_channel_delivers_everything_once_and_in_order_despite_losses)
{
    enum { REPORTS = 24, LARGE = 2 * WIRE_MAX_PART + 9 };
    struct channel channel;
    channel_open(&channel, &(struct channel_setup){clients, &inbox.contact, .ranks = 1});
    channel.interval = 4 * MILLISECOND;
    channel.hurried = true;
    uint8_t *filling = array_zeroed(LARGE, 1);
    for (int64_t i = 0; i < REPORTS; i++) {
        assert_int_equal(channel_full(&channel), i > 20);
        channel_send(&channel,
                     &(struct wire_report){
                         .lost = i, .records = wire_reader_of(filling, i == 20 ? LARGE : 50)});
    }

    struct lossy lossy = {.random = 1};
    for (int64_t deadline = host_now() + PATIENCE; arrlen(channel.queue);
         channel_advance(&channel)) {
        for (struct wire_reader bytes; receive(&bytes);)
            take_lossily(&lossy, bytes);
        require(host_now() < deadline, "stuck after %d reports", (int)lossy.reports);
    }
    assert_int_equal(lossy.reports, REPORTS);
    assert_false(channel_busy(&channel) || channel_full(&channel));
    channel_close(&channel);
    arrfree(lossy.parts);
    free(filling);
}

/* Sends a report on each open channel, and waits for the answers. */
static void report_and_settle(struct channel *channels, int first, int count, uint64_t *taken)
{
    for (int i = first; i < count; i++) {
        channels[i].hurried = true;
        channel_send(&channels[i], &(struct wire_report){0});
    }
    int64_t deadline = host_now() + PATIENCE;
    for (int i = first; i < count; i += !arrlen(channels[i].queue)) {
        require(host_now() < deadline, "channel %d is stuck", i);
        for (int j = first; j < count; j++)
            channel_advance(&channels[j]);
        for (struct wire_reader bytes; receive(&bytes);) {
            struct wire_message message;
            assert_true(wire_message_decode(bytes, &message));
            int sender = first;
            while (channels[sender].envelope.sender != message.sender)
                sender++;
            taken[sender] += message.kind != WIRE_PROBE && message.sequence == taken[sender] + 1;
            inbox_answer(&inbox, &(struct wire_ack){.taken = taken[sender],
                                                    .answered = message.sequence,
                                                    .echo = message.sent,
                                                    .interval = SECOND});
        }
    }
}

TEST(ranks_share_a_relay_and_replace_it_when_it_ends)
{
    enum { RANKS = 4 };
    struct wire_contact contact = inbox.contact;
    contact.socket[0] = '\0';
    struct channel channels[RANKS];
    uint64_t taken[RANKS] = {0};
    for (int i = 0; i < RANKS; i++)
        channel_open(&channels[i], &(struct channel_setup){clients, &contact, .ranks = 5000});

    for (int first = 0; first < 2; first++) {
        report_and_settle(channels, first, RANKS, taken);
        int relayed = 0, clients_seen = 0;
        for (int i = first; i < RANKS; i++) {
            assert_int_equal(taken[i], first + 1);
            relayed += link_relayed(&channels[i].link);
            clients_seen += relay_clients(&channels[i].link.relay);
        }
        assert_int_equal(relayed, RANKS - first - 1);
        assert_int_equal(clients_seen, relayed);
        channel_close(&channels[first]);
    }
    report_and_settle(channels, 2, RANKS, taken);

    char public[WIRE_KEY_TEXT], secret[WIRE_KEY_TEXT];
    zmq_curve_keypair(public, secret);
    for (int keyed = 0; keyed < 2; keyed++) {
        struct client stranger =
            connect_client(channels[2].link.relay.endpoint, public, keyed ? secret : NULL);
        zmq_send(stranger.socket, "hello", 5, ZMQ_DONTWAIT);
        assert_int_not_equal(outcome(stranger), 5);
    }
    for (int i = 2; i < RANKS; i++)
        channel_close(&channels[i]);
}

#define WITH_INBOX(test) cmocka_unit_test_setup_teardown(test, open_inbox, close_inbox)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_INBOX(only_the_jobs_key_gets_in),
        WITH_INBOX(oversized_and_multipart_messages_are_dropped),
        WITH_INBOX(each_run_has_its_own_keys_port_and_private_socket),
        WITH_INBOX(ranks_share_a_relay_and_replace_it_when_it_ends),
        WITH_INBOX(a_channel_delivers_everything_once_and_in_order_despite_losses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
