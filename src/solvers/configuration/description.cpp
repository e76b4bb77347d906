#include "krylith/solvers/configuration/description.hpp"

#include "krylith/utils/fail.hpp"

namespace krylith {
namespace {

/// A dotted name that is spelt out only for an error, since solvers check their options often.
struct Path {
  std::string_view name;
  const Path* parent = nullptr;

  [[nodiscard]] std::string text() const {
    return parent ? fmt::format("{}.{}", parent->text(), name) : std::string(name);
  }
};

template <class Value>
void check(const Value& value, const Rule& rule, const Path* path) {
  if constexpr (OptionGroup<Value>) {
    for_each_option(value, [&](const auto& option, const auto& member) {
      const Path inner{option.name, path};
      check(member, option.rule, &inner);
    });
  } else if constexpr (std::is_same_v<Value, Nested>) {
    if (value.get()) check(*value.get(), rule, path);
  } else if constexpr (is_optional<Value>) {
    if (value) check(*value, rule, path);
  } else if constexpr (std::is_enum_v<Value>) {
    if (static_cast<std::size_t>(value) >= rule.choices.size())
      fail("{} is {}, which is none of its choices", path->text(), static_cast<int>(value));
  } else if constexpr (std::is_arithmetic_v<Value>) {
    constexpr bool whole = std::is_integral_v<Value>;
    if (!rule.allows(value, whole))
      fail("{} is {}, but must be {}", path->text(), value, rule.numbers(whole));
  }
}

}  // namespace

bool Rule::allows(double number, bool whole) const {
  return std::isfinite(number) && number >= least && number <= most &&
         (!whole || number == std::floor(number));
}

std::string Rule::numbers(bool whole) const {
  return std::isinf(most) ? fmt::format("a finite number, {} or more", least)
                          : fmt::format("a {}number from {} to {}", whole ? "whole " : "", least, most);
}

template <OptionGroup Options>
void check_ranges(const Options& options) {
  check(options, {}, nullptr);
}

template void check_ranges(const IterationOptions&);
template void check_ranges(const AmgOptions&);
template void check_ranges(const PolynomialOptions&);
template void check_ranges(const IlutOptions&);
template void check_ranges(const BlockJacobiOptions&);
template void check_ranges(const RelaxationOptions&);
template void check_ranges(const IluOptions&);
template void check_ranges(const ApproximateInverseOptions&);
template void check_ranges(const SubdomainOptions&);
template void check_ranges(const EliminationOptions&);
template void check_ranges(const FieldLayout&);
template void check_ranges(const CellLayout&);
template void check_ranges(const DirectOptions&);
template void check_ranges(const SolveOptions&);

}  // namespace krylith
