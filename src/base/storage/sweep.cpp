// Builds the layout of kernels/sweep.hpp.
#include <algorithm>

#include "krylith/base/storage/layout_storage.hpp"

namespace krylith {

using namespace kernels;

namespace {

/// Whether gathering x is what a product waits for: x is too big for the nearest caches, and rows do not
/// share their columns with their neighbours.
bool is_scattered(const Pattern& a) {
  if (a.rows < 1 << 16 || a.cols < 1 << 17) return false;
  const auto sample = reduce(a.backend(), 1024, SampleScatter{a.view(), 1024});
  return 2 * sample[0] > sample[1];
}

}  // namespace

template <class T>
StoragePtr<T> make_sweep(const CheckedCsr<T>& a) {
  using Kernel = SweepProduct<T>;
  const BackendPtr& backend = a.backend();
  if (backend->is_host()) return nullptr;  // A CPU fetches a line for each entry either way.
  if (sizeof(T) > 8) return nullptr;  // Such an entry fills half a request by itself, and measures slower.
  if (a.cols > SweepPattern::max_cols || a.entries() > max_index || !is_scattered(a)) return nullptr;
  const Array<Index> slot_counts(a.rows, backend);
  backend->run(a.rows, CountSlots{a.view().offsets, slot_counts});
  const auto [first_slots, slot_count] = scan(slot_counts, a.entries() + a.rows);

  // The fewer the bands, the closer their columns. Every processor of a GPU gets the same number of them.
  const Count step = backend->info().processors;
  Count bands = divide_up(slot_count, step * Kernel::max_slots) * step, most_slots = 0;
  Array<Index> first_rows;
  OffsetArray first_entries;
  for (;; bands += divide_up(bands, 4 * step) * step) {
    // A band needs about one entry for every two requests that cover x, or it has nothing to share.
    if (a.entries() / bands * 256 < Count{a.cols} * Count{sizeof(T)}) return nullptr;
    first_rows = {bands + 1, backend}, first_entries = make_offsets(bands, a.entries(), backend);
    most_slots = reduce(backend, bands + 1,
                        FindBands{a.view(), bands, view(first_slots), first_rows, view(first_entries)})
                     .value;
    if (most_slots <= Kernel::max_slots) break;
  }

  const Array<Index> places(a.entries(), backend);
  {
    const Array<std::uint64_t> keys(a.entries(), backend);
    backend->run(a.entries(), PlaceKeys{.columns = a.columns, .keys = keys});
    backend->sort_segments(keys.data(), a.entries(), view(first_entries), bands);
    backend->run(a.entries(), InvertKeys{keys, places});
  }
  const Array<Index> entry_rows = a.row_of_each_entry();
  const Array<std::uint32_t> codes(a.entries(), backend);
  const Array<std::uint16_t> slots(a.entries(), backend);
  const Array<T> values(a.entries(), backend);
  const SweepPattern pattern{first_rows, view(first_entries), view(first_slots), codes, slots};
  backend->run(a.entries(), FillSweep<T>{a.layout(), entry_rows, places, bands, pattern, values});
  return private_storage("sweep", codes.bytes() + slots.bytes() + values.bytes() + slot_counts.bytes(),
                         backend, bands, Kernel{pattern, static_cast<int>(most_slots), values}, first_rows,
                         first_entries, first_slots, codes, slots, values);
}

#define INSTANTIATE(T) template StoragePtr<T> make_sweep(const CheckedCsr<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
