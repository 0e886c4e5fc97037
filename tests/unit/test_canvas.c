/* links: ui simulate */
#include "unit/unit.h"

#include "profile/transcript.h"
#include "simulate/random_job.h"
#include "ui/screens/playback.h"
#include "ui/term/print.h"
#include "ui/widgets/state_look.h"

#include <locale.h>

static const char *written(const char *text, int room, bool ascii)
{
    static char printed[256];
    struct canvas canvas = {.theme = theme_default(), .ascii = ascii};
    canvas_reset(&canvas, 20, 1);
    pen_text(&(struct pen){&canvas, 0, 0, room}, ROLE_TEXT, text);
    FILE *out = fmemopen(printed, sizeof printed, "w");
    print_text(out, &canvas);
    fclose(out);
    canvas_free(&canvas);
    printed[strcspn(printed, "\n")] = '\0';
    return printed;
}

TEST(text_is_cut_by_columns)
{
    assert_string_equal(written("solver", 6, false), "solver");
    assert_string_equal(written("solver", 5, false), "solv…");
    assert_string_equal(written("solver", 0, false), "");
    assert_string_equal(written("計算機", 6, false), "計算機");
    assert_string_equal(written("計算機", 5, false), "計算…");
    assert_string_equal(written("計算機", 4, false), "計 …");
    assert_string_equal(written("e\xcc\x81tat", 4, false), "e\xcc\x81tat");
    assert_string_equal(written("計a─█é", 9, true), "??a-#?");
}

TEST(unsafe_bytes_never_reach_a_cell)
{
    assert_string_equal(written("a\033[1m\n\xc2\x9b\xff", 20, false), "a?[1m???");
    assert_string_equal(written("\xc0\x9b\xed\xa0\x80\xe8\xa8", 20, false), "???");
}

TEST(escape_sequences_go_wherever_the_output_is_cut)
{
    static const char raw[] =
        "a\033[1;31mb\033]0;title\007c\033]8;;x\033\\d\033(Be\b\xc2\x9b\t\033]open\nf";
    for (size_t cut = 0; cut < sizeof raw; cut++) {
        char bytes[sizeof raw];
        struct transcript_filter filter = {0};
        memcpy(bytes, raw, sizeof raw);
        size_t first = transcript_strip(&filter, bytes, cut);
        size_t second = transcript_strip(&filter, bytes + cut, sizeof raw - 1 - cut);
        memmove(bytes + first, bytes + cut, second);
        bytes[first + second] = '\0';
        assert_string_equal(bytes, "abcde¿\t\nf");
    }
}

TEST(a_column_is_as_high_as_its_share_of_mpi)
{
    struct canvas canvas = {.theme = theme_default(), .depth = DEPTH_TRUE};
    uint32_t compute = canvas_style(&canvas, ROLE_COMPUTE).foreground;
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        int height = 1 + (int)random_below(&seed, 6), eighths = 0;
        double times[STATES] = {[STATE_COMPUTE] = 1};
        for (int i = 0; i < 4; i++)
            times[random_below(&seed, STATE_IDLE)] += (double)random_below(&seed, 1000);
        canvas_reset(&canvas, 1, height);
        state_column(&canvas, (struct rect){0, 0, 1, height}, times, (struct fade){0});
        for (int y = 0; y < height; y++) {
            const struct cell *cell = canvas_cell(&canvas, 0, y);
            eighths += cell->style.background != compute ? 8
                       : cell->glyph == ' ' || cell->style.foreground == compute
                           ? 0
                           : (int)cell->glyph - L'▀';
        }
        assert_float_equal(eighths, 8 * height * state_mpi_share(times), 0.51);
    }
    canvas_free(&canvas);
}

static const char *mistake_in(const char *text, struct theme *theme)
{
    static struct error error;
    *theme = theme_default();
    return theme_parse("t.ini", text, strlen(text), theme, &error) ? "" : error.text;
}

