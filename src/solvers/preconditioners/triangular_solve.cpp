#include "krylith/solvers/preconditioners/triangular_solve.hpp"

#include <numeric>

#include "krylith/kernels/triangular.hpp"

namespace krylith {

using namespace kernels;

template <class T>
TriangularSolve<T>::TriangularSolve(const HostMatrix<Wide<T>>& rows, bool lower,
                                    const std::vector<Index>& sources, const std::vector<Index>& targets,
                                    const std::vector<Wide<T>>& inverses, const BackendPtr& backend)
    : starts_(1) {
  const Index n = rows.rows();
  std::vector<Index> levels(n), order(n);
  for (Index step = 0; step < n; ++step) {
    const Index k = lower ? step : n - 1 - step;
    for (const auto& entry : rows.row(k)) levels[k] = std::max(levels[k], levels[entry.column] + 1);
    if (levels[k] + 1 == std::ssize(starts_)) starts_.push_back(0);
    ++starts_[levels[k] + 1];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  std::vector<Index> next = starts_;
  for (Index k = 0; k < n; ++k) order[next[levels[k]]++] = k;

  std::vector<Count> offsets = {0};
  std::vector<Index> columns;
  std::vector<T> values;
  columns.reserve(rows.entries.size()), values.reserve(rows.entries.size());
  for (const Index k : order) {
    for (const auto& [l, value] : rows.row(k))
      columns.push_back(targets[l]), values.push_back(static_cast<T>(value));
    offsets.push_back(std::ssize(columns));
  }
  const auto place = [&]<class V>(std::vector<V> items) { return Array<V>(std::move(items)).on(backend); };
  const auto by_level = [&]<class V>(const auto& items) {
    std::vector<V> sorted(items.size());
    for (std::size_t k = 0; k < items.size(); ++k) sorted[k] = static_cast<V>(items[order[k]]);
    return place(std::move(sorted));
  };
  backend_starts_ = place(starts_), offsets_ = place(std::move(offsets));
  columns_ = place(std::move(columns)), values_ = place(std::move(values));
  sources_ = by_level.template operator()<Index>(sources),
  targets_ = by_level.template operator()<Index>(targets);
  inverses_ = by_level.template operator()<T>(inverses);
}

template <class T>
void TriangularSolve<T>::apply(const T* b, T* x) const {
  Backend& backend = *offsets_.backend();
  const Substitution<T> s{
      {{starts_.back(), view(offsets_), columns_}, values_}, sources_, targets_, inverses_, b, x};
  const Index levels = static_cast<Index>(starts_.size() - 1), narrow = backend.is_host() ? 2048 : 512;
  const auto width = [&](Index level) { return starts_[level + 1] - starts_[level]; };
  for (Index level = 0, end = 0; level < levels; level = end) {
    end = level + 1;
    if (width(level) > narrow) {
      backend.run(width(level), SubstituteLevel<T>{s, starts_[level]});
      continue;
    }
    while (end < levels && width(end) <= narrow) ++end;
    backend.run(1, SubstituteLevels<T>{s, backend_starts_.data() + level, end - level});
  }
}

#define INSTANTIATE(T) template class TriangularSolve<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
