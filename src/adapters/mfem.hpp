// Krylith as an mfem::Solver. This header is optional: it alone needs MFEM. See docs/embedding.md.
#pragma once

#include <mfem.hpp>
#include <numeric>
#include <sstream>

#include "krylith/adapters/preconditioner.hpp"
#include "krylith/solvers/automatic/solve.hpp"
#include "krylith/utils/error.hpp"

namespace krylith {

/// What the solver and the preconditioner share: the way from MFEM's matrices and vectors to ours, and back.
class MfemAdapter : public mfem::Solver {
 protected:
  using T = mfem::real_t;

 public:
  /// Works on `backend`, such as accelerator(). MFEM's data is read on the host.
  explicit MfemAdapter(SolveOptions options = {}, BackendPtr backend = host_backend())
      : options_(std::move(options)), backend_(std::move(backend)) {}

  /// Takes the rigid-body modes from a space of displacements, in either ordering. Call it before
  /// SetOperator.
  void SetElasticity(mfem::FiniteElementSpace& space) {
    const int dimensions = space.GetVDim();
    if (has_operator_) throw InvalidArgument("SetElasticity must come before SetOperator");
    if (dimensions != space.GetMesh()->SpaceDimension())
      throw InvalidArgument("SetElasticity needs a space with one component for each dimension");
    mfem::GridFunction positions(&space);
    mfem::VectorFunctionCoefficient identity(dimensions,
                                             [](const mfem::Vector& x, mfem::Vector& y) { y = x; });
    positions.ProjectCoefficient(identity);
    mfem::Vector at_unknowns;
    positions.GetTrueDofs(at_unknowns);

    const int n = at_unknowns.Size(), nodes = n / dimensions;
    const bool by_nodes = space.GetOrdering() == mfem::Ordering::byNODES;
    const T* given = at_unknowns.HostRead();
    std::vector<T> coordinates(n);
    ours_.assign(by_nodes ? n : 0, 0);
    for (int k = 0; k < n; ++k) {
      const int by_column = k % dimensions * nodes + k / dimensions;
      coordinates[by_column] = given[by_nodes ? by_column : k];
      if (by_nodes) ours_[by_column] = k;
    }
    coordinates_ = LocalVector<T>(std::move(coordinates), dimensions);
  }

  /// A SparseMatrix, or a HypreParMatrix on one process. One with sorted rows is used in place, and must
  /// outlive its use here. Call this again after changing its values.
  void SetOperator(const mfem::Operator& op) override {
    if (coordinates_.size() > 0 && coordinates_.size() != op.Height())
      throw InvalidArgument("the operator does not have the unknowns of the space given to SetElasticity");
    LocalMatrix<T> a = view(op);
    a = LocalMatrix<T>(ours_.empty() ? a.to_csr() : renumbered(a.arrays<Csr>()));
    a.move_to(backend_);
    set_matrix(a, {.coordinates = coordinates_.size() > 0 ? &coordinates_ : nullptr});
    has_operator_ = true;
    height = op.Height(), width = op.Width();
  }

  /// Starts from x only in iterative_mode.
  void Mult(const mfem::Vector& b, mfem::Vector& x) const override {
    if (!has_operator_) throw InvalidArgument("Mult needs a call of SetOperator first");
    if (b.Size() != height || x.Size() != width)
      throw InvalidArgument("b and x must have the operator's size, " + std::to_string(height));
    if (!iterative_mode) x = 0.0;
    T* answer = x.HostReadWrite();
    LocalVector<T> ours = vector_at(answer, width);
    apply(vector_at(b.HostRead(), height), ours);
    if (ours_.empty()) return ours.array().copy_to(answer, *host_backend());
    const std::vector<T> values = ours.to_vector();
    for (int k = 0; k < width; ++k) answer[k] = values[ours_[k]];
  }

 protected:
  virtual void set_matrix(const LocalMatrix<T>& a, const AmgHints<T>& hints) = 0;
  virtual void apply(const LocalVector<T>& b, LocalVector<T>& x) const = 0;

  SolveOptions options_;

 private:
  template <class V>
  static Array<V> view(const V* data, Count size) {
    return Array<V>::view(const_cast<V*>(data), size);
  }

