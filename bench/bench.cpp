#include "bench/bench.hpp"

#include <algorithm>
#include <cmath>

#include "krylith/utils/fail.hpp"

namespace krylith::bench {
namespace {

/// Runs the work, which must write all of y = A x.
template <class T>
void check_product(const Work& work, const Work& wait, const Problem& problem, LocalVector<T>& y) {
  y.fill(1);
  y.backend()->synchronize();
  seconds(work, wait);
  y.add_scaled(-1, problem.ax.clone<T>());
  const double error = y.norm() / problem.ax.norm();
  if (std::isnan(error) || error > 1e4 * std::numeric_limits<Real<T>>::epsilon())
    fail<Error>("wrong product, off by {:.1e}", error);
}

/// Turns an exception into a note.
bool attempt(const Rival& rival, Row& row, const Work& work) try {
  work();
  return true;
} catch (const std::exception& error) {
  row.notes.push_back(fmt::format("{} failed: {}", rival.name, error.what()));
  return false;
}

}  // namespace

Bench::Bench(Peers peers, int rounds, std::vector<std::string> methods)
    : peers_(std::move(peers)),
      rounds_(rounds),
      methods_(std::move(methods)),
      wait_([backend = accelerator()] { backend->synchronize(); }) {
  const BackendPtr backend = accelerator();
  const LocalVector<double> from(1 << 26, 0.1, backend);  // Far larger than any cache
  LocalVector<double> to = from.clone();
  const Count bytes = from.array().bytes();
  const Work copy = [&] { backend->copy(to.data(), from.data(), bytes, Transfer::within); };
  copy_bandwidth_ = 2.0 * bytes / compare(repeated(copy, wait_), 0).seconds.value();
}

bool Bench::wants(const std::string& method) const {
  return methods_.empty() || std::ranges::count(methods_, method) > 0;
}

Row Bench::compare(const Sampler& ours, Count bytes, const std::vector<Rival>& rivals) const {
  struct Side {
    const Rival& rival;
    Sampler sample;
    std::vector<double> times, ratios;
  };
  Row row;
  std::vector<Side> sides;
  sides.reserve(rivals.size());
  for (const Rival& rival : rivals) attempt(rival, row, [&] { sides.push_back({rival, rival.start()}); });

  std::vector<double> times(rounds_);
  for (double& time : times) {
    time = ours();
    for (Side& side : sides) {
      const Work sample = [&] {
        side.times.push_back(side.sample());
        side.ratios.push_back(side.times.back() / time);
      };
      if (side.sample && !attempt(side.rival, row, sample)) side.sample = nullptr;
    }
  }
  row.seconds = median(times);
  if (bytes > 0) row.bandwidth_share = bytes / *row.seconds / copy_bandwidth_;
  for (const Side& side : sides) {
    if (!side.sample || (row.ratio && *row.ratio <= median(side.ratios))) continue;
    row.peer = side.rival.name, row.peer_seconds = median(side.times), row.ratio = median(side.ratios);
  }
  return row;
}

template <class T>
Row Bench::product(const Problem& problem, const LocalMatrix<T>& a, const std::vector<Rival>& rivals) const {
  const LocalVector<T> x = problem.x.clone<T>();
  LocalVector<T> y(a.rows(), 0, a.backend());
  const Work work = [&] { a.apply(x, y); };
  check_product(work, wait_, problem, y);
  Sampler ours = repeated(work, wait_);
  if (a.format() == Format::dense && a.backend()->is_host()) ours = between_pauses(ours);
  Row row = compare(ours, a.product_bytes() + x.array().bytes() + y.array().bytes(), rivals);
  const std::string layout = a.layout();  // A name, and perhaps details that would not fit the column
  row.method = layout.substr(0, layout.find(' '));
  if (row.method != layout) row.notes.push_back(layout.substr(row.method.size() + 1));
  return row;
}

template Row Bench::product(const Problem&, const LocalMatrix<float>&, const std::vector<Rival>&) const;
template Row Bench::product(const Problem&, const LocalMatrix<double>&, const std::vector<Rival>&) const;
template Row Bench::product(const Problem&, const LocalMatrix<std::complex<double>>&,
                            const std::vector<Rival>&) const;

Row Bench::product_beside_peer(const Problem& problem, const LocalMatrix<double>& a, bool any_layout) const {
  if (!peers_.products) return product(problem, a);
  LocalVector<double> y = problem.ax.clone();
  std::vector<Rival> rivals;
  for (const Routine& routine : peers_.products({problem, a, y.data(), any_layout})) {
    const auto start = [&, set_up = routine.set_up]() -> Sampler {
      const Work work = set_up();
      if (!work) return nullptr;
      check_product(work, peers_.wait, problem, y);
      return repeated(work, peers_.wait);
    };
    rivals.push_back({routine.name, start});
  }
  return product(problem, a, rivals);
}

Changed Bench::time_on_copy(const Problem& problem,
                            const std::function<void(LocalMatrix<double>&)>& change) const {
  // The median drops the first, cold run. A long run needs no second, as warming up is a small part of it.
  LocalMatrix<double> a;
  std::vector<double> times;
  do {
    a = LocalMatrix<double>();  // Its memory goes back to the pool first.
    a = problem.a.clone();
    times.push_back(seconds([&] { change(a); }, wait_));
  } while (times.size() < 3 && times.back() < 0.5);
  return {std::move(a), median(times)};
}

}  // namespace krylith::bench
