// The one clock that times both us and the peers.
#pragma once

#include <functional>
#include <vector>

namespace krylith::bench {

using Work = std::function<void()>;
/// Takes one measurement, in seconds.
using Sampler = std::function<double()>;

/// The lower one, if there are two.
double median(std::vector<double> values);

/// `wait` returns when all queued work is done.
double seconds(const Work& work, const Work& wait);

/// Warms the work up. Each sample is then the mean of enough calls in a row to hide the wait.
Sampler repeated(const Work& work, const Work& wait);

/// For work too long to repeat much. A first run takes the caches and threads back from the other side.
double second_run(const Sampler& sample);

/// OpenBLAS has threads of its own. They and OpenMP's spin for a while when idle, and would slow each other.
Sampler between_pauses(Sampler sample);

/// Two iteration counts. The difference between their solves is free of what a solve does only once.
struct Span {
  int few, many;
};

/// solve(k) does k iterations from x = 0. The last call made here is with span.many.
Sampler per_iteration(const std::function<void(int)>& solve, Span span, const Work& wait);

}  // namespace krylith::bench
