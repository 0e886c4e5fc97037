/*
 * Deadlocks, stalls and what is neither, in moments built by hand.
 *
 * links: diagnose simulate
 */
#include "base/array.h"
#include "base/human.h"
#include "diagnose/hang.h"
#include "diagnose/places.h"
#include "simulate/model.h"
#include "simulate/random_job.h"
#include "unit.h"

#include <stdio.h>

#define NOW (100 * SECOND)

static struct catalog catalog;
static struct wire_batch moment;

static void add_record(void *context, const struct wire_record *record)
{
    assert_true(catalog_add(context, record));
}

static void start(int32_t ranks)
{
    struct model *model = model_new(ranks, ranks);
    model_records(model, add_record, &catalog);
    catalog_derive(&catalog);
    model_free(model);
}

static void end_scene(void)
{
    wire_batch_free(&moment);
    catalog_free(&catalog);
    catalog = (struct catalog){0}, moment = (struct wire_batch){0};
}

/* Adds a thread to the last rank. */
static struct wire_state *thread(uint16_t type, enum wire_awaits awaits, double seconds)
{
    struct wire_key key = WIRE_EMPTY_KEY;
    key.type = type, key.site = type ? type : MODEL_INIT, key.awaits = awaits;
    key.thread = (uint16_t)arrlast(moment.samples).states.count++;
    key.kind = type == MODEL_FINALIZE  ? WIRE_KIND_LIFECYCLE
               : type >= MODEL_BARRIER ? WIRE_KIND_COLLECTIVE
               : type                  ? WIRE_KIND_POINT_TO_POINT
                                       : WIRE_KIND_RUNNING;
    arrput(moment.states, ((struct wire_state){key, NOW - (int64_t)(seconds * SECOND),
                                               .pending.first = arrlenu(moment.pending)}));
    return &arrlast(moment.states);
}

/* Adds the next rank, which has been in a call, or outside MPI for type 0, for some time. */
static struct wire_state *rank(uint16_t type, enum wire_awaits awaits, double seconds)
{
    uint32_t id = arrlenu(moment.samples);
    arrput(moment.samples,
           ((struct wire_sample){id, .end = NOW, .states.first = arrlenu(moment.states)}));
    if (type == MODEL_FINALIZE)
        catalog.processes[id].record.finalize_entry = NOW - (int64_t)(seconds * SECOND);
    return thread(type, awaits, seconds);
}

/* Adds a leg that the last thread awaits. */
static struct wire_leg *leg(enum wire_leg_role role, int32_t peer, int32_t tag)
{
    arrlast(moment.states).pending.count++;
    arrput(moment.pending,
           ((struct wire_leg){8, 1, MODEL_WORLD, peer, tag, role, WIRE_LEG_AWAITED}));
    return &arrlast(moment.pending);
}

static void computes(void)
{
    rank(0, 0, 40);
}

static struct wire_leg *receives(int32_t from)
{
    rank(MODEL_RECV, WIRE_AWAITS_SENDER, 10);
    return leg(WIRE_LEG_RECEIVE, from, 0);
}

static struct wire_leg *sends(int32_t to)
{
    rank(MODEL_SEND, WIRE_AWAITS_RECEIVER, 10);
    return leg(WIRE_LEG_SEND, to, 0);
}

static struct wire_leg *meets(enum model_type type, enum wire_awaits awaits, int32_t root)
{
    rank(type, awaits, 10);
    return leg(WIRE_LEG_COLLECTIVE, root, type);
}

static void in_barrier(void)
{
    meets(MODEL_BARRIER, WIRE_AWAITS_ALL, WIRE_PEER_NONE);
}

