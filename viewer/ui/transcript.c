#include "ui/transcript.h"

#include "base/utf8.h"

#include <stdio.h>
#include <string.h>

enum { PLAIN, ESCAPED, IN_CONTROL, IN_STRING };

/* The state after one byte of a sequence. */
static int skip(int state, unsigned char byte)
{
    if (state == IN_CONTROL)
        return byte >= '@' ? PLAIN : IN_CONTROL;
    if (state == IN_STRING)
        return byte == '\a' ? PLAIN : IN_STRING;
    if (byte == '[')
        return IN_CONTROL;
    return byte && strchr("]PX^_k", byte) ? IN_STRING : byte < '0' ? ESCAPED : PLAIN;
}

size_t transcript_strip(struct transcript_filter *filter, char *bytes, size_t size)
{
    size_t kept = 0;
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        if (byte == '\033')
            filter->state = ESCAPED;
        else if (byte != '\n' && filter->state != PLAIN)
            filter->state = skip(filter->state, byte); /* but never past a line, to lose no more */
        else if ((byte >= ' ' && byte != 0x7f) || byte == '\t' || byte == '\n' || byte == '\r') {
            /* C2 80 to C2 9F are controls too, in UTF-8: they become an inverted '?'. */
            bool control = filter->last == 0xc2 && byte >= 0x80 && byte < 0xa0;
            bytes[kept++] = (char)(control ? 0xbf : byte);
            *filter = (struct transcript_filter){PLAIN, byte};
        }
    }
    return kept;
}

/* A position is the index of a piece of output, then an offset in it. */
enum { OFFSET_BITS = 32, TAB_STOP = 8 };

struct matches {
    char text[SPOT_TEXT_SIZE];
    uint64_t *positions;
    uint64_t last; /* the start of the last line that was looked at, which may have grown since */
};

struct transcript {
    size_t index; /* of the piece last used, and a copy of it */
    struct recording_output output;
    uint8_t *bytes;
    struct matches matches[TRANSCRIPT_PURPOSES];
};

void transcript_free(struct transcript *transcript)
{
    if (!transcript)
        return;
    for (int purpose = 0; purpose < TRANSCRIPT_PURPOSES; purpose++)
        arrfree(transcript->matches[purpose].positions);
    arrfree(transcript->bytes);
    free(transcript);
}

static const struct transcript *piece(struct view *view, size_t index)
{
    struct transcript *transcript = view->transcript;
    if (transcript && transcript->index == index)
        return transcript;
    if (!transcript)
        transcript = view->transcript = array_zeroed(1, sizeof *transcript);
    transcript->index = index;
    arrclear(transcript->bytes);
    if (!recording_output(view->recording, index, &transcript->output))
        transcript->output = (struct recording_output){0};
    if (transcript->output.size)
        memcpy(arraddnptr(transcript->bytes, transcript->output.size), transcript->output.bytes,
               transcript->output.size);
    return transcript;
}

uint64_t transcript_end(struct view *view)
{
    size_t low = 0, high = recording_output_count(view->recording);
    if (view->playback.now == view->playback.end) /* with all that came after the last sample */
        low = high;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (piece(view, middle)->output.time <= view->playback.now)
            low = middle + 1;
        else
            high = middle;
    }
    return (uint64_t)low << OFFSET_BITS;
}

/* These move a position over one byte and return it, or -1 at that end. */
static int forward(struct view *view, uint64_t *position, uint64_t end)
{
    while (*position < end) {
        const uint8_t *bytes = piece(view, *position >> OFFSET_BITS)->bytes;
        size_t offset = (uint32_t)*position;
        *position = offset + 1 < arrlenu(bytes) ? *position + 1 : (*position | UINT32_MAX) + 1;
        if (offset < arrlenu(bytes))
            return bytes[offset];
    }
    return -1;
}

static int backward(struct view *view, uint64_t *position)
{
    while (*position > 0) {
        const uint8_t *bytes = piece(view, --*position >> OFFSET_BITS)->bytes;
        size_t offset = MIN((uint32_t)*position, MAX(arrlenu(bytes), 1) - 1);
        *position = (*position & ~(uint64_t)UINT32_MAX) | offset;
        if (offset < arrlenu(bytes))
            return bytes[offset];
    }
    return -1;
}

