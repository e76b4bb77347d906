// The system that solve and tune work on: read from files, and solved against the clock.
#pragma once

#include "config.hpp"
#include "krylith/base/io.hpp"

namespace krylith::cli {

/// A and the guess are on the host, b and the coordinates on the backend. What was not given is empty.
template <class T>
struct System {
  LocalMatrix<T> a;
  LocalVector<T> b, guess, coordinates;

  [[nodiscard]] AmgHints<T> hints() const {
    return {.coordinates = coordinates.size() > 0 ? &coordinates : nullptr};
  }
  /// Solves from the guess, with a copy of A that no solver has seen, which it moves to the backend.
  SolveResult timed_solve(LocalMatrix<T>& fresh, LocalVector<T>& x, const Config& config) const;
};

using AnySystem = std::variant<System<double>, System<std::complex<double>>>;

/// Complex if any file is. Errors name the file.
AnySystem read_system(const SystemArguments& arguments, const SolveOptions& options);

/// Whether coordinates would reach multigrid, or may.
bool takes_coordinates(const SolveOptions& options);

}  // namespace krylith::cli
