#pragma once

#include <type_traits>
#include <utility>

namespace perigee {

template <typename Signature>
class FunctionRef;

// Refers to a callable without owning it or allocating: for a visitor that is passed down and not kept.
template <typename Result, typename... Params>
class FunctionRef<Result(Params...)> {
 public:
  template <typename Callable>
  FunctionRef(const Callable& callable)
      : callable_(&callable), call_([](const void* target, Params... params) -> Result {
          return (*static_cast<const Callable*>(target))(std::forward<Params>(params)...);
        }) {}

  Result operator()(Params... params) const { return call_(callable_, std::forward<Params>(params)...); }

 private:
  const void* callable_;
  Result (*call_)(const void*, Params...);
};

}  // namespace perigee
