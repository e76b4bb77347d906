// Multiplies one matrix in each of the eight formats, and in the layout that the library finds fastest.
//
//   krylith generate poisson 50 -o A.mtx
//   example_formats A.mtx
#include <iostream>
#include <krylith/krylith.hpp>

int main(int argc, char** argv) try {
  using namespace krylith;
  if (argc != 2) throw std::invalid_argument("usage: example_formats A.mtx");

  auto a = read_matrix<double>(argv[1]);
  a.move_to_accelerator();  // Conversions run where the matrix lives.
  const LocalVector<double> x(a.cols(), 1.0, accelerator());
  LocalVector<double> expected;
  a.apply(x, expected);

  // Products are bound by memory traffic, so the layout that reads the fewest bytes tends to win.
  bool all_agree = true;
  const auto try_product = [&](const LocalMatrix<double>& matrix) {
    LocalVector<double> y;
    matrix.apply(x, y);
    y.add_scaled(-1.0, expected);
    std::cout << matrix.layout() << ": reads " << matrix.product_bytes() << " bytes, differs by " << y.norm()
              << '\n';
    all_agree &= y.norm() <= 1e-12 * a.frobenius_norm();
  };

  for (const Format format : {Format::dense, Format::csr, Format::coo, Format::ell, Format::hyb, Format::dia,
                              Format::bcsr, Format::mcsr}) {
    try {
      auto copy = a.clone();
      copy.convert_to(format);
      try_product(copy);
    } catch (const ConversionRefused& refusal) {  // The result would have been mostly padding.
      std::cout << to_string(format) << ": " << refusal.what() << '\n';
    }
  }

  a.optimize();  // Solvers do this by themselves.
  std::cout << "optimize() picks ";
  try_product(a);
  return all_agree ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
