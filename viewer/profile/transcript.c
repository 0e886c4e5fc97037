#include "profile/transcript.h"

#include "base/array.h"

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

void transcript_free(struct transcript *transcript)
{
    for (int purpose = 0; purpose < TRANSCRIPT_PURPOSES; purpose++) {
        arrfree(transcript->matches[purpose].positions);
        free(transcript->matches[purpose].text);
    }
    arrfree(transcript->bytes);
}

static const struct transcript *piece(struct transcript *transcript, size_t index)
{
    if (transcript->index == index + 1)
        return transcript;
    transcript->index = index + 1;
    arrclear(transcript->bytes);
    if (!recording_output(transcript->recording, index, &transcript->output))
        transcript->output = (struct recording_output){0};
    wire_put_bytes(&transcript->bytes, transcript->output.bytes, transcript->output.size);
    return transcript;
}

uint64_t transcript_end(struct transcript *transcript, int64_t time)
{
    size_t low = 0, high = recording_output_count(transcript->recording);
    if (time >= recording_end(transcript->recording))
        low = high;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (piece(transcript, middle)->output.time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return (uint64_t)low << OFFSET_BITS;
}

/* These move a position over one byte and return it, or -1 at that end. */
static int forward(struct transcript *transcript, uint64_t *position, uint64_t end)
{
    while (*position < end) {
        const uint8_t *bytes = piece(transcript, *position >> OFFSET_BITS)->bytes;
        size_t offset = (uint32_t)*position;
        *position = offset + 1 < arrlenu(bytes) ? *position + 1 : (*position | UINT32_MAX) + 1;
        if (offset < arrlenu(bytes))
            return bytes[offset];
    }
    return -1;
}

static int backward(struct transcript *transcript, uint64_t *position)
{
    while (*position > 0) {
        const uint8_t *bytes = piece(transcript, --*position >> OFFSET_BITS)->bytes;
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

bool transcript_read(struct transcript *transcript, uint64_t *position, uint64_t end,
                     struct transcript_line *line)
{
    char raw[TRANSCRIPT_LINE_SIZE];
    size_t size = 0;
    int byte = forward(transcript, position, end);
    if (byte < 0)
        return false;
    line->time = transcript->output.time;
    line->error = transcript->output.stream == 2;
    for (; byte >= 0 && byte != '\n';
         byte = size < sizeof raw ? forward(transcript, position, end) : -1)
        raw[size++] = (char)byte;
    transcript_lay_out(raw, transcript_strip(&(struct transcript_filter){0}, raw, size),
                       line->text);
    return true;
}

uint64_t transcript_before(struct transcript *transcript, uint64_t position, int lines)
{
    for (; lines > 0 && backward(transcript, &position) >= 0; lines--) {
        uint64_t probe = position;
        for (int size = 1, byte; size < TRANSCRIPT_LINE_SIZE &&
                                 (byte = backward(transcript, &probe)) >= 0 && byte != '\n';
             size++)
            position = probe;
    }
    return position;
}

static bool line_holds(struct transcript *transcript, uint64_t *position, uint64_t end,
                       const char *text)
{
    struct transcript_line line;
    return transcript_read(transcript, position, end, &line) && strcasestr(line.text, text);
}

static void narrow(struct transcript *transcript, struct transcript_matches *matches,
                   const char *text)
{
    size_t kept = 0;
    if (!matches->text || !strstr(text, matches->text))
        matches->last = 0;
    for (size_t i = 0; i < arrlenu(matches->positions) && matches->positions[i] < matches->last;
         i++)
        if (line_holds(transcript, &(uint64_t){matches->positions[i]}, matches->last, text))
            matches->positions[kept++] = matches->positions[i];
    arrsetlen(matches->positions, kept);
    free(matches->text);
    matches->text = array_text(text);
}

const uint64_t *transcript_find(struct transcript *transcript, enum transcript_purpose purpose,
                                const char *text, uint64_t end)
{
    struct transcript_matches *matches = &transcript->matches[purpose];
    if (!matches->text || strcmp(text, matches->text) != 0)
        narrow(transcript, matches, text);
    if (matches->last < end && arrlen(matches->positions) &&
        arrlast(matches->positions) == matches->last)
        arrsetlen(matches->positions, arrlenu(matches->positions) - 1);
    for (uint64_t position = matches->last; position < end;) {
        matches->last = position;
        if (line_holds(transcript, &position, end, text))
            arrput(matches->positions, matches->last);
    }
    return matches->positions;
}
