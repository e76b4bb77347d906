// Moving values by a map. The output comes last and may not overlap the input; an empty one is made.
#pragma once

#include "krylith/base/local_vector.hpp"

namespace krylith {

/// Sends each index i below size() to a target below range(), or to none, which is written -1. It is checked
/// once, so that using it neither fails halfway nor waits for the backend. Copies share their data.
class IndexMap {
 public:
  /// Copies the targets, and stays on their backend.
  IndexMap(const Array<Index>& targets, Index range);

  [[nodiscard]] Count size() const { return targets_.size(); }
  [[nodiscard]] Index range() const { return range_; }
  [[nodiscard]] const BackendPtr& backend() const { return targets_.backend(); }
  /// Not to be written to.
  [[nodiscard]] const Array<Index>& targets() const { return targets_; }

  /// The indices that go to each target. Made on first use, and kept.
  struct Inverse;
  [[nodiscard]] const Inverse& inverse() const;

 private:
  struct Lazy;
  Array<Index> targets_;
  Index range_;
  std::shared_ptr<Lazy> lazy_;
};

/// y[i] = x[map[i]], or zero where i has no target
template <class T>
void gather(const LocalVector<T>& x, const IndexMap& map, LocalVector<T>& y);
/// y[map[i]] = x[i], and the rest of y stays. A target that repeats is an error.
template <class T>
void scatter(const LocalVector<T>& x, const IndexMap& map, LocalVector<T>& y);

/// y[map[i]] = x[i]. It is an error if the map is not a permutation, here and below.
template <class T>
void permute(const LocalVector<T>& x, const IndexMap& map, LocalVector<T>& y);
/// y[i] = x[map[i]]
template <class T>
void permute_back(const LocalVector<T>& x, const IndexMap& map, LocalVector<T>& y);

/// coarse[j] = the sum of fine[i] over all i with map[i] = j, in a fixed order
template <class T>
void restrict_by(const LocalVector<T>& fine, const IndexMap& map, LocalVector<T>& coarse);
/// The transpose of restrict_by.
template <class T>
void prolong_by(const LocalVector<T>& coarse, const IndexMap& map, LocalVector<T>& fine) {
  gather(coarse, map, fine);
}

}  // namespace krylith
