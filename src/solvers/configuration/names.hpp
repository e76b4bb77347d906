// Finds a name in a list, or the one that was probably meant. Private.
#pragma once

#include <span>
#include <string_view>

namespace krylith {

/// The position of the name that is most like the word; the first, of equals. There must be a name.
std::size_t nearest_name(std::string_view word, std::span<const std::string_view> names);

/// The position of the word. If it is not there, the error says what `subject` may be, and suggests one.
std::size_t find_name(std::string_view subject, std::string_view word,
                      std::span<const std::string_view> names);

}  // namespace krylith
