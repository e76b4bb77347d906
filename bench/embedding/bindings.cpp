// krylith-bench-bindings [ROUNDS [SYSTEM...]]
// Times whole medium solves through C and Fortran beside C++, and what one call adds to a tiny solve.
#include <fmt/core.h>
#include <krylith.h>

#include <algorithm>

#include "bench/timing.hpp"
#include "krylith/solvers/automatic/solve.hpp"
#include "krylith/utils/error.hpp"
#include "workloads/workloads.hpp"

using Route = int(int n, const int* offsets, const int* columns, const double* values, const double* b,
                  double* x, int count);
extern "C" Route solve_in_c, solve_in_fortran;

namespace krylith::bench {
namespace {

template <class T>
Array<T> view(const T* data, Count size) {
  return Array<T>::view(const_cast<T*>(data), size);
}

int solve_in_cpp(int n, const int* offsets, const int* columns, const double* values, const double* b,
                 double* x, int count) {
  Solver solver(LocalMatrix(
      Csr<double>{n, n, view(offsets, n + 1), view(columns, offsets[n]), view(values, offsets[n])}));
  const LocalVector<double> source(view(b, n));
  for (int k = 0; k < count; ++k) {
    LocalVector<double> answer(view(x + Count{k} * n, n));
    if (!solver.solve(source, answer).converged()) throw Error("the solve in C++ did not converge");
  }
  return 0;
}

std::vector<int> from_one(const Array<Index>& indices) {
  std::vector<int> shifted = indices.to_vector();
  for (int& index : shifted) ++index;
  return shifted;
}

/// For each round, the seconds of C++, C and Fortran, which must give the same bits.
std::vector<std::array<double, 3>> take_turns(const workloads::System& system, int count, int rounds) {
  const Csr<double> a = system.a.to_csr();
  const std::vector<int> offsets = from_one(a.row_offsets.narrow()), columns = from_one(a.columns);
  constexpr std::array<Route*, 3> routes = {solve_in_cpp, solve_in_c, solve_in_fortran};
  std::vector<double> x, expected;
  const auto time = [&](int route) {
    const bool is_fortran = routes[route] == solve_in_fortran;
    x.assign(Count{a.rows} * count, 0);
    const auto work = [&] {
      if (routes[route](a.rows, is_fortran ? offsets.data() : a.row_offsets.narrow().data(),
                        is_fortran ? columns.data() : a.columns.data(), a.values.data(), system.b.data(),
                        x.data(), count) != KRYLITH_OK)
        throw Error(krylith_last_error());
    };
    const double taken = seconds(work, [] {});
    if (expected.empty()) expected = x;
    if (x != expected) throw Error("the languages disagree");
    return taken;
  };
  time(2);
  std::vector<std::array<double, 3>> times(rounds);
  for (int round = 0; round < rounds; ++round) {
    for (int turn = round; turn < round + 3; ++turn) times[round][turn % 3] = time(turn % 3);
  }
  return times;
}

double median_of(const std::vector<std::array<double, 3>>& times, const auto& figure) {
  std::vector<double> figures(times.size());
  std::ranges::transform(times, figures.begin(), figure);
  return median(figures);
}

void run(int rounds, const std::vector<std::string>& systems) {
  constexpr int calls = 5000;
  const auto tiny = take_turns(workloads::make("poisson", "3"), calls, 5 * rounds);
  const auto micro = [&](int route, int less) {
    return median_of(tiny, [=](const auto& t) { return (t[route] - less * t[0]) * 1e6 / calls; });
  };
  fmt::print("A tiny solve takes {:.1f} us in C++. C adds {:.1f} us, and Fortran {:.1f} us.\n", micro(0, 0),
             micro(1, 1), micro(2, 1));
  fmt::print("{:<12}{:>8}{:>8}{:>15}\n", "system", "C++ ms", "C/C++", "Fortran/C++");
  for (const std::string& name : systems) {
    const auto times = take_turns(workloads::make(name, "medium"), 1, rounds);
    const auto ratio = [&](int route) {
      return median_of(times, [=](const auto& t) { return t[route] / t[0]; });
    };
    fmt::print("{:<12}{:>8.0f}{:>8.3f}{:>15.3f}\n", name,
               median_of(times, [](const auto& t) { return t[0] * 1e3; }), ratio(1), ratio(2));
  }
}

}  // namespace
}  // namespace krylith::bench

int main(int argc, char** argv) try {
  std::vector<std::string> systems = {"poisson", "heat"};
  if (argc > 2) systems.assign(argv + 2, argv + argc);
  krylith::bench::run(argc > 1 ? std::max(std::stoi(argv[1]), 1) : 9, systems);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
