// The optional header, as a user's own CUDA code would use it.
#include "krylith/gpu/interop.hpp"
#include "samples.hpp"

namespace krylith::testing {

SCALAR_TEST_CASE("A vector on a GPU gives its pointer, its stream and a cuSPARSE descriptor", "[vectors]") {
  LocalVector<TestType> x(1000, 3, tested());
  if (tested()->info().name != "gpu") {
    CHECK_REFUSED(cusparse_descriptor(x), "has no CUDA stream");
    return;
  }
  const CudaView<TestType> view = cuda_view(x);
  CHECK((view.size == 1000 && view.device == tested()->info().device));
  REQUIRE(cudaMemsetAsync(view.data, 0, 400 * sizeof(TestType), view.stream) == cudaSuccess);
  CHECK(sum(x) == TestType{1800});

  std::int64_t size = 0;
  void* values = nullptr;
  cudaDataType type{};
  REQUIRE(cusparseDnVecGet(cusparse_descriptor(x).get(), &size, &values, &type) == CUSPARSE_STATUS_SUCCESS);
  const cudaDataType expected = std::is_same_v<TestType, float>          ? CUDA_R_32F
                                : std::is_same_v<TestType, double>       ? CUDA_R_64F
                                : std::is_same_v<TestType, ComplexFloat> ? CUDA_C_32F
                                                                         : CUDA_C_64F;
  CHECK((size == 1000 && values == x.data() && type == expected));
}

TEST_CASE("Arrays use the caller's stream, and leave the caller's current device alone", "[vectors]") {
  if (tested()->info().name != "gpu") return;
  int devices = 0, current = -1;
  cudaStream_t stream = nullptr;
  REQUIRE((cudaGetDeviceCount(&devices) == cudaSuccess && cudaSetDevice(0) == cudaSuccess &&
           cudaStreamCreate(&stream) == cudaSuccess));
  CHECK(cuda_view(Workspace(64, make_backend("gpu", {.stream = stream}))).stream == stream);
  CHECK(cuda_view(Array<Index>(16, make_backend("gpu", {.device = devices - 1}))).device == devices - 1);
  CHECK((cudaGetDevice(&current) == cudaSuccess && current == 0));
  cudaStreamDestroy(stream);
}

}  // namespace krylith::testing
