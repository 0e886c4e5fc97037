/* links: stream */
#include "unit.h"

#include "base/array.h"
#include "stream/link.h"

#include <arpa/inet.h>
#include <stdio.h>

static struct wire_contact contact_with(const char *const *addresses)
{
    struct wire_contact contact = {.socket = "/no/such/socket", .port = 4711};
    for (; *addresses; addresses++)
        snprintf(contact.addresses[contact.address_count++], INET6_ADDRSTRLEN, "%s", *addresses);
    return contact;
}

TEST(the_largest_contact_survives_its_text)
{
    struct wire_contact contact, copy;
    memset(&contact, 'x', sizeof contact);
    contact.trace = true;
    contact.address_count = WIRE_MAX_ADDRESSES;
    contact.socket[sizeof contact.socket - 1] = '\0';
    contact.server_key[40] = contact.public_key[40] = contact.secret_key[40] = '\0';
    for (size_t i = 0; i < WIRE_MAX_ADDRESSES; i++)
        contact.addresses[i][INET6_ADDRSTRLEN - 1] = '\0';

    char text[WIRE_CONTACT_TEXT], again[WIRE_CONTACT_TEXT];
    wire_contact_encode(text, &contact);
    memset(&copy, 0, sizeof copy);
    assert_true(wire_contact_decode(text, &copy));
    assert_string_equal(copy.secret_key, contact.secret_key);
    assert_string_equal(copy.addresses[WIRE_MAX_ADDRESSES - 1], contact.addresses[0]);
    wire_contact_encode(again, &copy);
    assert_string_equal(text, again);

    for (size_t length = strlen(text); length--;) {
        text[length] = '\0';
        assert_false(wire_contact_decode(text, &copy));
    }
    assert_false(wire_contact_decode("not hexadecimal", &copy));
}

TEST(an_acknowledgement_is_whole_or_refused)
{
    struct wire_ack ack = {.taken = 7,
                           .answered = 9,
                           .echo = 123,
                           .sent = 456,
                           .offset = -3600 * SECOND,
                           .interval = SECOND,
                           .probe = true},
                    copy;
    uint8_t *bytes = NULL;
    wire_ack_encode(&bytes, &ack);
    assert_true(wire_ack_decode(wire_reader_of(bytes, arrlenu(bytes)), &copy));
    assert_true(copy.taken == 7 && copy.answered == 9 && copy.echo == 123 && copy.sent == 456);
    assert_true(copy.offset == ack.offset && copy.interval == SECOND && copy.probe);
    for (size_t size = 0; size < arrlenu(bytes); size++)
        assert_false(wire_ack_decode(wire_reader_of(bytes, size), &copy));

    /* An agent divides by it. */
    ack.interval = 0;
    arrclear(bytes);
    wire_ack_encode(&bytes, &ack);
    assert_false(wire_ack_decode(wire_reader_of(bytes, arrlenu(bytes)), &copy));
    arrfree(bytes);
}

struct interface {
    struct ifaddrs entry;
    struct sockaddr_in address, mask;
};

static void describe(struct interface *interface, const char *address, struct interface *next)
{
    *interface = (struct interface){.address.sin_family = AF_INET, .mask.sin_family = AF_INET};
    inet_pton(AF_INET, address, &interface->address.sin_addr);
    inet_pton(AF_INET, "255.255.255.0", &interface->mask.sin_addr);
    interface->entry = (struct ifaddrs){.ifa_next = next ? &next->entry : NULL,
                                        .ifa_addr = (struct sockaddr *)&interface->address,
                                        .ifa_netmask = (struct sockaddr *)&interface->mask};
}

TEST(routes_put_the_own_subnet_first_and_skip_own_addresses)
{
    struct interface cluster, bridge;
    describe(&bridge, "203.0.113.1", NULL);
    describe(&cluster, "192.0.2.20", &bridge);
    struct wire_contact contact = contact_with(
        (const char *[]){"198.51.100.1", "203.0.113.1", "2001:db8::1", "192.0.2.1", NULL});

    struct route *routes = link_routes(&contact, &cluster.entry, false);
    require(arrlen(routes) == 3, "%td routes", arrlen(routes));
    assert_string_equal(routes[0].endpoint, "tcp://192.0.2.1:4711");
    assert_string_equal(routes[1].endpoint, "tcp://198.51.100.1:4711");
    assert_string_equal(routes[2].endpoint, "tcp://[2001:db8::1]:4711");
    assert_true(routes[0].near && !routes[1].near);
    arrfree(routes);
}

TEST(the_collectors_host_uses_its_socket_if_it_can_see_it)
{
    struct interface own;
    describe(&own, "192.0.2.1", NULL);
    struct wire_contact contact = contact_with((const char *[]){"192.0.2.1", NULL});
    struct route *hidden = link_routes(&contact, &own.entry, true);
    snprintf(contact.socket, sizeof contact.socket, "/dev/null");
    struct route *visible = link_routes(&contact, &own.entry, true);
    require(arrlen(hidden) == 1 && arrlen(visible) == 1, "one route each");
    assert_string_equal(hidden[0].endpoint, "tcp://192.0.2.1:4711");
    assert_string_equal(visible[0].endpoint, "ipc:///dev/null");
    arrfree(hidden);
    arrfree(visible);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_largest_contact_survives_its_text),
        cmocka_unit_test(an_acknowledgement_is_whole_or_refused),
        cmocka_unit_test(routes_put_the_own_subnet_first_and_skip_own_addresses),
        cmocka_unit_test(the_collectors_host_uses_its_socket_if_it_can_see_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
