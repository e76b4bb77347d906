#include "krylith/kernels/vectors/prefix_sums.hpp"

#include "krylith/base/vectors/line_sums.hpp"
#include "krylith/base/vectors/support.hpp"
#include "krylith/base/vectors/updates.hpp"

namespace krylith {
namespace {

/// Sums each tile, scans those sums, and scans each tile from there: two reads and one write of the vector.
template <class T>
void scan_on_host(const Array<T>& x, bool exclusive, const Array<T>& y) {
  constexpr Count tile = kernels::ScanTiles<T>::tile;
  const Count tiles = kernels::divide_up(x.size(), tile);
  Array<T> through_tile;
  if (tiles > 1) {
    through_tile = {tiles - 1, x.backend()};
    sum_lines<T>(x.backend(), {x, tiles - 1, tile, tile}, Direction::along, T{1}, T{}, through_tile.data());
    if (tiles > 2) scan_on_host(through_tile, false, through_tile);
  }
  x.backend()->run(tiles, kernels::ScanTiles<T>{x, x.size(), exclusive, y, through_tile,
                                                x.data() != y.data() && outgrows_caches(y)});
}

template <class T>
void scan_on_device(const Array<T>& x, bool exclusive, const Array<T>& y) {
  kernels::ScanVector<T> scan{x, x.size(), exclusive, y};
  const Array<Index> board =
      scan.board_size() > 0 ? zeros<Index>(scan.board_size(), x.backend()) : Array<Index>();
  scan.board = board;
  x.backend()->run(1, scan);
}

}  // namespace

template <class T>
void prefix_sums(const LocalVector<T>& x, LocalVector<T>& y, Prefix prefix) {
  require_one_column("x", x);
  prepare_output(x, y);
  const bool on_host = x.backend()->is_host();
  const auto scope = profile_passes("prefix_sums", x, on_host ? 3 : 2);
  (on_host ? scan_on_host<T> : scan_on_device<T>)(x.array(), prefix == Prefix::exclusive, y.array());
}

#define INSTANTIATE(T) template void prefix_sums(const LocalVector<T>&, LocalVector<T>&, Prefix);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
