// Everything that a user of Krylith needs.
#pragma once

#include "krylith/base/dense/algebra.hpp"
#include "krylith/base/dense/batched.hpp"
#include "krylith/base/dense/factorizations.hpp"
#include "krylith/base/function_operator.hpp"
#include "krylith/base/io.hpp"
#include "krylith/base/local_matrix.hpp"
#include "krylith/base/sparse_product.hpp"
#include "krylith/solvers/automatic/solve.hpp"
#include "krylith/solvers/configuration/configuration.hpp"
#include "krylith/solvers/direct/direct.hpp"
#include "krylith/solvers/krylov/solver.hpp"
#include "krylith/solvers/multigrid/amg.hpp"
#include "krylith/solvers/preconditioners/ilu.hpp"
#include "krylith/solvers/preconditioners/jacobi.hpp"
#include "krylith/solvers/preconditioners/schur.hpp"
#include "krylith/utils/error.hpp"
