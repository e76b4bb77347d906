// A stencil with constant coefficients on a grid, as an operator that stores neither values nor indices.
#pragma once

#include "krylith/base/local_matrix.hpp"

namespace krylith {

/// Point (x, y, z) is unknown x + nx (y + ny z).
struct GridSize {
  Index nx = 1, ny = 1, nz = 1;
};

/// The weight of the neighbour that lies these steps away.
template <class T>
struct StencilPoint {
  Index dx = 0, dy = 0, dz = 0;
  T weight = {};
};

/// Neighbours outside the grid count as zero. Copies share their data.
template <class T>
class StencilOperator : public Operator<T> {
 public:
  /// With up to 32 points. The weights of a point that is given twice are summed.
  StencilOperator(GridSize grid, const std::vector<StencilPoint<T>>& points,
                  const BackendPtr& backend = host_backend());
  /// The negative Laplacian for a spacing of 1, along each axis with more than one point: 3, 5 or 7 points.
  static StencilOperator laplacian(GridSize grid, const BackendPtr& backend = host_backend());

  /// The same as CSR, for a preconditioner that needs entries.
  [[nodiscard]] LocalMatrix<T> to_matrix() const;

  [[nodiscard]] Index rows() const override;
  [[nodiscard]] Index cols() const override { return rows(); }
  [[nodiscard]] BackendPtr backend() const override;

  [[nodiscard]] std::string name() const override { return "stencil"; }
  [[nodiscard]] std::shared_ptr<const Operator<T>> share() const override {
    return std::make_shared<StencilOperator>(*this);
  }
  Prepared<T> prepare(Count /*products*/) const override { return {.recordable = true}; }
  void multiply(const T* x, const kernels::Epilogue<T>& out) const override;

 private:
  struct Data;
  std::shared_ptr<const Data> data_;
};

}  // namespace krylith
