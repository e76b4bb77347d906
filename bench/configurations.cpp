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
};

// The first line that matches is used.
// clang-format off
constexpr Line lines[] = {
    {"poisson",       Size::any, Place::any, Method::cg,        Preconditioner::amg},
    {"reservoir",     Size::any, Place::any, Method::cg,        Preconditioner::amg},
    {"heat",          Size::any, Place::any, Method::cg,        Preconditioner::amg},
    {"elasticity",    Size::any, Place::any, Method::cg,        Preconditioner::amg},
    {"convection",    Size::any, Place::any, Method::bicgstab,  Preconditioner::amg},
    {"graph",         Size::any, Place::any, Method::cg,        Preconditioner::jacobi},
    {"poisson2d",     Size::any, Place::any, Method::cg,        Preconditioner::amg},
    {"poisson27",     Size::any, Place::any, Method::cg,        Preconditioner::amg},
    {"quadratic",     Size::any, Place::any, Method::cg,        Preconditioner::amg},
    {"heat-shuffled", Size::any, Place::any, Method::cg,        Preconditioner::amg},
    {"",              Size::any, Place::any, Method::automatic, Preconditioner::amg},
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
          .iteration = {.relative_tolerance = tolerance, .weighted_test = false},
          .amg = chosen.amg};
}

AmgHints<double> hints_from(const LocalVector<double>& coordinates) {
  AmgHints<double> hints;
  if (coordinates.size() > 0) hints.coordinates = &coordinates;
  return hints;
}

}  // namespace krylith::bench
