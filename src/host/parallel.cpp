#include "krylith/host/parallel.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <new>

#include "krylith/host/backend.hpp"
#include "krylith/utils/error.hpp"

namespace krylith::host {

int team_size(int threads) {
  if (omp_get_active_level() >= omp_get_max_active_levels()) return 1;
  return std::min(threads > 0 ? threads : omp_get_max_threads(), omp_get_thread_limit());
}

void run_tasks(Count tasks, int threads, Schedule schedule, void (*run)(const void*, Count),
               const void* body) {
  threads = tasks < (schedule == Schedule::even ? 4 : 2) ? 1 : team_size(threads);
  std::atomic<bool> out_of_memory = false;
  // An exception that left a thread would end the program.
  const auto attempt = [&](Count task) {
    try {
      if (!out_of_memory.load(std::memory_order_relaxed)) run(body, task);
    } catch (const std::bad_alloc&) {
      out_of_memory = true;
    }
  };
  // All threads or one: OpenMP runtimes stop and start threads when the size of the team changes.
  if (threads == 1) {
    for (Count task = 0; task < tasks; ++task) attempt(task);
  } else if (schedule == Schedule::uneven) {  // NOLINT(bugprone-branch-clone): the pragmas differ.
#pragma omp parallel for num_threads(threads) schedule(dynamic, 1 + tasks / threads / 32)
    for (Count task = 0; task < tasks; ++task) attempt(task);
  } else {
#pragma omp parallel for num_threads(threads) schedule(static)
    for (Count task = 0; task < tasks; ++task) attempt(task);
  }
  if (out_of_memory) throw OutOfMemory("cannot allocate a thread's workspace in host memory");
}

}  // namespace krylith::host
