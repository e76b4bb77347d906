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

/// Every operation on vectors, in both real precisions, at 1e3 and 1e7 elements.
void vectors_suite(const Bench& bench, bool with_peer, const RowChoice& rows, Report& report);
void dense_suite(const Bench& bench, const RowChoice& rows, Report& report);

}  // namespace krylith::bench