/* Checks the kind and ranks, as in "stall 3", and a part of the texts. Ends the scene. */
static void expect(const char *expected, const char *part)
{
    struct finding finding;
    char found[128] = "", *texts = NULL;
    size_t size;
    FILE *stream = open_memstream(&texts, &size);
    if (hang_find(&catalog, &moment, &finding)) {
        snprintf(found, sizeof found, "%s %s", finding_name(finding.kind),
                 human_list(finding.ranks, arrlenu(finding.ranks)).text);
        fprintf(stream, "%s\n%s\n", finding.text, finding.remedy);
        for (ptrdiff_t i = 0; i < arrlen(finding.evidence); i++)
            fprintf(stream, "%s\n", finding.evidence[i]);
        assert_in_range(arrlen(finding.evidence), 1, 30);
        finding_free(&finding);
    }
    fclose(stream);
    end_scene();
    require(strcmp(found, expected) == 0, "'%s', not '%s': %s", found, expected, texts);
    assert_contains(texts, part);
    free(texts);
}

TEST(circles_are_deadlocks)
{
    start(2), sends(1), sends(0);
    expect("deadlock 0-1", "waits in MPI_Send at model.c:40 for rank 1, which waits for it in");
    start(5), receives(1), receives(2), receives(0), receives(0), computes();
    expect("deadlock 0-2", "circle of 3 ranks");
    start(4), receives(1), receives(0), receives(3), receives(2);
    expect("deadlock 0-3", "Rank 1 -> rank 0: in MPI_Recv at model.c:50 for 10.0 s");
    start(1), receives(0);
    expect("deadlock 0", "only it");
    start(3), in_barrier(), receives(0), computes();
    expect("deadlock 0-1", "without the matching send");
    start(2), receives(WIRE_PEER_ANY), receives(WIRE_PEER_ANY);
    expect("deadlock 0-1", "any rank");
}

TEST(a_wrong_tag_is_pointed_out)
{
    start(2), sends(1)->tag = 7, receives(0)->tag = 8;
    expect("deadlock 0-1", "same tag");

    /* The exchange with tag 0 is done, but MPI_Waitall cannot tell. */
    start(2);
    for (int32_t me = 0; me < 2; me++) {
        rank(MODEL_WAITALL, WIRE_AWAITS_BOTH, 3);
        leg(WIRE_LEG_SEND, !me, 0), leg(WIRE_LEG_RECEIVE, !me, 0);
        leg(WIRE_LEG_SEND, !me, 1), leg(WIRE_LEG_RECEIVE, !me, 2);
    }
    expect("deadlock 0-1", "Rank 1 has started a send of 8 B to rank 0 with tag 1");
}

TEST(mismatched_collectives_are_deadlocks)
{
    start(3), in_barrier(), in_barrier(), meets(MODEL_REDUCE, WIRE_AWAITS_CONTRIBUTORS, 2);
    expect("deadlock 0,2", "MPI_Reduce");
    start(2), meets(MODEL_BCAST, WIRE_AWAITS_ROOT, 1), meets(MODEL_BCAST, WIRE_AWAITS_ROOT, 0);
    expect("deadlock 0-1", "same root");
}

TEST(waiting_for_a_rank_that_is_gone_is_a_deadlock)
{
    start(2), receives(1), rank(MODEL_FINALIZE, 0, 10);
    expect("deadlock 0-1", "already in MPI_Finalize");
    start(3), in_barrier(), rank(MODEL_FINALIZE, 0, 10), in_barrier();
    expect("deadlock 1", "same collectives");

    start(2), receives(1), computes();
    catalog.processes[1].record.ending = WIRE_ENDING_VANISHED;
    catalog.processes[1].record.code = 1;
    catalog.processes[1].record.end = arrlast(moment.samples).end = NOW - 9 * SECOND;
    expect("deadlock 1", "which has died");
}

TEST(a_killed_job_keeps_its_deadlock)
{
    start(2), receives(1), receives(0);
    for (int id = 0; id < 2; id++) {
        catalog.processes[id].record.ending = WIRE_ENDING_VANISHED;
        catalog.processes[id].record.end = moment.samples[id].end -= id * MODEL_INTERVAL;
    }
    expect("deadlock 0-1", "which waits for it");
}

