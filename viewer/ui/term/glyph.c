#include "ui/term/glyph.h"

#include <wchar.h>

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
