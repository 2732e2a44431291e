/* Targets for encodings, framing, and the small languages of numbers and reducers. */
#include "tests/fuzz/fuzz.h"

#include "base/hash.h"
#include "base/number.h"
#include "formats/toml_tree.h"
#include "jit/bundle.h"

#include <math.h>

/* toml++ is a second opinion on what is UTF-8. */
static const char *quoted_and_read_back(const char *string, struct arena *arena)
{
    struct text spec = {0};
    struct node *root;
    struct error err;
    text_puts(&spec, "key = ");
    text_quote(&spec, string);
    REQUIRE(toml_tree_parse(spec.chars, "spec", arena, &root, &err) == 0);
    text_free(&spec);
    return root->first->text;
}

static bool read_text(struct bytes input, struct arena *arena)
{
    quoted_and_read_back(fuzz_string(input, arena), arena);
    const char *text = fuzz_text(input, arena);
    if (text)
        REQUIRE(!strchr(text, '\r') && strcmp(quoted_and_read_back(text, arena), text) == 0);
    return text;
}

static bool read_number(struct bytes input, struct arena *arena)
{
    const char *text = fuzz_string(input, arena);
    double value, again, seconds;
    uint64_t count, bytes;
    bool is_real = number_parse(text, &value), is_count = number_parse_count(text, &count);
    bool is_size = number_parse_size(text, &bytes), is_time = number_parse_time(text, &seconds);
    REQUIRE(!is_real || (number_parse(number_text(value).text, &again) && again == value));
    REQUIRE(!is_count || (is_real && (double)count == value));
    REQUIRE(!is_size || (bytes <= INT64_MAX && *number_as_size((double)bytes).text));
    REQUIRE(!is_time || (isfinite(seconds) && seconds >= 0 && *number_as_time(seconds).text));
    return is_real || is_size || is_time;
}

static bool read_reducer(struct bytes input, struct arena *arena)
{
    struct reducer reducer, again;
    struct error err = {{0}};
    if (!fuzz_is_taken(reducer_parse(&reducer, 0, "Stat", fuzz_string(input, arena), NOWHERE, arena, &err), &err))
        return false;
    REQUIRE(reducer_parse(&again, 0, "Stat", reducer.kind, NOWHERE, arena, &err) == 0);
    REQUIRE(strcmp(again.name, reducer.name) == 0 && again.rule.pushes == reducer.rule.pushes);
    REQUIRE(again.rule.from == reducer.rule.from && again.rule.to == reducer.rule.to &&
            again.rule.from <= again.rule.to);
    REQUIRE(again.rule.condition.comparison == reducer.rule.condition.comparison &&
            again.rule.condition.threshold == reducer.rule.condition.threshold);
    return true;
}

static void check_parcel(struct bytes input)
{
    struct text packed = {0};
    struct bytes rest = input, item;
    while (parcel_take(&rest, &item))
        parcel_add(&packed, item);
    REQUIRE(packed.length + rest.length == input.length);
    REQUIRE(memcmp(text_string(&packed), input.first, packed.length) == 0);
    text_free(&packed);
}

/* No mutation would find the right seal, so it is added here. */
static bool read_bundle(struct bytes input, struct arena *arena)
{
    uint64_t seal = hash_bytes(0, input.first, input.length);
    struct text bundle = {arena_zeroed(arena, input.length + sizeof seal, 1), input.length, 0};
    struct bytes parts[BUNDLE_PARTS];
    check_parcel(input);
    memcpy(bundle.chars, input.first, input.length);
    bundle_unpack(&bundle, parts);
    memcpy(bundle.chars + input.length, &seal, sizeof seal);
    bundle.length += sizeof seal;
    if (!bundle_unpack(&bundle, parts))
        return false;
    for (int at = 0; at < BUNDLE_PARTS; at++)
        REQUIRE(parts[at].length < input.length && parts[at].first[parts[at].length] == 0);
    bundle.chars[seal % bundle.length] ^= 1;
    REQUIRE(!bundle_unpack(&bundle, parts));
    return true;
}

#define ITEM(length, bytes) length "\0\0\0\0\0\0\0" bytes "\0"

const struct fuzz_target fuzz_byte_targets[] = {
    {"text", read_text,
     SEEDS(SEED("\xEF\xBB\xBF\xC3\xA9,\xF0\x9F\x90\x91\r\n\"1\"\r\r\n\x1A"), SEED("caf\xE9 \x80\r2"),
           SEED("\xFF\xFEx\0\r\0\n\0\x3D\xD8\x11\xDC"), SEED("\0x\0\n\0\xE9"))},
    {"number", read_number,
     SEEDS(SEED("-0.125e-7"), SEED("18446744073709551615"), SEED("1.5 GiB"), SEED("250ms"), SEED("1-02:30:05"))},
    {"reducer", read_reducer, SEEDS(SEED("argmax"), SEED("mean@100..300"), SEED(" first >= 5e2"), SEED("first!=-0.5"))},
    {"bundle", read_bundle,
     SEEDS(SEED(ITEM("\x14", "a Drove model bundle") ITEM("\x08", "12345678") ITEM("\x04", "mine") ITEM("\x01", ";")
                    ITEM("\x02", "\0\1") ITEM("\0", "")))},
    {0}};
