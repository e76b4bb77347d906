#include "krylith/host/parallel.hpp"

#include <omp.h>

#include <algorithm>
#include <cstdlib>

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
    // Loops alternate in direction, so that each starts on the data that the last one left in cache.
    // Short runs still go forwards, as the hardware's prefetchers expect.
    static const Count forward_run = getenv("KRUN") ? atoi(getenv("KRUN")) : 16;
    static thread_local bool backwards = false;
    const bool reverse = backwards = !backwards;
#pragma omp parallel num_threads(threads)
    {
      const Count team = omp_get_num_threads(), member = omp_get_thread_num();
      const Count begin = tasks * member / team, end = tasks * (member + 1) / team;
      for (Count stop = end; stop > begin;) {
        const Count start = reverse ? std::max(begin, stop - forward_run) : begin;
        for (Count task = start; task < stop; ++task) run(body, task);
        stop = start;
      }
    }
  }
}

}  // namespace krylith::host
