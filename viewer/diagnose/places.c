#include "diagnose/places.h"

#include "base/array.h"
#include "base/human.h"
#include "diagnose/phrase.h"
#include "profile/moment.h"

struct place_name {
    uint32_t kind, type, site, region, ending;
};

static struct place_name name_of(const struct wire_state *state)
{
    if (!state)
        return (struct place_name){.kind = PLACE_OUTSIDE};
    const struct wire_key *key = &state->key;
    if (wire_in_mpi(key->kind))
        return (struct place_name){.kind = PLACE_IN_MPI, .type = key->type, .site = key->site};
    return (struct place_name){.kind = PLACE_OUTSIDE, .site = key->site, .region = key->region};
}

static char *describe(const struct catalog *catalog, const struct place *place)
{
    static const char *const endings[] = {

        [WIRE_ENDING_EXITED] = "exited without MPI_Finalize",
        [WIRE_ENDING_ABORTED] = "aborted",
        [WIRE_ENDING_VANISHED] = "died or fell silent",
    };
    struct phrase who = phrase_ranks(catalog, place->processes);
    struct phrase where =
        place->type != WIRE_TYPE_RUNNING
            ? phrase("in %s", phrase_call(catalog, place->type, place->site).text)
            : phrase("outside MPI%s", phrase_burst(catalog, place->region, place->site, 0).text);
    if (place->ending == WIRE_ENDING_FINALIZED)
        return phrase_sentence("%s finalized", who.text);
    if (place->ending)
        return phrase_sentence("%s %s, last seen %s", who.text,
                               endings[MIN(place->ending, WIRE_ENDING_VANISHED)], where.text);
    bool alike = place->longest - place->shortest <= place->longest / 10;
    return phrase_sentence("%s %s for %s%s", who.text, where.text, alike ? "" : "up to ",
                           human_time((double)place->longest).text);
}

static int by_size(const void *left, const void *right, void *catalog)
{
    const struct place *a = left, *b = right;
    ptrdiff_t more = arrlen(b->processes) - arrlen(a->processes);
    return more ? (int)more : catalog_compare_processes(a->processes, b->processes, catalog);
}

struct place *places_group(const struct catalog *catalog, const struct wire_batch *moment)
{
    struct {
        struct place_name key;
    } *names = NULL;
    struct place *places = NULL;
    int64_t now = moment_time(moment);
    for (ptrdiff_t i = 0; i < arrlen(moment->samples); i++) {
        const struct wire_sample *sample = &moment->samples[i];
        const struct wire_process *process = &catalog_process(catalog, sample->process)->record;
        const struct wire_state *state = moment_rank_state(moment, sample);
        struct place_name name = name_of(state);
        int64_t lasted = state ? MAX(sample->end - state->since, 0) : 0;
        if (process->ending && process->end <= now + MILLISECOND) {
            if (process->ending == WIRE_ENDING_FINALIZED)
                name = (struct place_name){0};
            name.kind = PLACE_ENDED;
            name.ending = process->ending;
            lasted = MAX(now - process->end, 0);
        }
        if (!places || hmgeti(names, name) < 0) {
            hmputs(names, (__typeof__(*names)){name});
            arrput(places, ((struct place){name.kind, name.type, name.site, name.region,
                                           name.ending, .shortest = INT64_MAX}));
        }
        struct place *place = &places[hmgeti(names, name)];
        place->shortest = MIN(place->shortest, lasted);
        place->longest = MAX(place->longest, lasted);
        arrput(place->processes, sample->process);
    }
    hmfree(names);

    for (ptrdiff_t i = 0; i < arrlen(places); i++) {
        qsort_r(places[i].processes, arrlenu(places[i].processes), sizeof(uint32_t),
                catalog_compare_processes, (void *)catalog);
        places[i].text = describe(catalog, &places[i]);
    }
    if (places)
        qsort_r(places, arrlenu(places), sizeof *places, by_size, (void *)catalog);
    return places;
}

void places_free(struct place *places)
{
    for (ptrdiff_t i = 0; i < arrlen(places); i++) {
        arrfree(places[i].processes);
        free(places[i].text);
    }
    arrfree(places);
}

void places_report(const struct catalog *catalog, const struct wire_batch *moment,
                   struct finding *finding)
{
    enum { AT_EACH_END = 4 };
    struct place *places = places_group(catalog, moment);
    ptrdiff_t count = arrlen(places), hidden = count - 2 * AT_EACH_END;
    for (ptrdiff_t i = 0; i < count; i++) {
        if (hidden <= 1 || i < AT_EACH_END || i >= count - AT_EACH_END)
            phrase_evidence(finding, "%s", places[i].text);
        else if (i == AT_EACH_END)
            phrase_evidence(finding, "Ranks in %s more places", human_integer(hidden).text);
    }
    places_free(places);
}
