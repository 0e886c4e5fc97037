/* Looks up addresses in this very program.
 * links: collect
 */
#include "unit.h"

#include "base/array.h"
#include "base/host.h"
#include "collect/sites.h"
#include "store/writer.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static char program[PATH_MAX], build_id[128];
static struct writer *writer;
static struct sites sites;

static int open_sites(void **state __attribute__((unused)))
{
    elf_version(EV_CURRENT);
    int file = open(realpath("/proc/self/exe", program), O_RDONLY);
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    const void *bits;
    for (ssize_t i = 0, size = dwelf_elf_gnu_build_id(elf, &bits); i < size; i++)
        snprintf(build_id + 2 * i, 3, "%02x", ((const uint8_t *)bits)[i]);
    elf_end(elf);
    close(file);

    writer = writer_open(memfd_create("recording", 0), &(struct error){0});
    sites_open(&sites, writer, symbols_start());
    return 0;
}

static int close_sites(void **state __attribute__((unused)))
{
    sites_close(&sites);
    return !writer_close(writer, &(struct error){0});
}

static const char *claimed_build_id = build_id;

/* Adds the place from which it is called, as an agent would. */
static __attribute__((noinline)) uint32_t here(void)
{
    int64_t offset = (int64_t)((uintptr_t)__builtin_return_address(0) - _r_debug.r_map->l_addr);
    return sites_add(&sites,
                     &(struct wire_site){.offset = offset,
                                         .module = program,
                                         .build_id = claimed_build_id,
                                         .function = "_ZN4Grid4haloEPFviE"},
                     1);
}

static void await_answers(void)
{
    for (int64_t deadline = host_now() + 30 * SECOND; sites_advance(&sites); usleep(1000)) {
        require(host_now() < deadline, "no answer");
    }
}

static struct wire_site site_of(uint32_t address)
{
    struct wire_batch frame = {0};
    arrput(frame.cells, (struct wire_cell){.key.site = address});
    sites_assign(&sites, &frame);
    struct wire_site site = *catalog_site(writer_catalog(writer), frame.cells[0].key.site);
    wire_batch_free(&frame);
    return site;
}

TEST(addresses_on_one_line_are_one_site)
{
    uint32_t first = here(), second = here(), line = __LINE__;
    uint32_t third = here();
    await_answers();
    if (!site_of(first).line)
        skip(); /* built without debug information */
    assert_int_not_equal(first, second);
    assert_int_equal(site_of(first).id, site_of(second).id);
    assert_int_equal(site_of(first).line, line);
    assert_int_equal(site_of(third).line, line + 1);
    assert_string_equal(site_of(first).function, __func__);
    assert_int_equal(access(site_of(first).file, R_OK), 0);
}

TEST(another_build_at_the_same_path_is_not_believed)
{
    claimed_build_id = "0123456789abcdef0123456789abcdef01234567";
    uint32_t address = here();
    claimed_build_id = build_id;
    await_answers();
    assert_int_equal(site_of(address).line, 0);
    assert_string_equal(site_of(address).function, "Grid::halo");
}

TEST(a_slow_lookup_renames_its_site_later_and_a_dead_one_costs_only_names)
{
    kill(sites.symbols.pid, SIGSTOP);
    uint32_t slow = here();
    sites_advance(&sites);
    struct wire_site early = site_of(slow);
    assert_true(early.id >= WIRE_FIRST_ID && early.line == 0);
    kill(sites.symbols.pid, SIGCONT);
    await_answers();
    assert_int_equal(site_of(slow).id, early.id);
    assert_string_equal(site_of(slow).function, __func__);

    kill(sites.symbols.pid, SIGKILL);
    uint32_t orphan = here();
    await_answers();
    assert_true(site_of(orphan).line == 0 && site_of(orphan).offset > 0);
}

#define WITH_SITES(test) cmocka_unit_test_setup_teardown(test, open_sites, close_sites)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SITES(addresses_on_one_line_are_one_site),
        WITH_SITES(another_build_at_the_same_path_is_not_believed),
        WITH_SITES(a_slow_lookup_renames_its_site_later_and_a_dead_one_costs_only_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