TEST(waiting_for_a_rank_that_can_act_is_a_stall)
{
    start(1024);
    for (int id = 0; id < 1024; id++)
        id == 517 ? computes() : in_barrier();
    expect("stall 517", "1,023 ranks have waited in MPI_Barrier at model.c:90 for 10.0 s; rank 517 "
                        "has been outside MPI for 40.0 s");
    start(3), receives(WIRE_PEER_ANY), receives(0), computes();
    expect("stall 2", "");
    start(2), rank(MODEL_FINALIZE, 0, 10), computes();
    expect("stall 1", "MPI_Finalize");

    start(2), receives(1), receives(0);
    catalog.processes[1].record.ending = WIRE_ENDING_VANISHED;
    catalog.processes[1].record.end = arrlast(moment.samples).end -= 4 * SECOND;
    expect("stall 1", "has not reported for 4.00 s");

    /* Rank 1 may have sent already. */
    start(3), rank(MODEL_WAITALL, WIRE_AWAITS_SENDER, 10);
    leg(WIRE_LEG_RECEIVE, 1, 0), leg(WIRE_LEG_RECEIVE, 2, 0), receives(0), computes();
    expect("stall 2", "");
}

TEST(slow_transfers_are_no_deadlock)
{
    start(2), sends(1), receives(0);
    expect("stall ", "not a certain deadlock");
    start(2), sends(1), receives(WIRE_PEER_ANY)->tag = WIRE_TAG_ANY;
    expect("stall ", "");
    start(2), receives(1), receives(0), leg(WIRE_LEG_SEND, 0, 0)->flags = WIRE_LEG_POSTED;
    expect("stall ", "");
    start(2), in_barrier(), in_barrier();
    expect("stall ", "");

    /* Rank 1 has done its part of a slow reduction, and waits for the result. */
    start(2), meets(MODEL_REDUCE, WIRE_AWAITS_CONTRIBUTORS, 0), receives(0);
    leg(WIRE_LEG_COLLECTIVE, 0, MODEL_REDUCE)->flags = WIRE_LEG_COMPLETED;
    expect("stall ", "");
}

TEST(what_may_yet_act_is_no_deadlock)
{
    start(2), receives(1), receives(0), thread(0, 0, 10);
    expect("stall ", "");
    start(2), receives(1), receives(0), arrlast(moment.states).flags = WIRE_STATE_COMPANY;
    expect("stall ", "");
    start(2), receives(1), receives(0), arrlast(moment.states).flags = WIRE_STATE_MORE;
    expect("stall ", "");
    start(2), receives(1), receives(0), arrlast(moment.states).key.awaits = WIRE_AWAITS_POLL;
    expect("stall ", "Rank 1 awaits a receive from rank 0");
}

TEST(short_or_lone_waits_are_nothing)
{
    start(2), receives(1), receives(0),
        moment.states[0].since = moment.states[1].since = NOW - 1000;
    expect("", "");
    start(4), receives(WIRE_PEER_ANY), computes(), computes(), computes();
    expect("", "");
    start(2), computes(), computes();
    expect("", "");
    start(1);
    expect("", "");
}

TEST(random_receives_deadlock_just_where_they_form_circles)
{
    enum { RANKS = 9 };
    for (uint64_t seed = 0, random = 1; seed < 2000; seed++) {
        int32_t from[RANKS], circled[RANKS], count = 0;
        start(RANKS);
        for (int id = 0; id < RANKS; id++) {
            from[id] = (int32_t)random_below(&random, RANKS + 3);
            from[id] < RANKS ? (void)receives(from[id]) : computes();
            arrlast(moment.states).since = NOW - 3 * SECOND;
        }
        for (int32_t id = 0; id < RANKS; id++) {
            int32_t at = from[id];
            for (int hops = 0; hops < RANKS && at < RANKS && at != id; hops++)
                at = from[at];
            if (at == id)
                circled[count++] = id;
        }
        char expected[128] = "";
        if (count)
            snprintf(expected, sizeof expected, "deadlock %s", human_list(circled, count).text);
        expect(expected, "");
    }
}

