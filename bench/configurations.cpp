#include "bench/configurations.hpp"

#include <algorithm>

namespace krylith::bench {
namespace {

enum class Size { any, small, medium, large };
enum class Place { any, host, device };

struct Line {
  std::string_view system;  ///< Empty for any
  Size size;
  Place place;
  Method solver;
  Preconditioner preconditioner;
  AmgOptions amg = {};
  int restart = 30;
};

using enum Method;
constexpr auto jacobi = Preconditioner::jacobi, amg = Preconditioner::amg;

constexpr AmgOptions plain_aggregates = {.coarsening = Coarsening::aggregation, .smoother = {.sweeps = 1}};
constexpr AmgOptions pairs = {.coarsening = Coarsening::pairwise, .smoother = {.sweeps = 1}};
constexpr AmgOptions large_aggregates = {.strength_threshold = 0.1};

// The first line that matches is used.
// clang-format off
constexpr Line lines[] = {
    {"poisson",       Size::small, Place::any,    cg,        jacobi},
    {"poisson",       Size::any,   Place::host,   cg,        jacobi},
    {"poisson",       Size::any,   Place::device, cg,        amg},
    {"reservoir",     Size::small, Place::host,   cg,        jacobi},
    {"reservoir",     Size::any,   Place::host,   cg,        amg, large_aggregates},
    {"reservoir",     Size::any,   Place::device, cg,        amg},
    {"heat",          Size::any,   Place::host,   cg,        amg, plain_aggregates},
    {"heat",          Size::any,   Place::device, cg,        amg},
    {"elasticity",    Size::any,   Place::any,    cg,        amg, plain_aggregates},
    {"convection",    Size::small, Place::any,    bicgstab,  jacobi},
    {"convection",    Size::any,   Place::any,    fgmres,    amg, pairs, 10},
    {"graph",         Size::any,   Place::any,    cg,        jacobi},
    {"poisson2d",     Size::any,   Place::host,   cg,        amg, plain_aggregates},
    {"poisson27",     Size::any,   Place::host,   cg,        amg, plain_aggregates},
    {"quadratic",     Size::any,   Place::host,   cg,        amg, plain_aggregates},
    {"heat-shuffled", Size::any,   Place::any,    cg,        amg},
    {"",              Size::any,   Place::any,    automatic, amg},
};
// clang-format on

/// By rows, so that a size between the named ones has a class too.
Size size_class(Index rows) {
  return rows < 200'000 ? Size::small : rows < 2'000'000 ? Size::medium : Size::large;
}

}  // namespace

SolveOptions configuration(std::string_view system, const LocalMatrix<double>& a) {
  const Place place = a.backend()->is_host() ? Place::host : Place::device;
  const Line& chosen = *std::ranges::find_if(lines, [&](const Line& line) {
    return (line.system.empty() || line.system == system) &&
           (line.size == Size::any || line.size == size_class(a.rows())) &&
           (line.place == Place::any || line.place == place);
  });
  return {.solver = chosen.solver,
          .preconditioner = chosen.preconditioner,
          .iteration = {.relative_tolerance = tolerance, .restart = chosen.restart, .weighted_test = false},
          .amg = chosen.amg};
}

AmgHints<double> hints_from(const LocalVector<double>& coordinates) {
  AmgHints<double> hints;
  if (coordinates.size() > 0) hints.coordinates = &coordinates;
  return hints;
}

}  // namespace krylith::bench
