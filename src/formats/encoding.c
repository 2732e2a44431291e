#include "formats/encoding.h"

#include "base/names.h"
#include "base/number.h"

#include <string.h>
#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

/* The most confidence that ICU has in a form of Unicode for ASCII, even with a stray NUL. */
enum { NO_EVIDENCE = 20 };

/* ICU ranks some thirty encodings, and a short table gives it too little to tell the legacy ones apart. So its best
 * form of Unicode is taken, and all the others stand for the one legacy encoding that the manual names. */
static const char *encoding_of(UCharsetDetector *detector, UErrorCode *status)
{
    static const char *const unicode[] = {"UTF-8", "UTF-16LE", "UTF-16BE"};
    int32_t count = 0;
    const UCharsetMatch **ranked = ucsdet_detectAll(detector, &count, status);
    for (int32_t at = 0; at < count && ucsdet_getConfidence(ranked[at], status) > NO_EVIDENCE; at++)
        if (names_find(NAMES_OF(unicode), ucsdet_getName(ranked[at], status)) >= 0)
            return ucsdet_getName(ranked[at], status);
    return "windows-1252";
}

/* ICU takes every byte that it is shown through each of its encodings. Leading ASCII tells it nothing, so it is shown a
 * window that opens just before that ends. */
static void show_sample(UCharsetDetector *detector, const struct text *bytes, UErrorCode *status)
{
    enum { LEAD = 64, WINDOW = 1 << 20 };
    const char *text = text_string(bytes);
    size_t plain = 0;
    while (plain < bytes->length && (signed char)text[plain] > 0)
        plain++;
    size_t start = plain - smaller(plain, LEAD);
    ucsdet_setText(detector, text + start, (int32_t)smaller(bytes->length - start, WINDOW), status);
}

char *encoding_to_utf8(const struct text *bytes, struct arena *arena)
{
    int32_t length = (int32_t)bytes->length, room = (int32_t)smaller(3 * bytes->length + 1, INT32_MAX);
    char *text = arena_zeroed(arena, (size_t)room + 1, 1);
    UErrorCode detection = U_ZERO_ERROR, conversion = U_ZERO_ERROR;
    UCharsetDetector *detector = ucsdet_open(&detection);
    show_sample(detector, bytes, &detection);
    length =
        ucnv_convert("UTF-8", encoding_of(detector, &detection), text, room, text_string(bytes), length, &conversion);
    ucsdet_close(detector);
    return U_SUCCESS(conversion) && strlen(text) == (size_t)length ? text : NULL;
}