void transcript_lay_out(const char *raw, size_t size, char text[TRANSCRIPT_LINE_SIZE + 1])
{
    size_t length = 0;
    while (size > 0 && raw[size - 1] == '\r')
        size--;
    for (size_t i = 0; i < size && length < TRANSCRIPT_LINE_SIZE; i++) {
        if (raw[i] == '\r')
            length = 0;
        else if (raw[i] != '\t')
            text[length++] = raw[i];
        else
            do
                text[length++] = ' ';
            while (length % TAB_STOP);
    }
    text[length] = '\0';
}

bool transcript_read(struct view *view, uint64_t *position, uint64_t end,
                     struct transcript_line *line)
{
    char raw[TRANSCRIPT_LINE_SIZE];
    size_t size = 0;
    int byte = forward(view, position, end);
    if (byte < 0)
        return false;
    line->time = view->transcript->output.time;
    line->error = view->transcript->output.stream == 2;
    for (; byte >= 0 && byte != '\n'; byte = size < sizeof raw ? forward(view, position, end) : -1)
        raw[size++] = (char)byte;
    transcript_lay_out(raw, transcript_strip(&(struct transcript_filter){0}, raw, size),
                       line->text);
    return true;
}

uint64_t transcript_before(struct view *view, uint64_t position, int lines)
{
    for (; lines > 0 && backward(view, &position) >= 0; lines--) {
        uint64_t probe = position;
        for (int size = 1, byte;
             size < TRANSCRIPT_LINE_SIZE && (byte = backward(view, &probe)) >= 0 && byte != '\n';
             size++)
            position = probe;
    }
    return position;
}

static bool line_holds(struct view *view, uint64_t *position, uint64_t end, const char *text)
{
    struct transcript_line line;
    return transcript_read(view, position, end, &line) && strcasestr(line.text, text);
}

static void narrow(struct view *view, struct matches *matches, const char *text)
{
    size_t kept = 0;
    if (!strstr(text, matches->text))
        matches->last = 0;
    for (size_t i = 0; i < arrlenu(matches->positions) && matches->positions[i] < matches->last;
         i++)
        if (line_holds(view, &(uint64_t){matches->positions[i]}, matches->last, text))
            matches->positions[kept++] = matches->positions[i];
    arrsetlen(matches->positions, kept);
    snprintf(matches->text, sizeof matches->text, "%s", text);
}

const uint64_t *transcript_find(struct view *view, enum transcript_purpose purpose,
                                const char *text, uint64_t end)
{
    if (!view->transcript)
        piece(view, 0);
    struct matches *matches = &view->transcript->matches[purpose];
    if (strcmp(text, matches->text) != 0)
        narrow(view, matches, text);
    if (matches->last < end && arrlen(matches->positions) &&
        arrlast(matches->positions) == matches->last)
        arrsetlen(matches->positions, arrlenu(matches->positions) - 1);
    for (uint64_t position = matches->last; position < end;) {
        matches->last = position;
        if (line_holds(view, &position, end, text))
            arrput(matches->positions, matches->last);
    }
    return matches->positions;
}

void transcript_draw(struct view *view, struct rect area, uint64_t position, int skipped)
{
    struct transcript_line line;
    uint64_t end = transcript_end(view);
    int64_t stamped = -1;
    int stamp_width = utf8_columns(human_clock(view->playback.end - view->playback.origin).text);
    for (int y = 0; y < area.height && transcript_read(view, &position, end, &line); y++) {
        struct pen pen = pen_at(&view->canvas, area, y);
        struct pen stamp = pen_take(&pen, area.width >= 60 ? stamp_width : 0);
        int64_t time = MAX(0, line.time - view->playback.origin);
        if (time / (SECOND / 10) != stamped)
            pen_right(&stamp, ROLE_DIM, human_clock(time).text);
        stamped = time / (SECOND / 10);
        pen_text(&pen, line.error ? ROLE_WARNING : ROLE_BORDER, line.error ? " ! " : " │ ");
        const char *text = line.text;
        for (int i = 0; i < skipped && *text; i++)
            utf8_next(&text);
        widget_searchable(view, &pen, line.error ? ROLE_WARNING : ROLE_TEXT, text);
    }
}

void transcript_panel(struct view *view, struct rect rect)
{
    struct panel panel = panel_draw(view, rect, false);
    panel_title(&panel, "Output");
    view_hotspot(view, rect, ACTION_SCREEN, screen_tab(&screen_output));
    transcript_draw(view, panel.inside,
                    transcript_before(view, transcript_end(view), panel.inside.height), 0);
}
