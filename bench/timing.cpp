#include "bench/timing.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

namespace krylith::bench {

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.at((values.size() - 1) / 2);
}

double seconds(const Work& work, const Work& wait) {
  wait();
  const auto start = std::chrono::steady_clock::now();
  work();
  wait();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Sampler repeated(const Work& work, const Work& wait) {
  constexpr double window = 0.01;
  seconds(work, wait);
  const int calls = static_cast<int>(std::clamp(window / seconds(work, wait), 1.0, 200.0));
  return [=] {
    if (calls > 1) work();  // The other side has just had the caches.
    const auto all = [&] {
      for (int call = 0; call < calls; ++call) work();
    };
    return seconds(all, wait) / calls;
  };
}

double second_run(const Sampler& sample) {
  sample();
  return sample();
}

Sampler between_pauses(Sampler sample) {
  return [sample = std::move(sample)] {
    constexpr std::chrono::milliseconds pause(150);
    std::this_thread::sleep_for(pause);
    const double time = sample();
    std::this_thread::sleep_for(pause);
    return time;
  };
}

Sampler per_iteration(const std::function<void(int)>& solve, Span span, const Work& wait) {
  const Sampler few = repeated([=] { solve(span.few); }, wait);
  const Sampler many = repeated([=] { solve(span.many); }, wait);
  return [=] {
    const double shorter = few();
    return (many() - shorter) / (span.many - span.few);
  };
}

}  // namespace krylith::bench
