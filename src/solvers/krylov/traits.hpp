// What each method asks of its matrix and its preconditioner.
#pragma once

#include "krylith/solvers/options.hpp"

namespace krylith {

/// The forms of CG whose breakdown proves that the matrix or the preconditioner is indefinite.
constexpr bool is_plain_cg(Method method) {
  return method == Method::cg || method == Method::fcg || method == Method::deflated_cg;
}

constexpr bool needs_symmetry(Method method) {
  using enum Method;
  return is_plain_cg(method) || method == pipelined_cg || method == minres || method == cr ||
         method == cocg || method == chebyshev;
}

/// That would spoil symmetry, or change a least-squares solution.
constexpr bool may_scale_rows(Method method) { return !needs_symmetry(method) && method != Method::lsqr; }

/// Whether its recurrences hold only for a preconditioner that is one linear map.
constexpr bool needs_fixed_preconditioner(Method method) {
  return (needs_symmetry(method) && !is_plain_cg(method)) || method == Method::bicgstab_l ||
         method == Method::lsqr;
}

}  // namespace krylith
