// MKL's products: the inspector-executor for sparse formats, and dgemv.
#include <mkl_blas.h>
#include <mkl_service.h>
#include <mkl_spblas.h>

#include "bench/peers/peers.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith::bench {
namespace {

constexpr auto plain = SPARSE_OPERATION_NON_TRANSPOSE;
constexpr auto base = SPARSE_INDEX_BASE_ZERO;
constexpr matrix_descr general{.type = SPARSE_MATRIX_TYPE_GENERAL};

void check(sparse_status_t status) {
  if (status != SPARSE_STATUS_SUCCESS) fail<Error>("MKL status {}", static_cast<int>(status));
}

sparse_matrix_t describe(const LocalMatrix<double>& a) {
  sparse_matrix_t matrix = nullptr;
  if (a.format() == Format::coo) {
    const auto& coo = a.arrays<Coo>();
    check(mkl_sparse_d_create_coo(&matrix, base, coo.rows, coo.cols, coo.values.size(),
                                  coo.row_indices.data(), coo.columns.data(), coo.values.data()));
  } else if (a.format() == Format::bcsr) {
    const auto& bcsr = a.arrays<Bcsr>();
    const Index size = bcsr.block_size;
    require_whole_blocks(bcsr);
    Index* offsets = bcsr.row_offsets.narrow().data();
    check(mkl_sparse_d_create_bsr(&matrix, base, SPARSE_LAYOUT_ROW_MAJOR, bcsr.rows / size, bcsr.cols / size,
                                  size, offsets, offsets + 1, bcsr.columns.data(), bcsr.values.data()));
  } else {
    const auto& csr = a.arrays<Csr>();
    Index* offsets = csr.row_offsets.narrow().data();
    check(mkl_sparse_d_create_csr(&matrix, base, csr.rows, csr.cols, offsets, offsets + 1, csr.columns.data(),
                                  csr.values.data()));
  }
  return matrix;
}

/// SPARSE_MEMORY_NONE lets the inspector balance the work, but not copy the matrix into another layout.
Work sparse_product(const Product& product, sparse_memory_usage_t memory) {
  const std::shared_ptr<sparse_matrix> matrix(describe(product.a), mkl_sparse_destroy);
  if (product.a.format() != Format::coo) {  // It has no inspector.
    check(mkl_sparse_set_mv_hint(matrix.get(), plain, general, 100000));
    check(mkl_sparse_set_memory_hint(matrix.get(), memory));
    check(mkl_sparse_optimize(matrix.get()));
  }
  return [matrix, x = product.problem.x.data(), y = product.y] {
    check(mkl_sparse_d_mv(plain, 1, matrix.get(), general, x, 0, y));
  };
}

Work dense_product(const Product& product) {
  return [a = product.a.arrays<Dense>(), x = product.problem.x.data(), y = product.y] {
    const double one = 1, zero = 0;
    const MKL_INT step = 1;
    // Only MKL has this spelling, so it cannot resolve to another BLAS in the process.
    DGEMV("T", &a.cols, &a.rows, &one, a.values.data(), &a.cols, x, &step, &zero, y, &step);
  };
}

}  // namespace

std::vector<Routine> mkl_products(const Product& product) {
  mkl_set_dynamic(0);
  mkl_set_num_threads(backend_info().processors);
  const Format format = product.a.format();
  if (format == Format::dense) return {{"mkl gemv", [=] { return dense_product(product); }}};
  if (format != Format::csr && format != Format::coo && format != Format::bcsr) return {};
  std::vector<Routine> routines = {{fmt::format("mkl {}", to_string(format)),
                                    [=] { return sparse_product(product, SPARSE_MEMORY_NONE); }}};
  if (product.any_layout)
    routines.push_back({"mkl optimized", [=] { return sparse_product(product, SPARSE_MEMORY_AGGRESSIVE); }});
  return routines;
}

}  // namespace krylith::bench
