#include "krylith/solvers/configuration/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <vector>

#include "krylith/utils/fail.hpp"

namespace krylith {
namespace {

/// An edit distance in which letters left out cost little, as people abbreviate: "rtol", "levels".
std::size_t distance(std::string_view word, std::string_view name) {
  constexpr std::size_t wrong = 10;
  std::vector<std::size_t> row(name.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : word) {
    std::size_t diagonal = std::exchange(row[0], row[0] + wrong);
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t aligned = diagonal + (std::tolower(letter) == name[j - 1] ? 0 : wrong);
      diagonal = std::exchange(row[j], std::min({aligned, row[j] + wrong, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::size_t nearest_name(std::string_view word, std::span<const std::string_view> names) {
  const auto nearer = [&](std::string_view a, std::string_view b) {
    return distance(word, a) < distance(word, b);
  };
  return std::min_element(names.begin(), names.end(), nearer) - names.begin();
}

std::size_t find_name(std::string_view subject, std::string_view word,
                      std::span<const std::string_view> names) {
  const auto found = std::find(names.begin(), names.end(), word);
  if (found == names.end()) {
    fail(R"({} must be one of {}, not "{}"; did you mean "{}"?)", subject, fmt::join(names, ", "), word,
         names[nearest_name(word, names)]);
  }
  return found - names.begin();
}

}  // namespace krylith
