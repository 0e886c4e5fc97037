/*
 * Random keys at random sizes, on jobs of every shape. Set ROUNDS for a longer search.
 *
 * links: ui simulate
 */
#include "unit/unit.h"

#include "base/utf8.h"
#include "simulate/random_job.h"
#include "simulate/simulate.h"
#include "ui/frame.h"
#include "ui/view.h"

#include <locale.h>
#include <stdio.h>
#include <unistd.h>

static void open_view(struct view *view, const char *path)
{
    struct error error;
    view_init(view);
    view->forgetful = true;
    require(view_open(view, path, &error), "%s", error.text);
    view_start_at(view, INT64_MAX, false);
}

static void open_simulated(struct view *view, uint32_t ranks, int64_t seconds)
{
    static char path[64];
    struct error error;
    snprintf(path, sizeof path, "/tmp/mpitop-test-view-%d", (int)getpid());
    require(simulate_recording(&(struct simulation){ranks, 8, seconds * SECOND, 1}, path, &error),
            "%s", error.text);
    open_view(view, path);
    unlink(path);
}

static void press_keys(struct view *view, const char *keys, int width, int height)
{
    struct press *presses = keymap_parse(keys);
    view_draw(view, width, height);
    for (size_t i = 0; i < arrlenu(presses); i++) {
        view_press(view, presses[i]);
        view_draw(view, width, height);
    }
    arrfree(presses);
}

/* Cells are safe and whole, and no screen draws over the frame or outside its boxes. */
static void check_canvas(const struct view *view)
{
    const struct canvas *canvas = &view->canvas;
    bool boxed = false;
    for (int y = 0; y < canvas->height; y++) {
        for (int x = 0; x < canvas->width; x++) {
            const struct cell *cell = canvas_cell(canvas, x, y);
            bool after_wide = x > 0 && cell[-1].glyph && utf8_width(cell[-1].glyph) == 2;
            require(after_wide ? cell->glyph == 0 : cell->glyph >= ' ', "cell %d,%d", x, y);
            require(!canvas->ascii || cell->glyph < 0x7f, "cell %d,%d is not ASCII", x, y);
        }
        uint32_t left = canvas_cell(canvas, 0, y)->glyph,
                 right = canvas_cell(canvas, canvas->width - 1, y)->glyph;
        boxed |= left == L'╭';
        require(!boxed || view->prompt.kind || view->surface.notice.text[0] ||
                    (left != ' ' && right != ' '),
                "%s at %dx%d: row %d of a box is open", view_screens[view->scene.spot.screen]->name,
                canvas->width, canvas->height, y);
        boxed &= left != L'╰';
    }
    if (canvas->width >= FRAME_MIN_WIDTH && canvas->height >= FRAME_MIN_HEIGHT)
        assert_int_equal(canvas_cell(canvas, 1, 0)->glyph, 'm');
}

static struct press random_press(uint64_t *seed, const struct canvas *canvas)
{
    int bindings = 0;
    while (keymap[bindings].action)
        bindings++;
    switch (random_below(seed, 12)) {
    case 0:
        return (struct press){PRESS_CLICK, (int)random_below(seed, canvas->width + 1),
                              (int)random_below(seed, canvas->height + 1)};
    case 1:
        return (struct press){.key = '1' + (uint32_t)random_below(seed, SCREEN_TABS)};
    case 2:
        return (struct press){.key = PRESS_ENTER};
    case 3:
        return (struct press){
            .key = (uint32_t[]){'+', '+', PRESS_ESCAPE, L'計'}[random_below(seed, 4)]};
    default:
        return (struct press){.key = keymap[1 + random_below(seed, bindings - 1)].keys[0]};
    }
}

static void type_at_random(struct view *view, uint64_t seed, int rounds)
{
    static const char *const phrases[] = {": bin/rank/sum(wait) Enter",
                                          ": all/all/count Enter",
                                          ": node:thread/bin/max(duration) Enter",
                                          ": site/cpu/avg(duration) Enter",
                                          "@ 0.3-0.31 Enter",
                                          "2 ++++++++++++++++++++++++++++++++++",
                                          "$"};
    int width = 80, height = 24;
    const char *factor = getenv("ROUNDS");
    rounds *= factor ? (int)strtol(factor, NULL, 10) : 1;
    for (int round = 0; round < rounds; round++) {
        if (random_below(&seed, 10) == 0) {
            width = 36 + (int)random_below(&seed, random_below(&seed, 2) ? 140 : 30);
            height = 10 + (int)random_below(&seed, random_below(&seed, 2) ? 50 : 12);
            view->canvas.depth =
                (enum depth[]){DEPTH_NONE, DEPTH_256, DEPTH_TRUE}[random_below(&seed, 3)];
            view->canvas.ascii = random_below(&seed, 8) == 0;
        }
        if (view->prompt.kind && random_below(&seed, 3) == 0)
            view_press(view, (struct press){.key = PRESS_ESCAPE});
        if (random_below(&seed, 40) == 0)
            press_keys(view, phrases[random_below(&seed, COUNT_OF(phrases))], width, height);
        view_tick(view, (round + 1) * 7 * MILLISECOND);
        view_press(view, random_press(&seed, &view->canvas));
        view_draw(view, width, height);
        check_canvas(view);
        if (view_diagnosis_due(view))
            view_diagnose(view, NULL);
    }
    view_free(view);
}

