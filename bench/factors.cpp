// Whole solves with ILU(0) and IC(0), beside cuSPARSE's. Both sides get our Krylov method and our product, so
// that only the factorisation and the triangular solves differ.
#include "bench/peers/factors.hpp"

#include "bench/run.hpp"
#include "bench/suites.hpp"
#include "krylith/krylith.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith::bench {
namespace {

Row time_factored_solve(const Run& run, bool cholesky) {
  const auto sampler = [&](InverseFactory<double> factor, SolveResult& result) -> Sampler {
    return [&, factor] {
      const LocalMatrix<double> a = run.problem.a.clone();
      LocalVector<double> x;
      const Method method = run.problem.a.is_hermitian() ? Method::cg : Method::bicgstab;
      const double time =
          seconds([&] { result = KrylovSolver<double>(method, a, factor(a).get()).solve(run.problem.b, x); },
                  run.bench.wait());
      if (!result.converged())
        fail<Error>("{} after {} iterations", to_string(result.status), result.iterations);
      return time;
    };
  };
  const auto factor = [=](const LocalMatrix<double>& a) {
    return cholesky ? IncompleteCholesky(a).share() : Ilu(a).share();
  };
  SolveResult ours, theirs;
  std::vector<Rival> rivals;
#ifdef KRYLITH_BENCH_CUDA
  if (run.bench.peers().iterate && backend_info().name == "gpu") {
    const auto peer = [=](const LocalMatrix<double>& a) { return cusparse_factors(a, cholesky).share(); };
    rivals.push_back({"cusparse", [&, peer] { return sampler(peer, theirs); }});
  }
#endif
  Row row = run.bench.compare(sampler(factor, ours), 0, rivals);
  row.method = ours.method;
  row.notes.push_back(
      fmt::format("{} iterations, set-up {:.2f} ms", ours.iterations, ours.setup_seconds * 1e3));
  if (row.ratio)
    row.goal = {*row.ratio, 2}, row.notes.push_back(fmt::format("peer {} iterations", theirs.iterations));
  return row;
}

void measure(const Run& run) {
  if (!run.is_square()) return;
  run.add("factors", [&] { return time_factored_solve(run, false); });
  if (run.problem.a.is_hermitian()) run.add("factors", [&] { return time_factored_solve(run, true); });
}

const bool added = add_suite({"factors", measure});

}  // namespace
}  // namespace krylith::bench
