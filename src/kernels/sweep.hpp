// A private layout for scattered matrices, such as graphs, whose products wait on one memory request for
// each entry of x. A band of many rows keeps its sums in fast memory and takes its entries in the order of
// their columns, so that neighbouring entries share requests.
#pragma once

#include "krylith/kernels/epilogue.hpp"
#include "krylith/kernels/layouts.hpp"

namespace krylith::kernels {

/// A long row deals its entries out to several sums, or slots. Entries may be taken a batch at a time, side
/// by side, if those that share a slot take turns: an entry's turn counts the earlier ones in its batch.
struct SweepPattern {
  static constexpr int turn_bits = 5, slot_entries = 1 << turn_bits, batch = 4096;
  static constexpr Count max_cols = Count{1} << (32 - turn_bits);

  In<Index> first_rows;      ///< Of each band, and the end
  Offsets first_entries;     ///< Of each band, and the end
  Offsets first_slots;       ///< Of each row, counted through all bands, and the end
  Out<std::uint32_t> codes;  ///< Each entry's column, and its turn in the low bits
  Out<std::uint16_t> slots;  ///< Each entry's slot in its band
};

template <class T>
struct SweepProduct {
  static constexpr int max_slots = (160 << 10) / (sizeof(T) < 8 ? 8 : sizeof(T));
  static constexpr Count grain = 1;
  using Sum = typename Epilogue<T>::Sum;
  SweepPattern a;
  int most_slots;  ///< In any band
  In<T> values, x;
  Epilogue<T> out;

  /// Launched over the bands.
  KRYLITH_INLINE void operator()(Count band, Sum& sum) const {
    Native<T> totals[max_slots];
    for (int slot = 0; slot < most_slots; ++slot) totals[slot] = Native<T>{};
    for (Count k = a.first_entries[band], end = a.first_entries[band + 1]; k < end; ++k) {
      totals[a.slots[k]] += values[k] * x[a.codes[k] >> a.turn_bits];
    }
    const Count first = a.first_slots[a.first_rows[band]];
    Sum part{};  // One running sum over so many rows would lose digits.
    for (Count i = a.first_rows[band], last = a.first_rows[band + 1]; i < last; ++i) {
      Native<T> total{};
      for (Count slot = a.first_slots[i]; slot < a.first_slots[i + 1]; ++slot) total += totals[slot - first];
      out(Element{i}, total, part);
      if (i % 128 == 0 || i + 1 == last) sum += part, part = {};
    }
  }
};

/// Of the first few entries of sampled rows: those with no entry near them in the next row, and all.
struct SampleScatter {
  static constexpr Index near = 256;
  using Sum = Sums<Count, 2>;
  CsrPattern a;
  Count samples;
  Sum* result;

  KRYLITH_INLINE void operator()(Count s, Sum& sum) const {
    const Count i = sampled(s, samples, a.rows - 1), next = a.offsets[i + 1], end = a.offsets[i + 2];
    for (Count k = a.offsets[i]; k < smaller(next, a.offsets[i] + 16); ++k) {
      const Count at =
          first_not(next, end, [&](Count other) { return a.columns[other] < a.columns[k] - near; });
      sum += {{at == end || a.columns[at] - near > a.columns[k], 1}};
    }
  }
};

struct CountSlots {
  Offsets offsets;
  Out<Index> counts;

  KRYLITH_INLINE void operator()(Count i) const {
    counts[i] = larger<Count>(1, divide_up(offsets[i + 1] - offsets[i], SweepPattern::slot_entries));
  }
};

/// Cuts the rows into bands of equal work, and finds the most slots in any. Launched over bands + 1.
struct FindBands {
  using Sum = Largest<Count>;
  CsrPattern a;
  Count bands;
  Offsets first_slots;
  Out<Index> first_rows;
  Offsets first_entries;
  Sum* result;

  KRYLITH_INLINE void operator()(Count band, Sum& most_slots) const {
    const Count row = first_row(band);
    first_rows[band] = row;
    first_entries.set(band, a.offsets[row]);
    most_slots += {first_slots[first_row(band + 1)] - first_slots[row]};
  }

 private:
  KRYLITH_INLINE Count first_row(Count band) const {
    const Count work = divide_up(a.offsets[a.rows] + a.rows, bands) * band;
    return first_not(0, a.rows, [&](Count i) { return a.offsets[i] + i < work; });
  }
};

/// From keys that are sorted in each band, where each entry goes.
struct InvertKeys {
  In<std::uint64_t> keys;
  Out<Index> places;

  KRYLITH_INLINE void operator()(Count k) const { places[EntryKey::position(keys[k])] = k; }
};

template <class T>
struct FillSweep {
  CsrLayout<T> a;
  In<Index> entry_rows, places;
  Count bands;
  SweepPattern sweep;
  Out<T> values;

  KRYLITH_INLINE void operator()(Count k) const {
    const Count i = entry_rows[k], begin = a.offsets[i], place = places[k];
    const Count band = first_not(0, bands, [&](Count b) { return sweep.first_rows[b + 1] <= i; });
    const Index slots = sweep.first_slots[i + 1] - sweep.first_slots[i];
    const Count batch_start = place - (place - sweep.first_entries[band]) % sweep.batch;
    std::uint32_t turn = 0;
    for (Count before = k - slots; before >= begin && places[before] >= batch_start; before -= slots) ++turn;
    sweep.codes[place] = static_cast<std::uint32_t>(a.columns[k]) << sweep.turn_bits | turn;
    sweep.slots[place] = sweep.first_slots[i] - sweep.first_slots[sweep.first_rows[band]] +
                         static_cast<Index>(k - begin) % slots;
    values[place] = a.values[k];
  }
};

}  // namespace krylith::kernels
