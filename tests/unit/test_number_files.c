/* links: powerdiff */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

#include "powerdiff/numbers.h"

static int file;
static char path[32];
static struct numbers numbers;
static struct failure failure;

static bool read_file(enum element_type type)
{
    free(numbers.values);
    return numbers_read(path, type, &numbers, &failure);
}

static bool read_bytes(const char *bytes, size_t length, enum element_type type)
{
    assert_int_equal(ftruncate(file, 0), 0);
    assert_int_equal(pwrite(file, bytes, length, 0), length);
    return read_file(type);
}

static void expect_numbers(const char *text, enum element_type type, const double *expected,
                           size_t count)
{
    if (!read_bytes(text, strlen(text), type))
        fail_msg("%s: %s", text, failure.text);
    assert_int_equal(numbers.count, count);
    for (size_t i = 0; i < count; i++)
        assert_true(element_get(type, numbers.values, i) == expected[i]);
}

static void expect_refusal(const char *text, enum element_type type, const char *message)
{
    assert_false(read_bytes(text, strlen(text), type));
    if (!strstr(failure.text, path) || !strstr(failure.text, message))
        fail_msg("%s: %s", text, failure.text);
}

static void reads_the_forms_that_people_save(void **state)
{
    (void)state;
    static const char *const forms[] = {
        "1 2.5 -3 400",
        "1\r\n2.5\r\n\r\n-3\r\n400\r\n",
        "1\r2.5\r-3\r400",
        "\357\273\2771\t2.5\n  -3   400  \n",
        "1,2.5,-3,400",
        ",1,2.5,\n,,,\n,-3,400,\n",
        "1; 2.5;\n-3, 400",
        "\"1\",\"2.5\"\n\"-3\",\"400\"",
        "# 4 values, in mm\n1 2.5 # 7\n-3 400 #",
        "+1. .25E1 -0x1.8p1 4.0D+02",
    };
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++)
        for (enum element_type type = 0; type < ELEMENT_TYPES; type++)
            expect_numbers(forms[i], type, (double[]){1, 2.5, -3, 400}, 4);
    expect_numbers("1,2,3\n4,500", ELEMENT_F32, (double[]){1, 2, 3, 4, 500}, 5);
    expect_numbers("Inf -infinity 1e-999", ELEMENT_F16, (double[]){INFINITY, -INFINITY, 0}, 3);
    expect_numbers("", ELEMENT_F16, NULL, 0);
}

static void rounds_once(void **state)
{
    (void)state;
    /* Each is just above a tie, and would become the tie itself in the next wider type. */
    expect_numbers("1.00048828126", ELEMENT_F16, (double[]){1 + 0x1p-10}, 1);
    expect_numbers("1.00000005960464477539063", ELEMENT_F32, (double[]){1 + 0x1p-23}, 1);
    expect_numbers("65519", ELEMENT_F16, (double[]){65504}, 1);
}

static void names_the_line_and_the_cause(void **state)
{
    (void)state;
    expect_refusal("1 2\r\n\r\n3 4x 5", ELEMENT_F32, ":3: '4x' is not a number");
    expect_refusal("1\r2d", ELEMENT_F32, ":2: '2d' is not a number");
    expect_refusal("depth\n1", ELEMENT_F32, ":1: 'depth' is not a number; to skip a title");
    expect_refusal("1\n65520", ELEMENT_F16, ":2: '65520' is too large for f16");
    expect_refusal("-1e999", ELEMENT_F64, ":1: '-1e999' is too large for f64");
    expect_refusal("1\n#DIV/0!\n3", ELEMENT_F32, ":2: '#DIV/0!' is not a number");
    expect_refusal("\"1,200.5\"", ELEMENT_F32, "is cut off by a comma");
    expect_refusal("1 \x1b[2J", ELEMENT_F32, "'\\x1b[2J'");
    assert_false(read_bytes("1\0 \0002\0", 6, ELEMENT_F32));
    assert_non_null(strstr(failure.text, "UTF-16"));

    char endless[5000] = "";
    memset(endless, '0', sizeof endless - 1);
    expect_refusal(endless, ELEMENT_F64, "000...' is not a number");
}

