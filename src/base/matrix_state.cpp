#include "krylith/base/matrix_state.hpp"

#include <atomic>

#include "krylith/base/columns.hpp"
#include "krylith/base/operands.hpp"
#include "krylith/base/storage/blocks.hpp"

namespace krylith {
namespace {

std::atomic<std::uint64_t> last_version;

template <class T>
FormatPtr<T> open(const MatrixArrays<T>& arrays) {
  return std::visit([]<class Arrays>(const Arrays& a) { return FormatOf<Arrays>::open(a); }, arrays);
}

template <class T, std::size_t I = 0>
MatrixArrays<T> from_csr(Format format, const CheckedCsr<T>& csr, const ConvertOptions& options) {
  if constexpr (I == format_names.size()) {
    fail("{} is not a format", static_cast<int>(format));
  } else if (static_cast<std::size_t>(format) == I) {
    return FormatOf<std::variant_alternative_t<I, MatrixArrays<T>>>::from_csr(csr, options);
  } else {
    return from_csr<T, I + 1>(format, csr, options);
  }
}

template <class T>
std::pair<Index, Index> shape_of(const MatrixArrays<T>& arrays) {
  return std::visit(
      [](const auto& a) {
        if constexpr (requires { a.ell; }) {
          return std::pair(a.ell.rows, a.ell.cols);
        } else {
          return std::pair(a.rows, a.cols);
        }
      },
      arrays);
}

/// The backend of the arrays that hold anything, or failing that, of the last.
template <class T>
BackendPtr common_backend(const MatrixArrays<T>& arrays) {
  BackendPtr common, last;
  for_each_array(arrays, [&](const auto& array) {
    last = array.backend();
    if (array.empty()) return;
    if (common) require_same_place("one array of the matrix", *common, "another", *last);
    common = last;
  });
  return common ? common : last;
}

/// Whether the first epilogue, carried on down a block, does what they all do.
template <class T>
bool form_a_block(FewColumns<T> columns, Count rows) {
  for (Count j = 0; j < std::ssize(columns); ++j) {
    const kernels::Epilogue<T>&out = columns[j].out, &first = columns[0].out;
    const bool b_follows =
        first.b ? out.b.pointer == first.b.pointer + j * rows && out.beta == first.beta : !out.b;
    if (out.dots || out.c || out.y.pointer != first.y.pointer + j * rows || !b_follows ||
        !(out.alpha == first.alpha))
      return false;
  }
  return true;
}

}  // namespace

template <class T>
MatrixState<T>::MatrixState(MatrixArrays<T> arrays) {
  const BackendPtr backend = common_backend(arrays);
  replace(map_arrays<T>(arrays, [&](const auto& array) { return array.on(backend); }), choice_);
  if (rows_ < 0 || cols_ < 0) fail("a matrix cannot be {} x {}", rows_, cols_);
  const FormatPtr<T> checked = storage();
  const auto format = static_cast<Format>(arrays_.index());
  if (is_view_ || (format != Format::csr && format != Format::coo)) return;
  const CheckedCsr<T> ordered = checked->to_csr();
  const Array<T>& values =
      format == Format::csr ? std::get<Csr<T>>(arrays_).values : std::get<Coo<T>>(arrays_).values;
  if (ordered.values.data() != values.data()) replace(from_csr(format, ordered, {}), choice_);
}

template <class T>
void MatrixState<T>::replace(MatrixArrays<T> arrays, LayoutChoice choice) {
  backend_ = common_backend(arrays);
  std::tie(rows_, cols_) = shape_of(arrays);
  is_view_ = false;
  for_each_array(arrays, [&](const auto& array) { is_view_ |= array.is_view(); });
  arrays_ = std::move(arrays);
  choice_ = choice;
  values_changed();
}

template <class T>
void MatrixState<T>::values_changed() {
  version_ = ++last_version;
  derived_ = {};
}

template <class T>
void MatrixState<T>::convert(Format format, const ConvertOptions& options) {
  if (!(options.max_fill >= 1)) fail("max_fill is {}, but must be at least 1", options.max_fill);
  const auto* blocks = std::get_if<Bcsr<T>>(&arrays_);
  const bool new_blocks =
      blocks != nullptr && options.block_size != 0 && options.block_size != blocks->block_size;
  const bool stays = format == static_cast<Format>(arrays_.index()) && !new_blocks;
  MatrixArrays<T> arrays = stays ? arrays_ : from_csr(format, current_storage()->to_csr(), options);
  FormatPtr<T> opened = stays ? storage() : open(arrays);
  replace(std::move(arrays), LayoutChoice::format);
  derived_.storage = std::move(opened);
}

template <class T>
void MatrixState<T>::optimize() {
  derived_.optimized = fastest_at_any_cost();
  if (choice_ != LayoutChoice::fastest) version_ = ++last_version;
  choice_ = LayoutChoice::fastest;
}

template <class T>
FormatPtr<T> MatrixState<T>::storage() {
  const std::scoped_lock lock(mutex_);
  if (!derived_.storage) derived_.storage = open(arrays_);
  return derived_.storage;
}

template <class T>
FormatPtr<T> MatrixState<T>::current_storage() {
  FormatPtr<T> cached = storage();
  return cached->copies_values() ? open(arrays_) : cached;
}

template <class T>
StoragePtr<T> MatrixState<T>::active() {
  if (choice_ != LayoutChoice::fastest) return storage();
  const std::scoped_lock lock(mutex_);
  return derived_.optimized = fastest_at_any_cost();
}

template <class T>
StoragePtr<T> MatrixState<T>::fastest(Count products) {
  const std::scoped_lock lock(mutex_);
  // Tiles save a quarter of a product's time, and a stencil over half; each takes about ten to build.
  const bool try_tiles = products >= 50;
  StoragePtr<T> held = derived_.fastest.lock();
  if (held && (derived_.tried_tiles || !try_tiles)) return held;
  StoragePtr<T> best = storage();
  if (products < 20) return best;
  // Products are bound by memory traffic, so the layout with the fewest bytes wins.
  const StoragePtr<T> candidate = make_fast_layout(storage()->to_csr(), try_tiles);
  if (candidate->bytes() < best->bytes()) best = candidate;
  derived_.tried_tiles = try_tiles;
  derived_.fastest = best;
  return best;
}

template <class T>
StoragePtr<T> MatrixState<T>::fastest_at_any_cost() {
  if (derived_.optimized) return derived_.optimized;
  StoragePtr<T> best = fastest(max_index);
  const bool is_private = dynamic_cast<const FormatStorage<T>*>(best.get()) == nullptr;
  const StoragePtr<T> sweep = is_private || arrays_.index() == 0 ? nullptr : make_sweep(storage()->to_csr());
  return sweep ? sweep : best;
}

template <class T>
MultiplyColumns<T> MatrixState<T>::together(const StoragePtr<T>& layout) {
  constexpr Count width = kernels::bundle_width<T>;
  StoragePtr<T> wide = layout->for_bundles(false);
  if (!wide) wide = storage()->for_bundles(false);
  if (!wide || rows_ == 0 || cols_ == 0) return nullptr;
  // Each of the two bundles is written and read once, which the columns must repay with a quarter to spare.
  const Count bytes = wide->bytes() + 2 * width * sizeof(T) * (Count{rows_} + cols_);
  const Count fewest = std::max<Count>(2, kernels::divide_up(5 * bytes, 4 * layout->bytes() + 1));
  if (fewest > width) return nullptr;
  // CSR writes straight to a block, which saves the second bundle.
  const auto* arrays = wide->name().starts_with("csr") ? std::get_if<Csr<T>>(&arrays_) : nullptr;
  const auto csr = arrays ? std::optional(*arrays) : std::nullopt;
  return in_bundles<T>(
      fewest, [layout](const T* x, const auto& out) { layout->multiply(x, out); },
      [wide, csr, rows = rows_, cols = cols_, backend = backend_](FewColumns<T> columns) {
        const Array<T> x(cols * width, backend);
        enter_bundle<T>(columns, {}, 1, x);
        if (csr && form_a_block(columns, rows)) {
          const ProfileScope scope("product, csr, bundled", *backend, wide->bytes());
          const kernels::CsrLayout<T> a{{rows, view(csr->row_offsets), csr->columns}, csr->values};
          const auto count = static_cast<Index>(columns.size());
          return backend->run(rows, kernels::CsrBundleProduct<T>{{{}, a, x, columns[0].out, count, rows},
                                                                 csr->values.size()});
        }
        const Array<T> y(rows * width, backend);
        wide->multiply(x.data(), {.y = y});
        leave_bundle<T>(*backend, rows, y.data(), {}, 1, columns);
      });
}

template <class T>
void MatrixState<T>::multiply_block(T alpha, const LocalVector<T>& x, bool add, LocalVector<T>& y) {
  const StoragePtr<T> layout = active();
  const Columns<T> columns = products_of(alpha, x, add, y);
  if (const MultiplyColumns<T> all = together(layout)) return all(columns);
  for (const auto& column : columns) layout->multiply(column.x, column.out);
}

template <class T>
std::shared_ptr<MatrixState<T>> MatrixState<T>::transposed(bool conjugate) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<MatrixState>& cached = derived_.transposed[conjugate];
  if (cached) return cached;
  const Blocks<T> entries(storage()->to_csr());
  auto transpose = std::make_shared<MatrixState>(
      entries.transposed(TransposedPattern(entries), conjugate).to_csr().arrays());
  const auto* blocks = std::get_if<Bcsr<T>>(&arrays_);
  try {
    if (choice_ == LayoutChoice::fastest) {
      transpose->optimize();
    } else {
      transpose->convert(static_cast<Format>(arrays_.index()),
                         {.block_size = blocks ? blocks->block_size : 0, .max_fill = 2});
    }
  } catch (
      const ConversionRefused&) {  // A long column of ELL is a long row of its transpose, which stays CSR.
  }
  return cached = transpose;
}

template <class T>
std::shared_ptr<const Survey<T>> MatrixState<T>::survey(bool current) {
  const std::scoped_lock lock(mutex_);
  if (derived_.survey && derived_.survey->is_finite() && !(current && is_view_)) return derived_.survey;
  const CheckedCsr<T> csr = current_storage()->to_csr();
  if (!derived_.survey) {
    derived_.survey = std::make_shared<Survey<T>>(csr);
  } else {
    derived_.survey->repeat(csr);
  }
  derived_.survey->require_finite(csr);
  return derived_.survey;
}

template <class T>
Analysis MatrixState<T>::analysis() {
  const std::scoped_lock lock(mutex_);
  if (derived_.analysis) return *derived_.analysis;
  const CheckedCsr<T> csr = storage()->to_csr();
  if (!derived_.survey) derived_.survey = std::make_shared<Survey<T>>(csr);
  return derived_.analysis.emplace(derived_.survey->analyse(csr));
}

#define INSTANTIATE(T) template class MatrixState<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
