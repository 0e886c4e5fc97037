#include "cli/command.h"

#include "base/array.h"
#include "base/human.h"
#include "base/spelling.h"
#include "base/text.h"
#include "base/utf8.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_OPTIONS = 32, HELP_KEY = 'h' };

static const struct command_option help_option = {"help", HELP_KEY, NULL, "show this help"};

/* The option that command_option() last returned. */
static const struct command_option *current = &help_option;

static void say(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

static void say(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        return;
    fprintf(stderr, "mpitop: %s\n", utf8_clean(text));
    free(text);
}

void command_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

int command_fail(const struct error *error)
{
    command_say("%s", error->text);
    return STATUS_FAILED;
}

void command_misuse(const struct command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    fprintf(stderr, "See 'mpitop %s --help'.\n", command->name);
    exit(STATUS_MISUSED);
}

static void print_option(const struct command_option *option)
{
    char form[64];
    snprintf(form, sizeof form, "--%s %s", option->name, option->argument ? option->argument : "");
    if (option->key < COMMAND_LONG_ONLY)
        printf("  -%c, %-22s %s\n", option->key, form, option->help);
    else
        printf("      %-22s %s\n", form, option->help);
}

static void print_paragraphs(const char *text)
{
    char *copy = array_text(text), *rest = copy;
    while (rest && *rest)
        text_wrap(stdout, "", strsep(&rest, "\n"), INT_MAX);
    free(copy);
}

void command_help(const struct command *command)
{
    printf("usage: mpitop %s %s\n\n%s\n", command->name, command->arguments, command->summary);
    if (command->details) {
        putchar('\n');
        print_paragraphs(command->details);
    }
    printf("\nOptions:\n");
    for (const struct command_option *option = command->options; option && option->name; option++)
        print_option(option);
    print_option(&help_option);
    printf("\nExamples:\n");
    for (const char *line = command->examples; line && *line; line += *line == '\n') {
        int length = (int)strcspn(line, "\n");
        printf("  %.*s\n", length, line);
        line += length;
    }
}

/* A command's options, and the same as getopt_long wants them. */
struct option_lists {
    const struct command_option *rows[MAX_OPTIONS];
    struct option longs[MAX_OPTIONS + 1];
    char shorts[2 * MAX_OPTIONS + 3];
    int count;
};

static void list_option(struct option_lists *lists, const struct command_option *option)
{
    lists->rows[lists->count] = option;
    lists->longs[lists->count++] = (struct option){
        option->name, option->argument ? required_argument : no_argument, NULL, option->key};
    if (option->key < COMMAND_LONG_ONLY)
        sprintf(strchr(lists->shorts, '\0'), "%c%s", option->key, option->argument ? ":" : "");
}

static const struct command_option *find_option(const struct option_lists *lists, int key)
{
    for (int i = 0; i < lists->count; i++)
        if (lists->rows[i]->key == key)
            return lists->rows[i];
    return NULL;
}

static _Noreturn void refuse_option(const struct command *command, const struct option_lists *lists,
                                    const char *word)
{
    const struct command_option *known = find_option(lists, optopt);
    if (known && known->argument)
        command_misuse(command, "--%s needs its %s", known->name, known->argument);
    if (known)
        command_misuse(command, "--%s takes no value", known->name);
    if (optopt)
        command_misuse(command, "%s has no option -%c", command->name, optopt);
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word + 2, "="), word + 2);
    struct spelling nearest = {.typed = name};
    for (int i = 0; i < lists->count; i++)
        spelling_offer(&nearest, lists->rows[i]->name);
    command_misuse(command, "%s has no option --%s; did you mean --%s?", command->name, name,
                   nearest.best);
}

int command_option(const struct command *command, int argc, char **argv)
{
    struct option_lists lists = {.shorts = "+:"};
    for (const struct command_option *option = command->options;
         option && option->name && lists.count < MAX_OPTIONS - 1; option++)
        list_option(&lists, option);
    list_option(&lists, &help_option);

    int key = getopt_long(argc, argv, lists.shorts + !command->launches, lists.longs, NULL);
    if (key == '?' || key == ':')
        refuse_option(command, &lists, argv[optind - 1]);
    if (key == HELP_KEY) {
        command_help(command);
        exit(STATUS_OK);
    }
    if (key != -1)
        current = find_option(&lists, key);
    return key;
}

long command_number(const struct command *command, long low, long high)
{
    char *end;
    errno = 0;
    long number = strtol(optarg, &end, 10);
    if (errno || end == optarg || *end || number < low || number > high)
        command_misuse(command, "--%s takes a whole number from %ld to %ld, not '%s'",
                       current->name, low, high, optarg);
    return number;
}

int64_t command_time(const struct command *command)
{
    int64_t time;
    if (!human_parse_time(optarg, &time))
        command_misuse(command, "--%s takes a time such as 12.5, 250ms or 1:30, not '%s'",
                       current->name, optarg);
    return time;
}

int command_choice(const struct command *command, const char *const *choices)
{
    char list[256] = "";
    for (int i = 0; choices[i]; i++) {
        if (strcasecmp(optarg, choices[i]) == 0)
            return i;
        size_t length = strlen(list);
        const char *joint = i == 0 ? "" : choices[i + 1] ? ", " : " or ";
        snprintf(list + length, sizeof list - length, "%s%s", joint, choices[i]);
    }
    command_misuse(command, "--%s takes %s, not '%s'", current->name, list, optarg);
}

char *command_installed(const char *relative)
{
    /* This program is PREFIX/bin/mpitop. */
    char path[2 * PATH_MAX] = "";
    if (readlink("/proc/self/exe", path, PATH_MAX) < 0)
        return array_text(relative);
    for (int level = 0; level < 2; level++) {
        char *slash = strrchr(path, '/');
        *(slash ? slash : path) = '\0';
    }
    snprintf(strchr(path, '\0'), PATH_MAX, "/%s", relative);
    return array_text(path);
}
