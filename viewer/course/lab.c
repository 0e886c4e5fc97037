#include "course/lab.h"

#include "base/array.h"
#include "base/config.h"
#include "base/path.h"
#include "base/spelling.h"
#include "base/text.h"
#include "base/utf8.h"
#include "ui/view.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* A name becomes that of a program, and a word in a Makefile. */
#define NAME_STARTS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

enum form { TEXT, NUMBER, WHOLE, FLAG, MEASURE, VIEW, FINDING };

struct key {
    const char *name;
    size_t offset;
    enum form form;
    double low, high;
};

#define LAB(field)   #field, offsetof(struct lab, field)
#define CHECK(field) #field, offsetof(struct lab_check, field)

static const struct key lab_keys[] = {
    {LAB(number), WHOLE, 0, 9999},
    {LAB(title), .form = TEXT},
    {LAB(ranks), WHOLE, 1, LAB_MAX_RANKS},
    {LAB(view), .form = VIEW},
    {LAB(trace), .form = FLAG},
    {LAB(flags), .form = TEXT},
    {LAB(arguments), .form = TEXT},
    {LAB(answer), .form = TEXT},
    {LAB(seconds), NUMBER, 0.01, LAB_MAX_SECONDS},
    {LAB(limit), WHOLE, 1, LAB_MAX_SECONDS},
    {LAB(table), .form = MEASURE},
    {0},
};

static const struct key check_keys[] = {
    {CHECK(goal), .form = TEXT},       {CHECK(hint), .form = TEXT},
    {CHECK(measure), .form = MEASURE}, {CHECK(per), .form = MEASURE},
    {CHECK(least), NUMBER, 0, 1e18},   {CHECK(most), NUMBER, 0, 1e18},
    {CHECK(absent), .form = FINDING},  {0},
};

enum { MOST_CHOICES = 32 };

static bool take_number(const struct key *key, const char *value, double *number,
                        struct error *error)
{
    char *end;
    *number = strtod(value, &end);
    if (!*end && *number >= key->low && *number <= key->high &&
        (key->form == NUMBER || *number == floor(*number)))
        return true;
    return error_set(error, "%s takes a %s from %g to %g, not '%s'", key->name,
                     key->form == WHOLE ? "whole number" : "number with a decimal point", key->low,
                     key->high, value);
}

static bool take_view(const char *value, char **view, struct error *error)
{
    const char *names[MOST_CHOICES] = {0};
    for (int i = 0; i < SCREEN_VIEWS; i++)
        names[i] = view_screens[i]->name;
    *view = array_text(value);
    return config_choose(value, names, "screen", error) >= 0;
}

static bool take_finding(const char *value, enum finding_kind *kind, struct error *error)
{
    const char *names[FINDING_KINDS + 1] = {0};
    for (int i = 0; i < FINDING_KINDS; i++)
        names[i] = finding_name(i);
    int found = config_choose(value, names, "kind of finding", error);
    *kind = found < 0 ? FINDING_KINDS : (enum finding_kind)found;
    return found >= 0;
}

static bool take_value(const struct key *key, const char *value, void *field, struct error *error)
{
    switch (key->form) {
    case TEXT:
        *(char **)field = utf8_clean(array_text(value));
        return true;
    case FLAG:
        return config_flag(value, field, error);
    case MEASURE:
        return measure_parse(value, field, error);
    case VIEW:
        return take_view(value, field, error);
    case FINDING:
        return take_finding(value, field, error);
    default:
        return take_number(key, value, field, error);
    }
}

struct reader {
    struct lab *lab;
    unsigned lab_seen, *checks_seen; /* sets of keys */
};

static bool take_key(const struct key *keys, void *record, unsigned *seen, const char *name,
                     const char *value, struct error *error)
{
    const char *names[MOST_CHOICES] = {0};
    for (int i = 0; keys[i].name; i++)
        names[i] = keys[i].name;
    int index = config_choose(name, names, "key of this section", error);
    if (index < 0)
        return false;
    if (*seen & WIRE_BIT(index))
        return error_set(error, "%s is given twice", names[index]);
    if (!*value)
        return error_set(error, "%s has no value", names[index]);
    *seen |= WIRE_BIT(index);
    return take_value(&keys[index], value, (char *)record + keys[index].offset, error);
}

static size_t check_named(struct reader *reader, const char *name)
{
    struct lab *lab = reader->lab;
    for (size_t i = 0; i < arrlenu(lab->checks); i++)
        if (strcasecmp(lab->checks[i].name, name) == 0)
            return i;
    struct lab_check check = {text_format("%s", name), .least = -INFINITY, .most = INFINITY,
                              .absent = FINDING_KINDS};
    arrput(lab->checks, check);
    arrput(reader->checks_seen, 0);
    return arrlenu(lab->checks) - 1;
}

static bool take_pair(void *context, const char *section, const char *key, const char *value,
                      struct error *error)
{
    struct reader *reader = context;
    char kind[8] = "", name[64] = "";
    sscanf(section, "%7s %63[^\n]", kind, name);
    if (strcasecmp(kind, "lab") == 0 && !*name)
        return take_key(lab_keys, reader->lab, &reader->lab_seen, key, value, error);
    if (strcasecmp(kind, "check") != 0 || !*name)
        return error_set(error, "%s must be under [lab] or [check NAME]", key);
    size_t i = check_named(reader, name);
    return take_key(check_keys, &reader->lab->checks[i], &reader->checks_seen[i], key, value,
                    error);
}