static void random_thread(uint64_t *random, int32_t ranks, bool first)
{
    uint16_t type = (uint16_t)random_below(random, MODEL_TYPES);
    struct wire_state *state = (first ? rank : thread)(
        type, random_below(random, WIRE_AWAITS_COUNT), (double)random_below(random, 40));
    state->flags = (uint8_t)(random_below(random, 4) ? 0 : random_below(random, 8));
    for (int64_t legs = random_below(random, 4); legs > 0; legs--) {
        struct wire_leg *added =
            leg(random_below(random, 4), (int32_t)random_below(random, ranks + 4) - 3,
                MODEL_BARRIER + (int32_t)random_below(random, 2));
        added->flags =
            (uint8_t)(random_below(random, 2) ? WIRE_LEG_AWAITED : random_below(random, 8));
        added->sequence = (uint32_t)random_below(random, 3);
        added->comm += !random_below(random, 20);
    }
}

TEST(any_moment_gets_an_answer)
{
    int deadlocks = 0;
    for (uint64_t seed = 0, random = 1; seed < 5000; seed++) {
        int32_t ranks = 1 + (int32_t)random_below(&random, 4);
        start(ranks);
        for (int32_t id = 0; id < ranks - !random_below(&random, 9); id++) {
            random_thread(&random, ranks, true);
            if (!random_below(&random, 9))
                random_thread(&random, ranks, false);
            if (!random_below(&random, 9)) {
                struct wire_process *process = &catalog.processes[id].record;
                process->ending = (uint32_t)random_below(&random, WIRE_ENDING_VANISHED + 1);
                process->code = (int32_t)random_below(&random, 2);
                process->end = arrlast(moment.samples).end -= random_below(&random, 5 * SECOND);
            }
        }
        struct finding finding = {.kind = FINDING_KINDS};
        if (hang_find(&catalog, &moment, &finding))
            assert_true(finding.text && finding.remedy && finding.seconds > 0);
        deadlocks += finding.kind == FINDING_DEADLOCK && finding.ranks;
        finding_free(&finding);
        end_scene();
    }
    assert_true(deadlocks > 25);
}

TEST(places_put_the_largest_group_first)
{
    start(4), computes(), in_barrier(), in_barrier(), in_barrier();
    struct place *places = places_group(&catalog, &moment);
    require(arrlen(places) == 2, "%td places", arrlen(places));
    assert_string_equal(places[0].text, "Ranks 1-3 in MPI_Barrier at model.c:90 for 10.0 s");
    assert_string_equal(places[1].text, "Rank 0 outside MPI after model.c:20 for 40.0 s");
    places_free(places);
    expect("stall 0", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(circles_are_deadlocks),
        cmocka_unit_test(a_wrong_tag_is_pointed_out),
        cmocka_unit_test(mismatched_collectives_are_deadlocks),
        cmocka_unit_test(waiting_for_a_rank_that_is_gone_is_a_deadlock),
        cmocka_unit_test(a_killed_job_keeps_its_deadlock),
        cmocka_unit_test(waiting_for_a_rank_that_can_act_is_a_stall),
        cmocka_unit_test(slow_transfers_are_no_deadlock),
        cmocka_unit_test(what_may_yet_act_is_no_deadlock),
        cmocka_unit_test(short_or_lone_waits_are_nothing),
        cmocka_unit_test(random_receives_deadlock_just_where_they_form_circles),
        cmocka_unit_test(any_moment_gets_an_answer),
        cmocka_unit_test(places_put_the_largest_group_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
