#pragma once

#include "bench/bench.hpp"

namespace krylith::bench {

/// Every operation on vectors, in both real precisions, at 1e3 and 1e7 elements. It needs no model system.
void vectors_suite(const Bench& bench, bool with_peer, Report& report);

}  // namespace krylith::bench
