#include "work/command.h"

#include <getopt.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "reduce/team.h"

/* getopt_long returns FIRST_ROW plus the row of the table, which no letter can be taken for. */
enum { MOST_OPTIONS = 30, FIRST_ROW = 256, HELP_COLUMN = 24 };

struct phrase {
    char text[128];
};

static struct phrase describe_argument(const struct command_option *option)
{
    struct phrase phrase = {""};
    if (option->argument)
        snprintf(phrase.text, sizeof phrase.text, "%s", option->argument);
    for (int i = 0; option->choices && option->choices[i]; i++) {
        size_t used = strlen(phrase.text);
        snprintf(phrase.text + used, sizeof phrase.text - used, "%s%s", i ? "|" : "",
                 option->choices[i]);
    }
    return phrase;
}

static bool store_choice(const struct command_option *option, const char *word,
                         struct failure *failure)
{
    for (int i = 0; option->choices[i]; i++) {
        if (strcasecmp(word, option->choices[i]) == 0) {
            *option->choice = i;
            return true;
        }
    }
    return failure_set(failure, "--%s takes one of %s, not '%s'", option->name,
                       describe_argument(option).text, word);
}

/* Counts go through a double too, so that 1e9 is one. Their limits keep them exact. */
static bool store_number(const struct command_option *option, const char *word,
                         struct failure *failure)
{
    char *end;
    double value = strtod(word, &end);
    bool valid = end != word && !*end && value >= option->least && value <= option->most;
    if (!valid || (option->count && value != floor(value)))
        return failure_set(failure, "--%s takes a %s from %.15g to %.15g, not '%s'", option->name,
                           option->count ? "whole number" : "number", option->least, option->most,
                           word);
    if (option->count)
        *option->count = (size_t)value;
    else
        *option->real = value;
    return true;
}

static bool store(const struct command_option *option, const char *word, struct failure *failure)
{
    if (option->flag)
        *option->flag = true;
    else if (option->path)
        *option->path = word;
    else
        return (option->choice ? store_choice : store_number)(option, word, failure);
    return true;
}

bool command_parse(const struct command *command, int argc, char **argv, bool *help,
                   struct failure *failure)
{
    struct option table[MOST_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    for (int row = 0; row < MOST_OPTIONS && command->options[row].name; row++) {
        const struct command_option *option = &command->options[row];
        table[row + 1] = (struct option){
            option->name, option->flag ? no_argument : required_argument, NULL, FIRST_ROW + row};
    }
    for (int at = optind, code; (code = getopt_long(argc, argv, "+:h", table, NULL)) != -1;
         at = optind) {
        if (code == 'h')
            return *help = true;
        if (code == ':')
            return failure_set(failure, "%s needs a value", argv[at]);
        if (code == '?')
            return failure_set(failure, "%s has no option '%s'", command->name, argv[at]);
        if (!store(&command->options[code - FIRST_ROW], optarg, failure))
            return false;
    }
    return optind == argc ||
           failure_set(failure, "%s takes only options, not '%s'", command->name, argv[optind]);
}

void command_print_help(const struct command *command)
{
    printf("usage: mpitop-work %s [OPTION...]\n\n%s\nOptions:\n", command->name,
           command->description);
    for (const struct command_option *option = command->options; option->name; option++) {
        int column = printf("  --%s %s", option->name, describe_argument(option).text);
        if (column >= HELP_COLUMN) {
            putchar('\n');
            column = 0;
        }
        printf("%*s%s\n", HELP_COLUMN - column, "", option->help);
    }
    printf("\nExamples:\n%s", command->examples);
}

void command_say(const char *format, ...)
{
    if (team_rank(MPI_COMM_WORLD) != 0)
        return;
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    fflush(stdout);
}