  static LocalMatrix<T> view(const mfem::Operator& op) {
#ifdef MFEM_USE_MPI
    if (const auto* parallel = dynamic_cast<const mfem::HypreParMatrix*>(&op)) {
      int processes = 0;
      MPI_Comm_size(parallel->GetComm(), &processes);
      if (processes > 1)
        throw InvalidArgument("Krylith runs on one process, but the matrix is on " +
                              std::to_string(processes));
      parallel->HostRead();
      mfem::SparseMatrix whole;  // It only points at hypre's arrays.
      parallel->GetDiag(whole);
      if (whole.OwnsGraph()) throw InvalidArgument("this hypre's indices are not of type int");
      return view(whole);
    }
#endif
    const auto* a = dynamic_cast<const mfem::SparseMatrix*>(&op);
    if (a == nullptr || !a->Finalized())
      throw InvalidArgument("the operator must be a finalized SparseMatrix or a HypreParMatrix");
    const int* offsets = a->HostReadI();
    const Count entries = offsets[a->Height()];
    return LocalMatrix<T>(Csr<T>{a->Height(), a->Width(), view(offsets, a->Height() + 1),
                                 view(a->HostReadJ(), entries), view(a->HostReadData(), entries)});
  }

  /// Multigrid wants the unknowns of a node side by side.
  [[nodiscard]] Csr<T> renumbered(const Csr<T>& a) const {
    const Index *starts = a.row_offsets.narrow().data(), *theirs = a.columns.data();
    std::vector<Index> offsets(a.rows + 1);
    for (Index i = 0; i < a.rows; ++i) offsets[ours_[i] + 1] = starts[i + 1] - starts[i];
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    const Array<Index> columns(a.columns.size(), host_backend());
    const Array<T> values(a.values.size(), host_backend());
    for (Index i = 0; i < a.rows; ++i) {
      const Index place = offsets[ours_[i]];
      std::transform(theirs + starts[i], theirs + starts[i + 1], columns.data() + place,
                     [&](Index j) { return ours_[j]; });
      std::copy(a.values.data() + starts[i], a.values.data() + starts[i + 1], values.data() + place);
    }
    return {a.rows, a.cols, std::move(offsets), columns, values};
  }

  [[nodiscard]] LocalVector<T> vector_at(const T* data, int size) const {
    if (ours_.empty()) return LocalVector<T>(view(data, size).on(backend_));
    std::vector<T> values(size);
    for (int k = 0; k < size; ++k) values[ours_[k]] = data[k];
    return LocalVector<T>(Array<T>(std::move(values)).on(backend_));
  }

  BackendPtr backend_;
  bool has_operator_ = false;
  LocalVector<T> coordinates_;
  std::vector<Index> ours_;  ///< Our number for each of MFEM's unknowns; empty if they are the same
};

/// In place of a Krylov solver and its preconditioner. It keeps its set-up over calls of SetOperator for as
/// long as that pays.
class MfemSolver final : public MfemAdapter {
 public:
  using MfemAdapter::MfemAdapter;

  /// Mult returns nothing, so by default it throws Error, and leaves x undefined, if it does not converge.
  bool throws_on_failure = true;
  [[nodiscard]] const SolveResult& result() const { return result_; }

 private:
  void set_matrix(const LocalMatrix<T>& a, const AmgHints<T>& hints) override {
    if (solver_) return solver_->update(a);
    solver_.emplace(a, options_, hints);
  }
  void apply(const LocalVector<T>& b, LocalVector<T>& x) const override {
    result_ = solver_->solve(b, x);
    if (throws_on_failure && !result_.converged()) throw Error((std::ostringstream() << result_).str());
  }

  mutable std::optional<krylith::Solver<T>> solver_;
  mutable SolveResult result_;
};

/// For MFEM's own Krylov solvers: what the options name, or else one cycle of multigrid.
class MfemPreconditioner final : public MfemAdapter {
 public:
  using MfemAdapter::MfemAdapter;

 private:
  void set_matrix(const LocalMatrix<T>& a, const AmgHints<T>& hints) override {
    m_ = make_foreign_preconditioner(a, options_, hints);
  }
  void apply(const LocalVector<T>& b, LocalVector<T>& x) const override { m_->apply(b, x); }

  OperatorPtr<T> m_;
};

}  // namespace krylith
