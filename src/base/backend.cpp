#include "krylith/base/backend.hpp"

namespace krylith {

void Backend::fetch(void* to, std::size_t bytes, const std::function<void(void*)>& produce) {
  const auto give_back = [&](void* block) { release(block, bytes); };
  const std::unique_ptr<void, decltype(give_back)> place(allocate(bytes), give_back);
  produce(place.get());
  copy(to, place.get(), bytes, Transfer::to_host);
}

}  // namespace krylith