TEST(themes_as_people_type_them)
{
    static const char *const forms[] = {
        "[colours]\nwait = bold #AA0000 on 17\n",
        "# old\r[colours]\rwait =\u00a0bold #aa0000 on 17\r",
        "\xef\xbb\xbf# mine\r\n\r\n[Colors]\r\n  text = red\r\n  WAIT: #aa0000  Bold ON 17 ; why",
        "[colours]\nwait=\"bold #aa0000 on 17\" # why\n",
    };
    struct theme theme;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct style wanted = {COLOUR_RGB | 0xaa0000, COLOUR_INDEXED | 17, STYLE_BOLD};
        assert_string_equal(mistake_in(forms[i], &theme), "");
        assert_true(print_same_style(&theme.styles[ROLE_WAIT], &wanted));
    }
}

TEST(a_mistake_names_its_line_and_the_nearest_word)
{
    static const char *const cases[][2] = {
        {"[colours]\n\nwiat = red", "t.ini:3: 'wiat' is no role; did you mean 'wait'?"},
        {"[colours]\nwait = magneta",
         "t.ini:2: 'magneta' is no colour or attribute; did you mean 'magenta'?"},
        {"[colurs]\nwait = red", "did you mean 'colours'?"},
        {"[theme]\npatterns = yse", "did you mean 'yes'?"},
        {"[colours]\nwait = #12345", "t.ini:2: '#12345' is no colour"},
        {"[colours]\nwait = 256", "'256' is no colour"},
        {"[colours]\nwait = red blue", "one colour too many"},
        {"[colours]\nwait = red on", "must follow 'on'"},
        {"[colours]\nwait =", "the colour is missing"},
        {"wait = red", "t.ini:1: 'wait' belongs under"},
        {"[colours]\nwait red", "t.ini:2: expected 'name = value'"},
    };
    struct theme theme;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(mistake_in(cases[i][0], &theme), cases[i][1]);
}

TEST(every_role_shows_in_every_theme_at_every_depth)
{
    static const char *const names[] = {"dark", "light", "colour-blind", "high-contrast"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        for (enum depth depth = DEPTH_8; depth <= DEPTH_TRUE; depth++) {
            struct theme theme;
            struct error error;
            require(theme_load(names[i], TEST_DATA "/../../themes", &theme, &error), "%s",
                    error.text);
            theme = theme_for_depth(&theme, depth);
            uint32_t paper = colour_reduce(theme.styles[ROLE_TEXT].background, depth);
            for (int role = 0; role < ROLES; role++) {
                struct style style = theme.styles[role];
                uint32_t back = style.background ? colour_reduce(style.background, depth) : paper;
                require(colour_reduce(style.foreground, depth) != back, "%s, depth %d, role %d",
                        names[i], depth, role);
            }
            struct style selected = theme.styles[ROLE_SELECTED];
            assert_true(selected.attributes || colour_reduce(selected.background, depth) != paper);
        }
}

TEST(a_rewound_job_catches_up_and_then_follows)
{
    struct playback playback = {0};
    playback_advance(&playback, (struct interval){100, 1000}, true, 0);
    playback_follow(&playback);
    playback_seek(&playback, 500);
    playback_shift(&playback, 3);
    playback_advance(&playback, (struct interval){100, 1020}, true, 20);
    assert_int_equal(playback.now, 700);
    playback_advance(&playback, (struct interval){100, 1120}, true, 100);
    playback_advance(&playback, (struct interval){100, 5000}, true, 1);
    assert_int_equal(playback.now, 5000);

    playback_toggle(&playback);
    playback_advance(&playback, (struct interval){100, 6000}, false, 1000);
    assert_int_equal(playback.now, 5000);
    assert_false(playback_moving(&playback));
}

int main(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    setenv("XDG_CONFIG_HOME", TEST_DATA "/absent", true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_cut_by_columns),
        cmocka_unit_test(unsafe_bytes_never_reach_a_cell),
        cmocka_unit_test(escape_sequences_go_wherever_the_output_is_cut),
        cmocka_unit_test(a_column_is_as_high_as_its_share_of_mpi),
        cmocka_unit_test(themes_as_people_type_them),
        cmocka_unit_test(a_mistake_names_its_line_and_the_nearest_word),
        cmocka_unit_test(every_role_shows_in_every_theme_at_every_depth),
        cmocka_unit_test(a_rewound_job_catches_up_and_then_follows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
