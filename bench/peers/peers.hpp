// What the benchmark asks of the other libraries. Each is compiled in only if it was found.
#pragma once

#include <map>

#include "bench/problem.hpp"
#include "bench/timing.hpp"
#include "krylith/solvers/options.hpp"
#include "krylith/utils/error.hpp"

namespace krylith::bench {

/// y = a problem.x, where `a` is the problem's matrix in some format.
struct Product {
  const Problem& problem;
  const LocalMatrix<double>& a;
  double* y;
  bool any_layout;  ///< The peer may turn a CSR matrix into whatever it likes.
};

struct Routine {
  std::string name;
  std::function<Work()>
      set_up;  ///< Returns null if the routine does not suit the matrix; throws if it fails.
};

/// The vendors' block formats have no partial blocks.
inline void require_whole_blocks(const Bcsr<double>& a) {
  if (a.rows % a.block_size != 0 || a.cols % a.block_size != 0)
    throw Error("partial blocks are not supported");
}

inline constexpr int gmres_restart = 30;
/// Every whole solve ends at this relative residual, which is Krylith's default.
inline constexpr double tolerance = 1e-8;

/// Jacobi-preconditioned CG, or GMRES preconditioned from the right.
struct Iterations {
  const Problem& problem;
  Method method;
  Span span;
};

struct Trial {
  Sampler sample;   ///< Of one iteration
  double residual;  ///< |b - A x| / |b| after span.many iterations
};

struct PeerSolve {
  double seconds;
  double residual;  ///< |b - A x| / |b|, computed afresh
  int iterations;
};

/// A method in the peer's own options.
struct PeerMethod {
  const Problem& problem;
  std::string options;
  bool one_process;
};

struct PeerPreconditioner {
  double set_up_seconds;  ///< With the first application
  double apply_seconds;
  double gain;  ///< |M b| / |b|
};

struct DenseJob;
/// By the dense suite's name for the operation.
using DenseRoutines = std::map<std::string, Routine>;

/// A job that no peer does is null.
struct Peers {
  Work wait = [] {};
  std::function<std::vector<Routine>(const Product&)> products;  ///< Empty for a format that the peer lacks
  std::string solver;
  std::function<Trial(const Iterations&)> iterate;
  /// Each call of the result is one whole solve, set-up included, in a warm process.
  std::function<std::function<PeerSolve()>(const Problem&)> solve;
  /// Each call of the result gives the time of one iteration, and the residual after span.many.
  std::function<std::function<PeerSolve()>(const PeerMethod&, Span)> iterate_as;
  std::function<std::function<PeerPreconditioner()>(const PeerMethod&)> precondition;
  std::function<DenseRoutines(const DenseJob&)> dense;
};

Peers cuda_peers(int device);
std::vector<Routine> mkl_products(const Product& product);
void add_petsc(Peers& peers);

}  // namespace krylith::bench
