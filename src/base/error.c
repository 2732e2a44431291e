#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_describe(struct error *err, struct place place, const char *format, ...)
{
    int used = 0;
    if (place.source && place.line)
        used = snprintf(err->text, sizeof err->text, "%.500s:%d: ", place.source, place.line);
    else if (place.source)
        used = snprintf(err->text, sizeof err->text, "%.500s: ", place.source);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->text + used, sizeof err->text - (size_t)used, format, arguments);
    va_end(arguments);
}
