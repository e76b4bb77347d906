#include "json.hpp"

#include <fmt/core.h>

namespace krylith::cli {
namespace {

void add_differences(const Json& value, const Json& base, const std::string& name, std::string& text) {
  if (value == base) return;
  if (!value.is_object()) {
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name,
                        value.is_string() ? value.get<std::string>() : value.dump());
    return;
  }
  const Json before = base.is_object() ? base : as_json(SolveOptions(), Keys::all);  // As in nested options
  for (const auto& item : value.items())
    add_differences(item.value(), before.at(item.key()), name + (name.empty() ? "" : ".") + item.key(), text);
}

}  // namespace

void print_json(const Json& object) {
  fmt::print("{}\n", object.dump(2, ' ', false, Json::error_handler_t::replace));
}

Json as_json(const Analysis& a) {
  return {{"symmetry", symmetry_names.at(static_cast<int>(a.symmetry))},
          {"block_size", a.block_size},
          {"empty_rows", a.empty_rows},
          {"fixed_rows", a.fixed_rows},
          {"penalty_rows", a.penalty_rows},
          {"positive_diagonals", a.positive_diagonals},
          {"negative_diagonals", a.negative_diagonals},
          {"zero_diagonals", a.zero_diagonals},
          {"zero_block", a.has_zero_block},
          {"dominant_rows", a.dominant_rows},
          {"strongly_dominant_rows", a.strongly_dominant_rows},
          {"opposed_rows", a.opposed_rows},
          {"zero_sum_rows", a.zero_sum_rows},
          {"constant_null_space", a.has_constant_null_space()},
          {"smallest_row", a.smallest_row},
          {"largest_row", a.largest_row},
          {"not_finite_rows", a.not_finite_rows}};
}

Json as_json(const SolveOptions& options, Keys keys) { return Json::parse(to_json(options, keys)); }

std::string method_of(const SolveOptions& options) {
  const std::string solver(to_string(options.solver));
  const std::string_view preconditioner = preconditioner_names.at(static_cast<int>(options.preconditioner));
  return preconditioner == "none" || preconditioner == solver
             ? solver
             : fmt::format("{} + {}", solver, preconditioner);
}

std::string settings_of(const SolveOptions& options, const SolveOptions& base) {
  SolveOptions named = base;
  named.solver = options.solver, named.preconditioner = options.preconditioner;
  if (options.iteration.scale_rows == false) named.iteration.scale_rows = false;  // The usual choice
  std::string text;
  add_differences(as_json(options, Keys::all), as_json(named, Keys::all), "", text);
  return text;
}

}  // namespace krylith::cli
