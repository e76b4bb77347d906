// The one list of kernels. Each group is defined in the header of its name and compiled on its own,
// so that editing a kernel rebuilds only its group. src/CMakeLists.txt reads the names from here.
#pragma once

namespace krylith::kernels {

struct VectorKernels;
struct ElementwiseKernels;
struct IndexedKernels;
struct PatternKernels;
struct ConversionKernels;
struct AnalysisKernels;
struct ProductKernels;
struct DenseKernels;
struct BatchedKernels;
struct KrylovKernels;
struct PreconditionerKernels;
struct SpgemmKernels;
struct CoarseningKernels;
struct CycleKernels;
struct AssemblyKernels;
struct AlgebraKernels;
struct RecurrenceKernels;
struct ColumnKernels;
struct SystemKernels;
struct FactorKernels;
struct RelaxationKernels;

/// Calls visit.operator()<Group>() for each group.
template <class Visit>
void for_each_group(Visit visit) {
  visit.template operator()<VectorKernels>();
  visit.template operator()<ElementwiseKernels>();
  visit.template operator()<IndexedKernels>();
  visit.template operator()<PatternKernels>();
  visit.template operator()<ConversionKernels>();
  visit.template operator()<AnalysisKernels>();
  visit.template operator()<ProductKernels>();
  visit.template operator()<DenseKernels>();
  visit.template operator()<BatchedKernels>();
  visit.template operator()<KrylovKernels>();
  visit.template operator()<PreconditionerKernels>();
  visit.template operator()<SpgemmKernels>();
  visit.template operator()<CoarseningKernels>();
  visit.template operator()<CycleKernels>();
  visit.template operator()<AssemblyKernels>();
  visit.template operator()<AlgebraKernels>();
  visit.template operator()<RecurrenceKernels>();
  visit.template operator()<ColumnKernels>();
  visit.template operator()<SystemKernels>();
  visit.template operator()<FactorKernels>();
  visit.template operator()<RelaxationKernels>();
}

}  // namespace krylith::kernels
