// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// HIP's vector types are classes with operators of their own; CUDA's are plain structs.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif

#ifndef PORTER_VECTORS_PORTER_PREFERRED
#define PORTER_VECTORS_PORTER_PREFERRED
// Makes clang choose the project's operator where HIP has one with the same parameters.
#ifdef __clang__
#define PORTER_PREFERRED __attribute__((enable_if(true, "")))
#else
#define PORTER_PREFERRED
#endif
#endif

#ifndef PORTER_VECTORS_LEADING
#define PORTER_VECTORS_LEADING
namespace porter {
// The item of `T v{x}`. In CUDA it sets a vector's first element, and the others become zero.
template <class T> struct leading {
  template <class Number> __host__ __device__ static constexpr Number of(Number x) { return x; }
};
#ifdef __HIP__
template <class Element, unsigned rank> struct leading<HIP_vector_type<Element, rank>> {
  __host__ __device__ static HIP_vector_type<Element, rank> of(Element x) {
    HIP_vector_type<Element, rank> vector(Element(0));
    vector.x = x;
    return vector;
  }
};
#endif
}  // namespace porter
#endif

#ifndef PORTER_VECTORS_PORTER_OWN_OPERATOR
#define PORTER_VECTORS_PORTER_OWN_OPERATOR
// Hands an operator on two vectors to the project's template, which would lose to HIP's own.
// Where the template does not apply, the operator has no result.
namespace porter { namespace detail {
template <class F, class A, class B>
__host__ __device__ auto if_callable(F f, A& a, B& b, int) -> decltype(f(a, b)) { return f(a, b); }
template <class F, class A, class B> __host__ __device__ void if_callable(F, A&, B&, long) {}
} }
#define PORTER_OWN_OPERATOR(op, Left, V) \
  __host__ __device__ static inline decltype(auto) operator op(Left& left, const V& right) PORTER_PREFERRED { \
    auto own = [](auto& a, auto& b) -> decltype(operator op<V>(a, b)) { return operator op<V>(a, b); }; \
    return porter::detail::if_callable(own, left, right, 0); \
  }
#endif
