#include "krylith/base/assembly/assembler.hpp"

#include "krylith/base/storage/blocks.hpp"
#include "krylith/base/vectors/support.hpp"
#include "krylith/kernels/assembly.hpp"
#include "krylith/kernels/vectors/moves.hpp"

namespace krylith {

using namespace kernels;

namespace {

/// The keys of the terms that are not dropped, sorted by row, column and position.
struct SortedTerms {
  Array<Index> starts;
  Array<std::uint64_t> keys;
};

SortedTerms sort_terms(Index rows, const ElementStrips& strips, const BackendPtr& backend) {
  // The order of the sorted terms does not depend on the number of chunks.
  const Count worthwhile = strips.count * strips.width / (rows + Count{4096});
  const Count chunks = backend->is_host() ? std::clamp<Count>(worthwhile, 1, backend->info().processors) : 1;
  const Array<Index> counters = zeros<Index>(chunks * rows, backend);
  const auto bucket = [&](const Array<std::uint64_t>& keys) {
    if (backend->is_host()) return backend->run(chunks, BucketChunk{strips, rows, chunks, counters, keys});
    backend->run(strips.count, BucketTerms{strips, counters, keys});
  };
  bucket({});
  const Array<Index> totals(rows, backend), starts(rows + Count{1}, backend);
  backend->run(rows, JoinCounters{rows, chunks, counters, totals});
  backend->scan(totals.data(), rows, view(starts));
  backend->run(rows, JoinCounters{rows, chunks, counters, totals, starts});
  const Array<std::uint64_t> keys(starts.get(rows), backend);
  bucket(keys);
  const bool sorted =
      backend->is_host() ? reduce(backend, rows, SortTermsOfRow{starts, keys}) == 0 : keys.empty();
  if (!sorted) backend->sort_segments(keys.data(), keys.size(), view(starts), rows);
  return {starts, keys};
}

/// Says which of the caller's values add up to each sum.
class TermSums {
 public:
  TermSums(const Array<Index>& starts, const Array<std::uint64_t>& keys, Count value_count)
      : terms_(Pattern::trusted(starts.size() - 1, value_count, starts, positions_of(keys))),
        segments_(terms_) {}

  [[nodiscard]] const Pattern& terms() const { return terms_; }

  template <class T>
  void check(const Array<T>& values) const {
    require_size("values", values.size(), terms_.cols);
    if (!values.empty())
      require_same_place("the array 'values'", *values.backend(), "the assembler", *terms_.backend());
  }

  /// Traffic: an index and a value for each term, and an offset and a value for each sum.
  template <class T>
  void add_up(const Array<T>& values, const Array<T>& sums) const {
    require_apart("the values", values, "the result", sums);
    const ProfileScope scope("assemble", *terms_.backend(),
                             terms_.index_bytes() + values.bytes() + sums.bytes());
    terms_.backend()->run(terms_.rows, SumMembers<T>{segments_.view(), terms_.columns, values, sums});
  }

 private:
  static Array<Index> positions_of(const Array<std::uint64_t>& keys) {
    Array<Index> positions(keys.size(), keys.backend());
    keys.backend()->run(keys.size(), PositionOfKey{keys, positions});
    return positions;
  }

