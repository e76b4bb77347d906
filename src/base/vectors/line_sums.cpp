#include "krylith/base/vectors/line_sums.hpp"

#include <algorithm>

#include "krylith/base/array.hpp"

namespace krylith {

using namespace kernels;

namespace {

/// It depends on the shape and the kind of backend alone, so that results repeat on any number of threads.
template <class T>
Count count_pieces(const Lines<T>& lines, bool along, bool on_host) {
  constexpr Count host_tasks = 32, host_task_terms = 1 << 14, device_threads = 1 << 17, thread_terms = 16;
  const Count terms = lines.count * lines.width, length = along ? lines.width : lines.count;
  Count wanted = 0;
  if (on_host) {
    if (terms < 2 * host_task_terms) return 1;
    const Count tasks = along ? divide_up(lines.count, SumAlong<T>::group_for(lines))
                              : divide_up(lines.width, SumAcross<T>::strip);
    wanted = std::min(host_tasks, terms / host_task_terms) / tasks;
  } else if (along ? SumAlong<T>::goes_by_tiles(lines) : SumAcross<T>::goes_by_tiles(lines)) {
    constexpr Count tile = 128, blocks = 1024;
    wanted = std::min(blocks / divide_up(terms / length, tile), divide_up(length, tile));
  } else if (along) {
    const int lanes = SumAlong<T>::lanes_for(lines);
    wanted = std::min(device_threads / (lines.count * lanes), length / (lanes * thread_terms));
  } else {
    constexpr Count block = 256, warp = 32;
    // The pieces of a triangle differ in length, so it takes more of them to even the load out.
    wanted = std::min(device_threads * (lines.packed ? 4 : 1), terms / thread_terms) /
             (block * divide_up(lines.width, warp));
  }
  return std::max<Count>(std::min(wanted, length), 1);
}

template <class T>
void launch_sums(Backend& backend, Direction direction, Count n, const PiecewiseSums<T>& sums) {
  direction == Direction::along ? backend.run(n, SumAlong<T>{sums}) : backend.run(n, SumAcross<T>{sums});
}

}  // namespace

template <class T>
void sum_lines(const BackendPtr& backend, const Lines<T>& lines, Direction direction, T alpha, T beta, T* y) {
  const bool along = direction == Direction::along;
  const Count outputs = along ? lines.count : lines.width, length = along ? lines.width : lines.count;
  if (outputs == 0) return;
  if (length == 0)
    return backend->run(outputs, SumAcross<T>{{{.count = 0, .width = outputs}, 0, T{}, beta, y}});
  const Count wanted = count_pieces(lines, along, backend->is_host());
  if (wanted == 1) return launch_sums<T>(*backend, direction, outputs, {lines, length, alpha, beta, y});
  Count piece = divide_up(length, wanted);
  if (!backend->is_host() && piece > 64) piece = divide_up(piece, 64) * 64;  // So that no tile is cut
  const Count pieces = divide_up(length, piece);
  const Array<T> parts(pieces * outputs, backend);
  launch_sums<T>(*backend, direction, parts.size(), {lines, piece, T{1}, T{}, parts});
  backend->run(outputs, SumAcross<T>{{{parts, pieces, outputs, outputs}, pieces, alpha, beta, y}});
}

#define INSTANTIATE(T) template void sum_lines(const BackendPtr&, const Lines<T>&, Direction, T, T, T*);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
