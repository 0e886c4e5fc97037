#include "cli/command.h"

#include "base/array.h"
#include "base/human.h"
#include "base/path.h"
#include "base/spelling.h"
#include "base/text.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

enum { MAX_OPTIONS = 32, HELP_KEY = 'h' };

static const struct command_option help_option = {"help", HELP_KEY, NULL, "show this help"};

/* The command that runs, and the option that command_option() last returned. */
static const struct command *running;
static const struct command_option *current = &help_option;

int command_run(const struct command *command, int argc, char **argv)
{
    running = command;
    return command->run(argc, argv);
}

__attribute__((format(printf, 1, 0))) static void say(const char *format, va_list arguments)
{
    char *text = text_vformat(format, arguments);
    fprintf(stderr, "mpitop: %s\n", text);
    free(text);
}

void command_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

void command_say_all(char *const *texts)
{
    for (size_t i = 0; i < arrlenu(texts); i++)
        command_say("%s", texts[i]);
}

int command_error(const struct error *error)
{
    return command_fail("%s", error->text);
}

void command_misuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    fprintf(stderr, "See 'mpitop %s --help'.\n", running->name);
    exit(STATUS_MISUSED);
}

static void print_option(const struct command_option *option)
{
    struct short_text form =
        human_format("--%s %s", option->name, option->argument ? option->argument : "");
    if (option->key < COMMAND_LONG_ONLY)
        printf("  -%c, %-22s %s\n", option->key, form.text, option->help);
    else
        printf("      %-22s %s\n", form.text, option->help);
}

char **command_details(const struct command *command)
{
    char **lines = text_lines(command->details);
    if (command->add_details)
        command->add_details(&lines);
    return lines;
}

void command_help(const struct command *command)
{
    char **details = command_details(command), **examples = text_lines(command->examples);
    printf("usage: mpitop %s %s\n\n%s\n%s", command->name, command->arguments, command->summary,
           details ? "\n" : "");
    for (size_t i = 0; i < arrlenu(details); i++)
        text_wrap(stdout, "", details[i], INT_MAX);
    printf("\nOptions:\n");
    for (const struct command_option *option = command->options; option && option->name; option++)
        print_option(option);
    print_option(&help_option);
    printf("\nExamples:\n");
    for (size_t i = 0; i < arrlenu(examples); i++)
        printf("  %s\n", examples[i]);
    text_free_all(details);
    text_free_all(examples);
}

static const struct command_option *find_option(int key)
{
    for (const struct command_option *option = running->options; option && option->name; option++)
        if (option->key == key)
            return option;
    return key == HELP_KEY ? &help_option : NULL;
}

static _Noreturn void refuse_option(const struct option *longs, const char *word)
{
    const struct command_option *known = find_option(optopt);
    if (known && known->argument)
        command_misuse("--%s needs its %s", known->name, known->argument);
    if (known)
        command_misuse("--%s takes no value", known->name);
    if (optopt)
        command_misuse("%s has no option -%c", running->name, optopt);
    struct short_text name = human_format("%.*s", (int)strcspn(word + 2, "="), word + 2);
    struct spelling nearest = {.typed = name.text};
    for (; longs->name; longs++)
        spelling_offer(&nearest, longs->name);
    command_misuse("%s has no option --%s; did you mean --%s?", running->name, name.text,
                   nearest.best);
}

int command_option(int argc, char **argv)
{
    struct option longs[MAX_OPTIONS + 2] = {0};
    char shorts[2 * MAX_OPTIONS + sizeof "+:h"] = "+:h";
    int count = 0;
    for (const struct command_option *option = running->options;
         option && option->name && count < MAX_OPTIONS; option++) {
        longs[count++] = (struct option){
            option->name, option->argument ? required_argument : no_argument, NULL, option->key};
        if (option->key < COMMAND_LONG_ONLY)
            sprintf(strchr(shorts, '\0'), "%c%s", option->key, option->argument ? ":" : "");
    }
    longs[count] = (struct option){help_option.name, no_argument, NULL, HELP_KEY};

    int key = getopt_long(argc, argv, shorts + !running->launches, longs, NULL);
    if (key == '?' || key == ':')
        refuse_option(longs, argv[optind - 1]);
    if (key == HELP_KEY) {
        command_help(running);
        exit(STATUS_OK);
    }
    if (key != -1)
        current = find_option(key);
    return key;
}

long command_number(long low, long high)
{
    char *end;
    errno = 0;
    long number = strtol(optarg, &end, 10);
    if (errno || end == optarg || *end || number < low || number > high)
        command_misuse("--%s takes a whole number from %ld to %ld, not '%s'", current->name, low,
                       high, optarg);
    return number;
}

int64_t command_time(void)
{
    int64_t time;
    if (!human_parse_time(optarg, &time))
        command_misuse("--%s takes a time such as 12.5, 250ms or 1:30, not '%s'", current->name,
                       optarg);
    return time;
}

int command_choice(const char *const *choices)
{
    char list[256] = "";
    for (int i = 0; choices[i]; i++) {
        if (strcasecmp(optarg, choices[i]) == 0)
            return i;
        size_t length = strlen(list);
        const char *joint = i == 0 ? "" : choices[i + 1] ? ", " : " or ";
        snprintf(list + length, sizeof list - length, "%s%s", joint, choices[i]);
    }
    command_misuse("--%s takes %s, not '%s'", current->name, list, optarg);
}

const char *command_installed(const char *relative)
{
    /* This program is PREFIX/bin/mpitop. */
    static char **paths;
    char program[PATH_MAX + 1] = "";
    bool known = readlink("/proc/self/exe", program, PATH_MAX) > 0;
    const char *prefix = dirname(dirname(program));
    arrput(paths, known ? path_join(strcmp(prefix, "/") == 0 ? "" : prefix, relative, "")
                        : array_text(relative));
    return arrlast(paths);
}
