/* check_device links with nothing but OpenCL. Its studies are its own, so it has no user's bytes to give to ICU. */
#include "formats/encoding.h"

char *encoding_to_utf8(const struct text *bytes, struct arena *arena)
{
    return arena_printf(arena, "%s", text_string(bytes));
}
