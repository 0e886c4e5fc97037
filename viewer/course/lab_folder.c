#include "course/lab_folder.h"

#include "base/array.h"
#include "base/path.h"
#include "base/text.h"
#include "launch/command_line.h"
#include "launch/tool.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUILD_SECONDS = 120, MAX_FILE_BYTES = 64 << 20 };

/* Call sites need -g, and calls that return to their callers. yield.c needs the rest. */
#define BUILD_FLAGS "-O2 -g -Wall -fno-optimize-sibling-calls -D_GNU_SOURCE"
#define LINK_FLAGS  "-rdynamic -ldl -lm"

struct file {
    char *name, *source;
};

static bool is_called(const char *name, const char *pattern)
{
    return fnmatch(pattern, name, FNM_CASEFOLD) == 0;
}

static bool listed(const struct file *files, const char *name)
{
    for (size_t i = 0; i < arrlenu(files); i++)
        if (strcmp(files[i].name, name) == 0)
            return true;
    return false;
}

static int is_for_students(const struct dirent *entry)
{
    static const char *const withheld[] = {".*", "*~", LAB_FILE, "*solution*", "*answer*"};
    for (size_t i = 0; i < COUNT_OF(withheld); i++)
        if (is_called(entry->d_name, withheld[i]))
            return false;
    return true;
}

static void add_files(struct file **files, const char *folder, bool with_course)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_for_students, alphasort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        char *source = path_join(folder, name, "");
        if (path_is_file(source, F_OK) && !listed(*files, name) &&
            (with_course || !is_called(name, "course.[ch]")))
            arrput(*files, ((struct file){array_text(name), source}));
        else
            free(source);
        free(entries[i]);
    }
    free(entries);
}

/* An exercise that is a whole program gets no course.c, whose names might clash with its own. */
static struct file *list_files(const struct lab_folder *folder)
{
    struct file *files = NULL;
    add_files(&files, folder->lab->folder, true);
    add_files(&files, folder->shared, listed(files, "main.c"));
    return files;
}

static void free_files(struct file *files)
{
    for (size_t i = 0; i < arrlenu(files); i++) {
        free(files[i].name);
        free(files[i].source);
    }
    arrfree(files);
}

static char **build_words(const struct lab_folder *folder)
{
    char **words = NULL;
    arrput(words, array_text(folder->compiler));
    text_add_words(&words, BUILD_FLAGS);
    struct file *files = list_files(folder);
    for (size_t i = 0; i < arrlenu(files); i++)
        if (is_called(files[i].name, "*.c"))
            arrput(words, array_text(files[i].name));
    free_files(files);
    text_add_words(&words, folder->lab->flags);
    text_add_words(&words, LINK_FLAGS " -o");
    arrput(words, array_text(folder->lab->name));
    arrput(words, NULL);
    return words;
}

char *lab_folder_build_line(const struct lab_folder *folder)
{
    char **words = build_words(folder), *line = command_line_quoted(words);
    text_free_all(words);
    return line;
}

bool lab_folder_build(const struct lab_folder *folder, char **messages)
{
    char **words = build_words(folder);
    bool built = tool_run((const char *const *)words, folder->path, BUILD_SECONDS, messages);
    text_free_all(words);
    return built;
}

/* A file that could not be written whole is removed, or it would be kept the next time. */
static bool create(const struct lab_folder *folder, const char *name, const char *bytes,
                   size_t size, char ***kept, struct error *error)
{
    char *path = path_join(folder->path, name, "");
    FILE *out = fopen(path, "wxe");
    bool taken = !out && errno == EEXIST;
    bool written = out && fwrite(bytes, 1, size, out) == size;
    written &= out && fclose(out) == 0;
    if (taken)
        arrput(*kept, array_text(name));
    else if (!written)
        error_write(error, "cannot write %s: %s", path, strerror(errno));
    if (out && !written)
        unlink(path);
    free(path);
    return taken || written;
}

static bool copy(const struct lab_folder *folder, const char *name, const char *source,
                 char ***kept, struct error *error)
{
    struct stat status;
    if (stat(source, &status) == 0 && (!S_ISREG(status.st_mode) || status.st_size > MAX_FILE_BYTES))
        return error_set(error, "%s is no plain file of at most %d MiB", source,
                         MAX_FILE_BYTES >> 20);
    FILE *in = fopen(source, "re");
    if (!in)
        return error_set(error, "cannot read %s: %s", source, strerror(errno));
    char *bytes = array_resize(NULL, (size_t)status.st_size + 1);
    size_t size = fread(bytes, 1, (size_t)status.st_size, in);
    bool copied = ferror(in) ? error_set(error, "cannot read %s: %s", source, strerror(errno))
                             : create(folder, name, bytes, size, kept, error);
    fclose(in);
    free(bytes);
    return copied;
}

static bool write_makefile(const struct lab_folder *folder, char ***kept, struct error *error)
{
    char *line = lab_folder_build_line(folder), *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (out) {
        fprintf(out, "%s: $(wildcard *.c *.h)\n\t", folder->lab->name);
        for (const char *at = line; *at; at++)
            fprintf(out, "%s%c", *at == '$' ? "$" : "", *at);
        fputc('\n', out);
    }
    bool written = out && fclose(out) == 0 ? create(folder, "Makefile", text, size, kept, error)
                                           : error_set(error, "out of memory");
    free(text);
    free(line);
    return written;
}

bool lab_folder_lay_out(const struct lab_folder *folder, const char *exercise, char ***kept,
                        struct error *error)
{
    struct file *files = list_files(folder);
    bool done = true;
    for (size_t i = 0; i < arrlenu(files) && done; i++) {
        bool replaced = strcmp(files[i].name, LAB_EXERCISE) == 0;
        done = copy(folder, files[i].name, replaced ? exercise : files[i].source, kept, error);
    }
    done = done && (listed(files, "Makefile") || write_makefile(folder, kept, error));
    free_files(files);
    return done;
}
