// Builds the layout of kernels/tiles.hpp.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "krylith/base/storage/blocks.hpp"
#include "krylith/base/storage/layout_storage.hpp"

namespace krylith {

using namespace kernels;

namespace {

template <class T, int Size>
StoragePtr<T> make_tiles_of(const CheckedCsr<T>& a) {
  using Layout = TileLayout<T, Size>;
  const BackendPtr& backend = a.backend();
  const Index block_rows = a.rows / Size;
  const Count tiles = divide_up(block_rows, Layout::tile_rows);
  // A tile is one processor's task, so too few of them leave the others idle.
  const bool fills_backend = backend->is_host() || tiles >= backend->info().processors;
  if (a.rows % Size != 0 || a.cols % Size != 0 || !fills_backend) return nullptr;
  const Pattern pattern = a.blocks(Size);
  if (pattern.longest_row > Layout::max_row_blocks) return nullptr;

  const Array<std::uint16_t> slots(tiles * Layout::tile_rows, backend);
  const Array<Index> lengths = pattern.row_lengths(), slice_lengths(tiles * Layout::slices, backend);
  Layout layout{.block_rows = block_rows, .slots = slots};
  backend->run(tiles, OrderTileRows<T, Size>{layout, lengths, slice_lengths});
  const auto [slice_offsets, steps] = scan(slice_lengths, a.entries());
  const Count blocks = steps * Layout::slice_rows;
  if (blocks * Size * Size > a.entries() * 3 / 2) return nullptr;

  const Array<Index> column_counts(tiles, backend), roomy_columns(tiles * Layout::max_columns, backend);
  const Blocks<T> padded(a, pattern, Size);
  const Array<Index> too_scattered = zeros<Index>(1, backend);
  const Array<std::uint16_t> names(blocks, backend);
  const Array<T> values(blocks * Size * Size, backend);
  layout = {block_rows,    Layout::max_columns, slots, view(slice_offsets),
            column_counts, roomy_columns,       names, values};
  backend->run(tiles, FillTiles<T, Size>{padded.layout(), layout, too_scattered});
  if (too_scattered.get(0) != 0) return nullptr;

  const std::vector<Index> counts = column_counts.to_vector();
  layout.widest = *std::max_element(counts.begin(), counts.end());
  const Array<Index> columns(tiles * layout.widest, backend);
  backend->run(tiles,
               PackTileColumns{column_counts, roomy_columns, Layout::max_columns, layout.widest, columns});
  layout.columns = columns;
  const Count bytes = values.bytes() + names.bytes() + slots.bytes() +
                      std::reduce(counts.begin(), counts.end(), Count{0}) * sizeof(Index);
  return private_storage(fmt::format("tiles ({0} x {0} blocks)", Size), bytes, backend, a.rows,
                         Product<Layout>{layout}, slots, slice_offsets, column_counts, columns, names,
                         values);
}

}  // namespace

template <class T>
StoragePtr<T> make_tiles(const CheckedCsr<T>& a) {
  if (a.entries() == 0 || a.longest_row > 3 * TileLayout<T, 1>::max_row_blocks) return nullptr;
  if constexpr (!is_complex<T>) {
    const int size = a.best_block_size(3, sizeof(T), sizeof(std::uint16_t));
    if (auto blocks = size == 3 ? make_tiles_of<T, 3>(a) : size == 2 ? make_tiles_of<T, 2>(a) : nullptr)
      return blocks;
  }
  return make_tiles_of<T, 1>(a);
}

#define INSTANTIATE(T) template StoragePtr<T> make_tiles(const CheckedCsr<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
