#include "krylith/host/parallel.hpp"

namespace krylith::host {

void run_tasks(Count tasks, int threads, Schedule schedule, void (*run)(const void*, Count),
               const void* body) {
  // All threads or one: OpenMP runtimes stop and start threads when the size of the team changes.
  if (threads == 1 || tasks < (schedule == Schedule::even ? 4 : 2)) {
    for (Count task = 0; task < tasks; ++task) run(body, task);
  } else if (schedule == Schedule::uneven) {
#pragma omp parallel for num_threads(threads) schedule(dynamic, 1 + tasks / threads / 32)
    for (Count task = 0; task < tasks; ++task) run(body, task);
  } else {
#pragma omp parallel for num_threads(threads) schedule(static)
    for (Count task = 0; task < tasks; ++task) run(body, task);
  }
}

}  // namespace krylith::host