static const char *fault_of(const struct lab_check *check)
{
    bool bounded = isfinite(check->least) || isfinite(check->most);
    if (!check->goal)
        return "needs a goal";
    if (check->absent != FINDING_KINDS)
        return check->measure.given || check->per.given || bounded
                   ? "has 'absent', which goes with no measure or bound"
                   : NULL;
    if (!check->measure.given || !bounded)
        return "needs 'absent', or a measure with 'least' or 'most'";
    return check->least > check->most ? "has 'least' above 'most'" : NULL;
}

bool lab_has_file(const char *folder, const char *name)
{
    char *path = path_join(folder, name, "");
    bool found = access(path, F_OK) == 0;
    free(path);
    return found;
}

static bool validate(const struct lab *lab, const char *path, struct error *error)
{
    if (!strspn(lab->name, NAME_STARTS) || lab->name[strspn(lab->name, NAME_STARTS "-_")])
        return error_set(error, "%s: name the folder with letters, digits, - and _", lab->folder);
    if (!lab->title)
        return error_set(error, "%s: [lab] needs a title", path);
    if (!lab->checks)
        return error_set(error, "%s: there is no [check NAME], so anything would pass", path);
    for (size_t i = 0; i < arrlenu(lab->checks); i++)
        if (fault_of(&lab->checks[i]))
            return error_set(error, "%s: [check %s] %s", path, lab->checks[i].name,
                             fault_of(&lab->checks[i]));
    return lab_has_file(lab->folder, LAB_EXERCISE) ||
           error_set(error, "%s has no " LAB_EXERCISE, lab->folder);
}

bool lab_load(const char *folder, struct lab *lab, struct error *error)
{
    *lab = (struct lab){.number = INFINITY, .ranks = 2, .seconds = 0.5, .limit = 60};
    lab->folder = realpath(folder, NULL);
    if (!lab->folder)
        return error_set(error, "cannot open %s: %s", folder, strerror(errno));
    lab->name = array_text(basename(lab->folder));

    struct reader reader = {.lab = lab};
    char *path = path_join(lab->folder, LAB_FILE, "");
    bool loaded = config_read(path, take_pair, &reader, error) && validate(lab, path, error);
    if (!lab->answer)
        lab->answer = array_text("The answer is right.");
    arrfree(reader.checks_seen);
    free(path);
    return loaded;
}

void lab_free(struct lab *lab)
{
    for (size_t i = 0; i < arrlenu(lab->checks); i++) {
        struct lab_check *check = &lab->checks[i];
        free(check->name);
        free(check->goal);
        free(check->hint);
        measure_free(&check->measure);
        measure_free(&check->per);
    }
    arrfree(lab->checks);
    measure_free(&lab->table);
    char *texts[] = {lab->name,  lab->folder,    lab->title, lab->view,
                     lab->flags, lab->arguments, lab->answer};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    *lab = (struct lab){0};
}

static const char *folder_named(char *const *folders, const char *name)
{
    for (size_t i = 0; i < arrlenu(folders); i++)
        if (strcasecmp(basename(folders[i]), name) == 0)
            return folders[i];
    return NULL;
}

static void add_labs(char ***folders, const char *parent)
{
    char **paths = NULL;
    path_list(&paths, parent, "*");
    for (size_t i = 0; i < arrlenu(paths); i++)
        if (lab_has_file(paths[i], LAB_FILE) && !folder_named(*folders, basename(paths[i])))
            arrput(*folders, array_text(paths[i]));
    text_free_all(paths);
}

char **lab_folders(const char *installed)
{
    const char *variable = getenv("MPITOP_LABS");
    char **folders = NULL, *listed = array_text(variable ? variable : "");
    for (char *rest = listed; rest;)
        add_labs(&folders, strsep(&rest, ":"));
    char *own = path_of_settings("labs");
    add_labs(&folders, own);
    add_labs(&folders, installed);
    free(own);
    free(listed);
    return folders;
}

static const char *folder_numbered(char *const *folders, const char *name)
{
    char *end;
    long number = strtol(name, &end, 10);
    for (size_t i = 0; i < arrlenu(folders) && *name && !*end; i++) {
        struct lab lab;
        bool found = lab_load(folders[i], &lab, &(struct error){0}) && lab.number == (double)number;
        lab_free(&lab);
        if (found)
            return folders[i];
    }
    return NULL;
}

static bool refuse(char *const *folders, const char *name, struct error *error)
{
    struct spelling nearest = {.typed = name};
    for (size_t i = 0; i < arrlenu(folders); i++)
        spelling_offer(&nearest, basename(folders[i]));
    if (!nearest.best)
        return error_set(error, "no labs are installed; install mpitop again");
    return error_set(error, "there is no lab '%s'; did you mean '%s'? 'mpitop lab list' has all",
                     name, nearest.best);
}

bool lab_find(const char *installed, const char *name, struct lab *lab, struct error *error)
{
    if (strchr(name, '/'))
        return lab_load(name, lab, error);
    *lab = (struct lab){0};
    char **folders = lab_folders(installed);
    const char *folder = folder_named(folders, name);
    folder = folder ? folder : folder_numbered(folders, name);
    bool found = folder ? lab_load(folder, lab, error) : refuse(folders, name, error);
    text_free_all(folders);
    return found;
}
