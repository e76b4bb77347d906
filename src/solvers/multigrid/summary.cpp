#include "krylith/solvers/multigrid/summary.hpp"

#include <fmt/core.h>

#include <ostream>

namespace krylith {

double AmgSummary::operator_complexity() const {
  double entries = 0;
  for (const Level& level : levels) entries += level.entries;
  return levels.empty() || levels[0].entries == 0 ? 1 : entries / levels[0].entries;
}

std::ostream& operator<<(std::ostream& out, const AmgSummary& summary) {
  const AmgOptions& options = summary.options;
  const auto name = [](const auto& names, auto choice) { return names.at(static_cast<int>(choice)); };
  out << fmt::format("{}, {}-cycle, {} x {}, {} precision\n", name(coarsening_names, options.coarsening),
                     name(cycle_names, options.cycle), options.smoother.sweeps,
                     name(smoother_names, options.smoother.kind),
                     options.reduced_precision ? "single" : "full");
  out << fmt::format("{:>5} {:>11} {:>13}  {}\n", "level", "rows", "entries", "layout");
  for (std::size_t l = 0; l < summary.levels.size(); ++l) {
    const AmgSummary::Level& level = summary.levels[l];
    out << fmt::format("{:5} {:11} {:13}  {}\n", l, level.rows, level.entries, level.layout);
  }
  const AmgSummary::Seconds& seconds = summary.seconds;
  return out << fmt::format("operator complexity {:.2f}, {:.1f} MB\n", summary.operator_complexity(),
                            summary.bytes / 1e6)
             << fmt::format(
                    "set-up in ms: coarsening {:.2f}, interpolation {:.2f}, galerkin {:.2f}, cycle {:.2f}",
                    seconds.coarsening * 1e3, seconds.interpolation * 1e3, seconds.galerkin * 1e3,
                    seconds.cycle * 1e3);
}

}  // namespace krylith
