// The suites that make their own operands, and have so many rows that one may want only some.
#pragma once

#include <algorithm>

#include "bench/bench.hpp"

namespace krylith::bench {

struct RowChoice {
  std::vector<std::string> texts;  ///< None means all rows

  [[nodiscard]] bool includes(const std::string& system, const std::string& size,
                              const std::string& method) const {
    const std::string label = system + ' ' + size + ' ' + method;
    return texts.empty() || std::ranges::any_of(texts, [&](const std::string& text) {
             return label.find(text) != std::string::npos;
           });
  }
};

/// Bench::compare for a large streaming operation. On the host it also copies in each round, since a shared
/// machine's bandwidth drifts by half within a minute.
inline Row compare_beside_copy(const Bench& bench, const Sampler& ours, Count bytes,
                               const std::vector<Rival>& rivals) {
  if (!accelerator()->is_host() || bytes == 0) return bench.compare(ours, bytes, rivals);
  constexpr Index size = 1 << 26;  // As in Bench's own copy
  static LocalVector<double> from(size, 0.1), to(size, 0.2);
  std::vector<double> shares;
  const auto both = [&] {
    const double copy = seconds([] { from.array().copy_to(to.data(), *accelerator()); }, bench.wait()),
                 time = ours();
    shares.push_back(bytes / time / (2.0 * from.array().bytes() / copy));
    return time;
  };
  Row row = bench.compare(both, bytes, rivals);
  row.bandwidth_share = median(shares);
  return row;
}

/// Every operation on vectors, in both real precisions, at 1e3 and 1e7 elements.
void vectors_suite(const Bench& bench, bool with_peer, const RowChoice& rows, Report& report);
void dense_suite(const Bench& bench, const RowChoice& rows, Report& report);

}  // namespace krylith::bench
