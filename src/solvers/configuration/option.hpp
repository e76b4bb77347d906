// How one option is described. Private.
#pragma once

#include <cmath>
#include <span>
#include <string>
#include <tuple>

#include "krylith/utils/types.hpp"

namespace krylith {

/// What an option may be. Its type says the rest.
struct Rule {
  double least = 0, most = HUGE_VAL;               ///< Of a number, which must also be finite
  std::span<const std::string_view> choices = {};  ///< Of an enumeration, in its order
  bool in_files = true;
  bool always_written = false;

  [[nodiscard]] bool allows(double number, bool whole) const;
  /// Such as "a whole number from 1 to 16".
  [[nodiscard]] std::string numbers(bool whole) const;
};

template <class Owner, class Value>
struct Option {
  constexpr Option(std::string_view name, Value Owner::*member, Rule rule = {})
      : name(name), member(member), rule(rule) {}

  std::string_view name;
  Value Owner::*member;
  Rule rule;
};

}  // namespace krylith
