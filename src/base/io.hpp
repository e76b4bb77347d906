// Matrices and vectors in Matrix Market and PETSc files: see docs/files.md. "-" is standard input or output.
#pragma once

#include <filesystem>
#include <variant>

#include "krylith/base/local_matrix.hpp"

namespace krylith {

/// On the host, as CSR; an array file as DENSE. It is an error to read complex values into a real T.
template <class T>
LocalMatrix<T> read_matrix(const std::filesystem::path& path);

/// On the host. A file with several columns gives a block of vectors.
template <class T>
LocalVector<T> read_vector(const std::filesystem::path& path);

using AnyMatrix = std::variant<LocalMatrix<double>, LocalMatrix<std::complex<double>>>;
using AnyVector = std::variant<LocalVector<double>, LocalVector<std::complex<double>>>;

/// Real or complex, as the file is.
AnyMatrix read_any_matrix(const std::filesystem::path& path);
AnyVector read_any_vector(const std::filesystem::path& path);

template <class T>
void write_matrix(const std::filesystem::path& path, const LocalMatrix<T>& matrix);

template <class T>
void write_vector(const std::filesystem::path& path, const LocalVector<T>& vector);

}  // namespace krylith