  Pattern terms_;
  Segments segments_;
};

void check_unknowns(std::string_view name, const Array<Index>& indices, Index end) {
  if (reduce(indices.backend(), indices.size(), LargestIndex{indices}).value < end) return;
  const auto fault = reduce(indices.backend(), indices.size(),
                            SurveyIndices{indices, std::numeric_limits<Index>::min(), end})
                         .out_of_range;
  if (fault) {
    fail(
        "the {0} index at position {1} is {2}, but there are {3} {0}s: indices count from 0, and a negative "
        "one "
        "drops its values",
        name, fault.position(), indices.get(fault.position()), end);
  }
}

Count count_elements(const Elements& elements) {
  if (elements.size < 1) fail("an element cannot have {} unknowns", elements.size);
  if (elements.indices.size() % elements.size != 0)
    fail("{} indices are no whole number of elements of {}", elements.indices.size(), elements.size);
  return elements.indices.size() / elements.size;
}

void require_few_enough(double values) {
  if (values > max_index)
    fail("{:.0f} values are too many for one assembler; add() the matrices of several", values);
}

}  // namespace

struct MatrixAssembler::Plan {
  Pattern pattern;
  TermSums sums;
};

MatrixAssembler::MatrixAssembler(Index rows, Index cols, const Elements& of_rows,
                                 const Elements& of_columns) {
  const Array<Index>&row_indices = of_rows.indices, &column_indices = of_columns.indices;
  const BackendPtr& backend = row_indices.backend();
  if (rows < 0 || cols < 0) fail("a matrix cannot be {} x {}", rows, cols);
  if (count_elements(of_rows) != count_elements(of_columns)) {
    fail("there are row indices for {} elements or triplets, but column indices for {}",
         count_elements(of_rows), count_elements(of_columns));
  }
  require_few_enough(1.0 * row_indices.size() * of_columns.size);
  require_same_place("the array of row indices", *backend, "that of column indices",
                     *column_indices.backend());
  check_unknowns("row", row_indices, rows);
  if (column_indices.data() != row_indices.data() || cols < rows || of_rows.size != of_columns.size)
    check_unknowns("column", column_indices, cols);

  const auto [starts, keys] = sort_terms(
      rows, {row_indices.size(), of_rows.size, of_columns.size, row_indices, column_indices}, backend);
  const Array<Index> lengths(rows, backend);
  backend->run(rows, CountDistinctColumns{starts, keys, lengths});
  const auto [offsets, entries] = scan(lengths, keys.size());
  const Array<Index> columns(entries, backend), entry_starts(entries + 1, backend);
  fill(entry_starts.slice(0, 1));
  backend->run(rows, ListDistinctColumns{starts, keys, view(offsets), columns, entry_starts.data() + 1});
  plan_ = std::make_shared<Plan>(Plan{Pattern::trusted(rows, cols, offsets, columns),
                                      {entry_starts, keys, row_indices.size() * of_columns.size}});
}

auto MatrixAssembler::plan() const -> const Plan& {
  if (!plan_) fail("the assembler has been moved from");
  return *plan_;
}

Index MatrixAssembler::rows() const { return plan().pattern.rows; }
Index MatrixAssembler::cols() const { return plan().pattern.cols; }
BackendPtr MatrixAssembler::backend() const { return plan().pattern.backend(); }
Count MatrixAssembler::value_count() const { return plan().sums.terms().cols; }

template <class T>
LocalMatrix<T> MatrixAssembler::assemble(const Array<T>& values) const {
  const auto& [pattern, sums] = plan();
  sums.check(values);
  const CheckedCsr<T> a(pattern, {pattern.entries(), backend()});
  sums.add_up(values, a.values);
  return LocalMatrix<T>(a.arrays());
}

template <class T>
void MatrixAssembler::refill(const Array<T>& values, LocalMatrix<T>& a) const {
  const auto& [pattern, sums] = plan();
  sums.check(values);
  if (a.rows() != rows() || a.cols() != cols())
    fail("the matrix is {} x {}, but the assembler makes {} x {}", a.rows(), a.cols(), rows(), cols());
  require_same_place("the matrix", *a.backend(), "the assembler", *backend());
  const auto* csr = std::get_if<Csr<T>>(&a.arrays());
  const auto* coo = std::get_if<Coo<T>>(&a.arrays());
  const auto fits = [&](const auto& arrays) {
    if (csr && csr->columns.data() == plan_->pattern.columns.data()) return true;
    const CheckedCsr<T> sorted = a.checked_csr();
    return sorted.values.data() == arrays.values.data() && same_pattern(sorted, plan_->pattern);
  };
  if (csr ? !fits(*csr) : !coo || !fits(*coo)) return a.replace_entries(assemble(values));
  sums.add_up(values, csr ? csr->values : coo->values);
  a.values_changed();
}

struct VectorAssembler::Plan : TermSums {
  using TermSums::TermSums;
};

VectorAssembler::VectorAssembler(Index rows, const Array<Index>& indices) {
  if (rows < 0) fail("a vector cannot have {} rows", rows);
  require_few_enough(indices.size());
  check_unknowns("row", indices, rows);
  const auto [starts, keys] = sort_terms(rows, {indices.size(), 1, 1, indices}, indices.backend());
  plan_ = std::make_shared<Plan>(starts, keys, indices.size());
}

auto VectorAssembler::plan() const -> const Plan& {
  if (!plan_) fail("the assembler has been moved from");
  return *plan_;
}

Index VectorAssembler::rows() const { return plan().terms().rows; }
BackendPtr VectorAssembler::backend() const { return plan().terms().backend(); }
Count VectorAssembler::value_count() const { return plan().terms().cols; }

template <class T>
void VectorAssembler::refill(const Array<T>& values, LocalVector<T>& b) const {
  plan().check(values);
  prepare_vector("the vector", b, rows(), "the assembler", backend());
  plan().add_up(values, b.array());
}

#define INSTANTIATE(T)                                                           \
  template LocalMatrix<T> MatrixAssembler::assemble(const Array<T>&) const;      \
  template void MatrixAssembler::refill(const Array<T>&, LocalMatrix<T>&) const; \
  template void VectorAssembler::refill(const Array<T>&, LocalVector<T>&) const;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
