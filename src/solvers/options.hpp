// What an iterative solve can be asked for.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string_view>

namespace krylith {

enum class Method {
  automatic,
  cg,
  bicgstab,
  gmres,
  fgmres,
  richardson,
  minres,
  fcg,
  pipelined_cg,
  deflated_cg,
  cr,
  cocg,
  bicgstab_l,
  qmrcgstab,
  idr,
  lsqr,
  chebyshev
};

inline constexpr std::array<std::string_view, 17> method_names = {
    "auto",       "cg",        "bicgstab",     "gmres",       "fgmres",   "richardson",
    "minres",     "fcg",       "pipelined-cg", "deflated-cg", "cr",       "cocg",
    "bicgstab-l", "qmrcgstab", "idr",          "lsqr",        "chebyshev"};

inline std::string_view to_string(Method method) { return method_names.at(static_cast<int>(method)); }

/// Gets the number of iterations done and the method's own relative residual. Returning false cancels.
using Monitor = std::function<bool(int iteration, double relative_residual)>;

/// A solve has converged when r = b - A x, computed afresh, has |r| <= absolute_tolerance; or has
/// |r| <= relative_tolerance |b| and |W r| <= relative_tolerance |W b|, where W divides each row by its
/// largest entry, so that a few huge rows cannot hide the error in the others.
struct IterationOptions {
  std::optional<double> relative_tolerance = {};  ///< By default 1e-8, or 1e-5 in single precision
  double absolute_tolerance = 0;
  int max_iterations = 10000;
  int restart = 30;           ///< Of GMRES and FGMRES
  bool weighted_test = true;  ///< False leaves out the test with W
  Monitor monitor = nullptr;
  int monitor_interval = 1;  ///< Iterations between calls. On a GPU each call waits for the device.
  /// Iterates on W A x = W b. It needs the test with W. LSQR and the methods that rely on symmetry ignore
  /// it. If it is not set, solve() decides.
  std::optional<bool> scale_rows = {};
  /// GMRES keeps its basis in single precision. If it is not set, solve() decides.
  std::optional<bool> compressed_basis = {};
  int degree = 2;          ///< The l of BiCGStab(l)
  int shadow_vectors = 4;  ///< The s of IDR(s)
  int subdomains = 0;  ///< The most that deflated CG makes if it is given no vectors. Zero suits the size.
  double damping = 1;  ///< Of the fixed-point iteration
  /// Of the preconditioned matrix, for Chebyshev iteration, which estimates those that are not set.
  std::optional<double> smallest_eigenvalue = {}, largest_eigenvalue = {};
  /// Gets the backend address of the present iterate every `monitor_interval` iterations, before the monitor
  /// is called. That costs a pass over x, and in GMRES one over the basis.
  std::function<void(const void* x)> on_iterate = nullptr;
};

}  // namespace krylith
