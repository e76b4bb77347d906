#include "krylith/base/analysis.hpp"

#include <fmt/format.h>

#include <ostream>

namespace krylith {

std::ostream& operator<<(std::ostream& out, const Analysis& a) {
  const auto line = [&](std::string_view label, std::string_view text) {
    out << fmt::format("{:<16}{}\n", label, text);
  };
  constexpr std::array symmetries = {"none", "but for the Dirichlet rows", "to rounding", "exact"};
  line("symmetry", symmetries.at(static_cast<int>(a.symmetry)));
  line("diagonal",
       fmt::format("{} positive, {} negative, {} zero{}", a.positive_diagonals, a.negative_diagonals,
                   a.zero_diagonals, a.has_zero_block ? " (a zero block)" : ""));
  if (a.fixed_rows > 0) line("fixed rows", fmt::format("{}, {} by a penalty", a.fixed_rows, a.penalty_rows));
  if (a.empty_rows > 0) line("empty rows", fmt::format("{}", a.empty_rows));
  line("dominant rows",
       fmt::format("{} of {}, {} by 5% or more", a.dominant_rows, a.rows, a.strongly_dominant_rows));
  line("couplings", fmt::format("like those of diffusion in {} rows", a.opposed_rows));
  line("zero-sum rows",
       fmt::format("{}{}", a.zero_sum_rows,
                   a.has_constant_null_space() ? ", so constants are in the null space" : ""));
  line("row scales", fmt::format("{:.3g} to {:.3g}", a.smallest_row, a.largest_row));
  line("block size", fmt::format("{}", a.block_size));
  if (a.not_finite_rows > 0) line("not finite", fmt::format("{} of the rows", a.not_finite_rows));
  return out;
}

}  // namespace krylith
