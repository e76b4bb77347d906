// What a multigrid hierarchy holds, and what it took to build.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "krylith/solvers/multigrid/options.hpp"
#include "krylith/utils/types.hpp"

namespace krylith {

struct AmgSummary {
  struct Level {
    Index rows;
    Count entries;
    std::string layout;  ///< "inverse" on a level that is solved directly
  };
  struct Seconds {
    double coarsening = 0;     ///< Strength, and the choice of coarse unknowns
    double interpolation = 0;  ///< The prolongators
    double galerkin = 0;       ///< The coarse matrices
    double cycle = 0;          ///< Scaling, layouts, smoothers and the coarsest inverse
  };

  AmgOptions options;  ///< With the automatic choices filled in
  std::vector<Level> levels;
  Count bytes = 0;  ///< Of all that a cycle reads or writes
  Seconds seconds;  ///< Of the last set-up or update

  /// The entries of all levels over those of the first.
  [[nodiscard]] double operator_complexity() const;
};

std::ostream& operator<<(std::ostream& out, const AmgSummary& summary);

}  // namespace krylith
