// An OpenMP loop whose body may throw.
#pragma once

#include <exception>
#include <vector>

namespace krylith::files {

/// Calls body(0) to body(tasks - 1), then rethrows the exception of the lowest task that threw.
template <class Body>
void parallel_for(int tasks, int threads, const Body& body) {
  std::vector<std::exception_ptr> errors(tasks);
#pragma omp parallel for schedule(dynamic) num_threads(threads) if (tasks > 1)
  for (int task = 0; task < tasks; ++task) {
    try {
      body(task);
    } catch (...) {
      errors[task] = std::current_exception();
    }
  }
  for (const auto& error : errors)
    if (error) std::rethrow_exception(error);
}

}  // namespace krylith::files
