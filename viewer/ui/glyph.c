#include "ui/glyph.h"

#include <stdbool.h>
#include <wchar.h>

/* Besides controls: the marks that reorder or break a line, and what is no character. */
static bool unsafe(uint32_t glyph)
{
    return glyph < ' ' || (glyph >= 0x7f && glyph < 0xa0) || glyph == 0x61c || glyph == 0x200e ||
           glyph == 0x200f || (glyph >= 0x2028 && glyph <= 0x202e) ||
           (glyph >= 0x2066 && glyph <= 0x2069) || (glyph >= 0xd800 && glyph <= 0xdfff) ||
           (glyph & 0xfffe) == 0xfffe || glyph > 0x10ffff;
}

/* Not mbrtowc, because the screens' own text is UTF-8 in every locale. */
uint32_t glyph_next(const char **text)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    uint32_t glyph = (unsigned char)*(*text)++;
    if (glyph < 0x80)
        return unsafe(glyph) ? '?' : glyph;
    if (glyph < 0xc0 || glyph >= 0xf8)
        return '?';
    int more = glyph >= 0xf0 ? 3 : glyph >= 0xe0 ? 2 : 1;
    glyph &= 0x3fU >> more;
    for (int i = 0; i < more; i++) {
        if ((**text & 0xc0) != 0x80)
            return '?';
        glyph = glyph << 6 | (*(*text)++ & 0x3f);
    }
    return glyph < least[more] || unsafe(glyph) ? '?' : glyph;
}

size_t glyph_encode(uint32_t glyph, char bytes[5])
{
    static const uint8_t lead[] = {0, 0xc0, 0xe0, 0xf0};
    size_t more = (glyph >= 0x80) + (glyph >= 0x800) + (glyph >= 0x10000);
    bytes[more + 1] = '\0';
    for (size_t i = more; i > 0; i--, glyph >>= 6)
        bytes[i] = (char)(0x80 | (glyph & 0x3f));
    bytes[0] = (char)(lead[more] | glyph);
    return more + 1;
}

int glyph_width(uint32_t glyph)
{
    int width = glyph < 0x300 ? 1 : wcwidth((wchar_t)glyph);
    return width < 0 ? 1 : width;
}

uint32_t glyph_ascii(uint32_t glyph)
{
    static const wchar_t drawn[] = L"─━│┃╭╮╰╯├┤┬┴▁▂▃▄▅▆▇█▏▎▍▌▋▊▉▀░▒▓▚■·…▲▼▶◀●○›‹×–↑↓←→‖±";
    static const char plain[] = "-=||++++++++__..==##..::###\":=%x#.~^v><*o><x-^v<>\"~";
    _Static_assert(sizeof drawn / sizeof *drawn == sizeof plain, "each has a stand-in");
    if (glyph < 0x80)
        return glyph;
    const wchar_t *found = wcschr(drawn, (wchar_t)glyph);
    return found ? (uint32_t)plain[found - drawn] : glyph >> 8 == 0x28 ? '.' : '?';
}

uint32_t glyph_rising(int eighths)
{
    return eighths <= 0 ? ' ' : eighths >= 8 ? L'█' : L'▁' + (uint32_t)eighths - 1;
}

int glyph_columns(const char *text)
{
    int columns = 0;
    while (*text)
        columns += glyph_width(glyph_next(&text));
    return columns;
}