TEST(random_keys_on_simulated_jobs)
{
    static const uint32_t sizes[] = {1, 6, 100};
    struct view view;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        open_simulated(&view, sizes[i], 2);
        type_at_random(&view, i, 500);
    }
}

TEST(random_keys_on_jobs_without_sense)
{
    for (uint64_t seed = 1; seed <= 5; seed++) {
        struct random_job job;
        struct view view;
        random_job_make(&job, seed, seed == 1 ? 1 : 30);
        open_view(&view, job.path);
        type_at_random(&view, seed, 250);
        random_job_remove(&job);
    }
}

TEST(random_keys_on_a_statistics_file)
{
    struct view view;
    open_view(&view, TEST_DATA "/classic.tsv");
    type_at_random(&view, 1, 400);
}

TEST(keys_that_change_no_data_run_no_query)
{
    struct view view;
    open_simulated(&view, 32, 2);
    press_keys(&view, "3 4 Tab Tab Tab 5 7 1", 120, 40);
    uint64_t queries = view.profile.queries;
    press_keys(&view,
               "Down > I / 3 Enter \\ sim Esc 3 Tab Down > t t 4 Down Down Tab 5 + Left 7 Up 1",
               120, 40);
    assert_int_equal(view.profile.queries, queries);
    press_keys(&view, "[", 120, 40);
    assert_true(view.profile.queries > queries);
    view_free(&view);
}

static bool runs_out(void *patience)
{
    return --*(int *)patience < 0;
}

static bool count_batch(void *count, const struct wire_batch *batch)
{
    (void)batch;
    return ++*(int *)count;
}

TEST(a_cancelled_walk_ends_early_and_the_next_is_whole)
{
    struct view view;
    open_simulated(&view, 2, 4);
    int patience = 12, cancelled = 0, whole = 0;
    struct recording_walk walk = {.to = INT64_MAX, .visit = count_batch, .context = &cancelled};
    recording_cancel_when(view.scene.recording, &(struct recording_cancel){runs_out, &patience});
    recording_walk(view.scene.recording, &walk);
    recording_cancel_when(view.scene.recording, NULL);
    walk.context = &whole;
    recording_walk(view.scene.recording, &walk);
    assert_in_range(cancelled, 1, 12);
    assert_in_range(whole, 39, 41);
    view_free(&view);
}

TEST(findings_that_were_interrupted_are_never_shown)
{
    struct view view;
    open_simulated(&view, 32, 4);
    view_draw(&view, 80, 24);
    int attempts = 0;
    for (; view_diagnosis_due(&view); attempts++) {
        assert_null(view.scene.diagnosis.findings);
        int patience = attempts;
        view_diagnose(&view, &(struct recording_cancel){runs_out, &patience});
    }
    assert_true(attempts > 2);
    require(arrlen(view.scene.diagnosis.findings) > 0, "the slow rank was not found");
    assert_int_equal(view.scene.diagnosis.findings[0].kind, FINDING_LOAD_IMBALANCE);
    view_free(&view);
}

TEST(no_key_has_two_meanings)
{
    for (const struct binding *binding = keymap; binding->action; binding++)
        for (int i = 0, place; i < KEYMAP_MAX_KEYS && binding->keys[i]; i++)
            assert_int_equal(keymap_action(binding->keys[i], &place), binding->action);
}

int main(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    setenv("XDG_CONFIG_HOME", TEST_DATA "/absent", true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_keys_on_simulated_jobs),
        cmocka_unit_test(random_keys_on_jobs_without_sense),
        cmocka_unit_test(random_keys_on_a_statistics_file),
        cmocka_unit_test(keys_that_change_no_data_run_no_query),
        cmocka_unit_test(a_cancelled_walk_ends_early_and_the_next_is_whole),
        cmocka_unit_test(findings_that_were_interrupted_are_never_shown),
        cmocka_unit_test(no_key_has_two_meanings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
