extern "C" {
#include "formats/toml_tree.h"

#include "base/number.h"
}

#include <sstream>
#include <string>
#include <toml++/toml.h>

namespace
{

std::string text_of(const toml::node &value)
{
    if (const auto *string = value.as_string()) {
        /* A NUL would silently cut the value short. */
        std::string text = string->get();
        for (size_t at = 0; (at = text.find('\0', at)) != std::string::npos;)
            text.replace(at, 1, "\\0");
        return text;
    }
    if (const auto *real = value.as_floating_point())
        return number_text(real->get()).text;
    if (const auto *integer = value.as_integer())
        return std::to_string(integer->get());
    std::ostringstream other;
    value.visit([&other](const auto &typed) { other << typed; });
    return other.str();
}

node *add(struct arena *arena, node *parent, const char *key, const toml::node &value, const char *source)
{
    const place where = {source, static_cast<int>(value.source().begin.line)};
    if (const auto *table = value.as_table()) {
        node *added = node_add(arena, parent, NODE_TABLE, key, nullptr, where);
        for (const auto &[name, child] : *table)
            add(arena, added, std::string(name.str()).c_str(), child, source);
        return added;
    }
    if (const auto *array = value.as_array()) {
        node *added = node_add(arena, parent, NODE_ARRAY, key, nullptr, where);
        for (const auto &item : *array)
            add(arena, added, nullptr, item, source);
        return added;
    }
    node *added = node_add(arena, parent, NODE_VALUE, key, text_of(value).c_str(), where);
    added->spelling = value.is_string()           ? SPELLED_AS_TEXT
                      : value.is_floating_point() ? SPELLED_AS_REAL
                                                  : SPELLED_PLAINLY;
    added->last_line = static_cast<int>(value.source().end.line);
    return added;
}

/* toml++ limits the nesting of values but not that of dotted keys, and would overflow the stack. Gives the line of a
 * key with too many parts, or 0. A string's dots count too, but no row of a table has this many. */
int line_of_endless_key(const char *text)
{
    constexpr int most_dots = 1000;
    for (int line = 1, dots = 0; *text; line += *text++ == '\n') {
        dots = *text == '\n' || *text == ',' || *text == '\\' ? 0 : dots + (*text == '.');
        if (dots > most_dots)
            return line;
    }
    return 0;
}

/* What a word processor, a web page or a chat leaves in a line is hard to see. */
const char *hint_for(const char *text, const toml::parse_error &failure)
{
    std::istringstream lines(text);
    std::string line;
    for (auto at = failure.source().begin.line; at > 0; at--)
        std::getline(lines, line);
    if (line.rfind("```", 0) == 0)
        return "; delete the code fences round it";
    if (line.find("\xC2\xA0") != std::string::npos)
        return "; type a plain blank in place of this line's no-break space";
    const bool in_value = failure.description().find("value type") != std::string_view::npos;
    return in_value ? "; text needs straight quotes, as in model = \"sir\"" : "";
}

} // namespace

int toml_tree_parse(const char *text, const char *source, struct arena *arena, node **root, error *err)
{
    if (const int line = line_of_endless_key(text)) {
        const place where = {source, line};
        return error_at(err, where, "this line has over a thousand dots with no comma between them");
    }
    try {
        *root = add(arena, nullptr, nullptr, toml::parse(text), source);
        return 0;
    } catch (const toml::parse_error &failure) {
        const place where = {source, static_cast<int>(failure.source().begin.line)};
        return error_at(err, where, "this is not valid TOML: %s%s", failure.what(), hint_for(text, failure));
    }
}
