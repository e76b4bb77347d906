// Loops over tasks on the host's threads. Tasks have a fixed size, so results do not depend on the threads.
#pragma once

#include "krylith/utils/types.hpp"

namespace krylith::host {

enum class Schedule {
  even,    ///< Tasks of equal cost: each thread keeps its own stretch, and so its own cache's data
  uneven,  ///< Threads take tasks as they become free
};

void run_tasks(Count tasks, int threads, Schedule schedule, void (*run)(const void* body, Count task),
               const void* body);

/// Calls body(task) for each task, in any order. The body may throw nothing but std::bad_alloc.
/// Zero threads follows OpenMP's settings.
template <class Body>
void parallel_for(Count tasks, int threads, Schedule schedule, const Body& body) {
  run_tasks(
      tasks, threads, schedule,
      [](const void* erased, Count task) { (*static_cast<const Body*>(erased))(task); }, &body);
}

}  // namespace krylith::host
