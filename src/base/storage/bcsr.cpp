#include "krylith/base/storage/blocks.hpp"
#include "krylith/base/storage/layout_storage.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith {

using namespace kernels;

namespace {

void check_block_size(int size) {
  if (size < 1 || size > max_block_size)
    fail("the block size is {}, but must be 1 to {}", size, max_block_size);
}

}  // namespace

template <class T>
FormatPtr<T> FormatOf<Bcsr<T>>::open(const Bcsr<T>& a) {
  const int size = a.block_size;
  check_block_size(size);
  const Pattern blocks(divide_up(a.rows, size), divide_up(a.cols, size), a.row_offsets, a.columns);
  require_size("values", a.values.size(), blocks.entries() * size * size);
  return make_format(Format::bcsr, blocks.index_bytes(), a,
                     BcsrLayout<T>{a.cols, size, view(a.row_offsets), a.columns, a.values});
}

template <class T>
Bcsr<T> FormatOf<Bcsr<T>>::from_csr(const CheckedCsr<T>& a, const ConvertOptions& options) {
  const int size =
      options.block_size != 0 ? options.block_size : a.best_block_size(8, sizeof(T), sizeof(Index));
  check_block_size(size);
  const Pattern pattern = a.blocks(size);
  const Count stored = pattern.entries() * size * size;
  a.check_fill(Format::bcsr, options, stored, fmt::format("its {0} x {0} blocks are mostly empty", size));
  const Blocks<T> blocks(a, pattern, size);
  Bcsr<T> bcsr{a.rows, a.cols, size, pattern.offsets, pattern.columns, {stored, a.backend()}};
  a.backend()->run(pattern.rows, FillBcsr<T>{blocks.layout(), bcsr.values});
  return bcsr;
}

#define INSTANTIATE(T) template struct FormatOf<Bcsr<T>>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
