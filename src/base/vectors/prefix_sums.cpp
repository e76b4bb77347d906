// Sums each tile, scans those sums, and scans each tile from there: two reads and one write of the vector.
// A single pass would add the tiles up in an order that depends on timing.
#include "krylith/kernels/vectors/prefix_sums.hpp"

#include "krylith/base/vectors/line_sums.hpp"
#include "krylith/base/vectors/support.hpp"
#include "krylith/base/vectors/updates.hpp"

namespace krylith {
namespace {

template <class T>
void scan_values(const Array<T>& x, bool exclusive, const Array<T>& y) {
  constexpr Count tile = kernels::ScanTiles<T>::tile;
  const Count tiles = kernels::divide_up(x.size(), tile);
  Array<T> through_tile;
  if (tiles > 1) {
    through_tile = {tiles - 1, x.backend()};
    sum_lines<T>(x.backend(), {x, tiles - 1, tile, tile}, Direction::along, T{1}, T{}, through_tile.data());
    if (tiles > 2) scan_values(through_tile, false, through_tile);
  }
  x.backend()->run(tiles, kernels::ScanTiles<T>{x, x.size(), through_tile, exclusive, y,
                                                x.data() != y.data() && outgrows_caches(y)});
}

}  // namespace

template <class T>
void prefix_sums(const LocalVector<T>& x, LocalVector<T>& y, Prefix prefix) {
  require_one_column("x", x);
  prepare_output(x, y);
  const auto scope = profile_passes("prefix_sums", x, 3);
  scan_values(x.array(), prefix == Prefix::exclusive, y.array());
}

#define INSTANTIATE(T) template void prefix_sums(const LocalVector<T>&, LocalVector<T>&, Prefix);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