static void tells_empty_cells_from_padding(void **state)
{
    (void)state;
    expect_refusal("1.5,,2.5", ELEMENT_F32, ":1: column 2 is empty");
    expect_refusal(";2\n3;4", ELEMENT_F32, ":1: column 1 is empty");
    expect_refusal("1;2\n;4", ELEMENT_F32, ":2: column 1 is empty");
    expect_refusal("1;\n3;4", ELEMENT_F32, ":1: column 2 is empty");
    expect_refusal("1;2;\n3;;\n5;6;", ELEMENT_F32, ":2: column 2 is empty");
    expect_numbers("1;2;3\n4;;\n;;", ELEMENT_F32, (double[]){1, 2, 3, 4}, 4);
    expect_numbers("1, 2,\n3, 4", ELEMENT_F32, (double[]){1, 2, 3, 4}, 4);
    expect_numbers("1\n2;3;4", ELEMENT_F32, (double[]){1, 2, 3, 4}, 4);
}

static void does_not_guess_at_commas(void **state)
{
    (void)state;
    expect_refusal("7\n1,5\n2,25", ELEMENT_F32, ":2: '1,5' could be one number or two");
    expect_refusal("-1,5;2,5e3", ELEMENT_F32, "'-1,5' could be");
    expect_refusal("1,234.5 1,234,567", ELEMENT_F32, "'1,234.5' could be");
    expect_refusal("1.234,5 1.234.567,5", ELEMENT_F32, "'1.234.567' is not a number");
    expect_refusal("1.234,5", ELEMENT_F32, "'1.234,5' could be");
}

/* Every half value, and as many arbitrary wider ones. */
static void reads_back_exactly(void **state)
{
    (void)state;
    enum { COUNT = 1 << 16 };
    static double values[COUNT];
    srand48(1);
    for (enum element_type type = 0; type < ELEMENT_TYPES; type++) {
        size_t size = element_size(type);
        for (size_t i = 0; i < COUNT; i++) {
            uint64_t bits = size == 2 ? i : (uint64_t)mrand48() << 32 ^ (uint64_t)mrand48();
            memcpy(element_at(type, values, i), &bits, size);
        }
        assert_true(numbers_write(path, type, values, COUNT, &failure) && read_file(type));
        assert_int_equal(numbers.count, COUNT);
        assert_int_equal(numbers.last_line, COUNT);
        for (size_t i = 0; i < COUNT; i++) {
            if (isnan(element_get(type, values, i)))
                assert_true(isnan(element_get(type, numbers.values, i)));
            else
                assert_memory_equal(element_at(type, values, i),
                                    element_at(type, numbers.values, i), size);
        }
    }
}

static void survives_any_text(void **state)
{
    (void)state;
    static const char alphabet[] = "0123456789,,,;;  \n\r.-+eD#\"\xef\0";
    srand48(2);
    for (int trial = 0; trial < 3000; trial++) {
        char text[12];
        for (size_t i = 0; i < sizeof text; i++)
            text[i] = alphabet[lrand48() % sizeof alphabet];
        if (read_bytes(text, sizeof text, trial % ELEMENT_TYPES))
            assert_in_range(numbers.count, 0, sizeof text / 2);
        else
            assert_memory_equal(failure.text, path, strlen(path));
    }
}

int main(void)
{
    file = memfd_create("numbers", 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_the_forms_that_people_save),
        cmocka_unit_test(rounds_once),
        cmocka_unit_test(names_the_line_and_the_cause),
        cmocka_unit_test(tells_empty_cells_from_padding),
        cmocka_unit_test(does_not_guess_at_commas),
        cmocka_unit_test(reads_back_exactly),
        cmocka_unit_test(survives_any_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
