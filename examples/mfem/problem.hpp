// Poisson's equation or linear elasticity on the unit cube, with a known solution that is zero on the
// boundary.
#pragma once

#include <mfem.hpp>
#include <numbers>

/// Every component of the solution is sin(pi x) sin(pi y) sin(pi z). With `along`, two derivatives of that,
/// over pi^2.
inline double bump(const mfem::Vector& x, std::initializer_list<int> along = {}) {
  double product = 1;
  for (int d = 0; d < 3; ++d)
    product *= std::sin(std::numbers::pi * (x[d] + 0.5 * std::count(along.begin(), along.end(), d)));
  return product;
}

/// The types are MFEM's serial ones, or their parallel namesakes.
template <class Space = mfem::FiniteElementSpace, class Field = mfem::GridFunction,
          class Bilinear = mfem::BilinearForm, class Linear = mfem::LinearForm>
struct Problem {
  mfem::H1_FECollection elements;
  Space space;
  Field u{&space};
  mfem::ConstantCoefficient one{1};  ///< The conductivity, or both of Lamé's parameters
  Bilinear a{&space};
  Linear f{&space};
  mfem::Array<int> fixed;
  mfem::OperatorPtr A;
  mfem::Vector B, X;

  template <class Mesh>
  Problem(Mesh& mesh, int degree, bool is_elastic, mfem::Ordering::Type ordering = mfem::Ordering::byVDIM)
      : elements(degree, 3), space(&mesh, &elements, is_elastic ? 3 : 1, ordering) {
    constexpr double pi_squared = std::numbers::pi * std::numbers::pi;
    mfem::FunctionCoefficient source([](const mfem::Vector& x) { return 3 * pi_squared * bump(x); });
    mfem::VectorFunctionCoefficient force(3, [](const mfem::Vector& x, mfem::Vector& y) {
      for (int i = 0; i < 3; ++i)
        y[i] = pi_squared * (3 * bump(x) - 2 * (bump(x, {i, 0}) + bump(x, {i, 1}) + bump(x, {i, 2})));
    });
    if (is_elastic) {
      a.AddDomainIntegrator(new mfem::ElasticityIntegrator(one, one));
      f.AddDomainIntegrator(new mfem::VectorDomainLFIntegrator(force));
    } else {
      a.AddDomainIntegrator(new mfem::DiffusionIntegrator(one));
      f.AddDomainIntegrator(new mfem::DomainLFIntegrator(source));
    }
    a.Assemble();
    f.Assemble();
    space.GetBoundaryTrueDofs(fixed);
    u = 0.0;
    a.FormLinearSystem(fixed, u, f, A, X, B);
  }

  /// Of X, in the L2 norm.
  double error() {
    a.RecoverFEMSolution(X, f, u);
    mfem::VectorFunctionCoefficient exact(space.GetVDim(),
                                          [](const mfem::Vector& x, mfem::Vector& y) { y = bump(x); });
    return u.ComputeL2Error(exact);
  }
};
