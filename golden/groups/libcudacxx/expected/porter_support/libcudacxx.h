// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// The parts of NVIDIA's libcu++ that neither HIP nor the C++17 library has in device code.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif
#include <stddef.h>
#include <type_traits>

#ifndef PORTER_LIBCUDACXX_THREAD_SCOPE
#define PORTER_LIBCUDACXX_THREAD_SCOPE
#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda/atomic>
namespace porter {
namespace cuda { using namespace ::cuda; }
}
#else
namespace porter {
namespace cuda {}
}
#endif

#if !defined(__CUDACC__) || defined(__HIP__)
namespace porter {
namespace cuda {
enum thread_scope {  // The values are clang's.
  thread_scope_system = 0,
  thread_scope_device = 1,
  thread_scope_block = 2,
  thread_scope_thread = 4
};
}  // namespace cuda
}  // namespace porter
#endif
#endif

#ifndef PORTER_LIBCUDACXX_ATOMIC
#define PORTER_LIBCUDACXX_ATOMIC
#if !defined(__CUDACC__) || defined(__HIP__)
namespace porter {
namespace cuda {
enum memory_order {
  memory_order_relaxed = __ATOMIC_RELAXED,
  memory_order_consume = __ATOMIC_CONSUME,
  memory_order_acquire = __ATOMIC_ACQUIRE,
  memory_order_release = __ATOMIC_RELEASE,
  memory_order_acq_rel = __ATOMIC_ACQ_REL,
  memory_order_seq_cst = __ATOMIC_SEQ_CST,
};

#ifdef __HIP_DEVICE_COMPILE__
#define PORTER_ATOMIC(operation, ...) __scoped_atomic_##operation(__VA_ARGS__, Scope)
#else
#define PORTER_ATOMIC(operation, ...) __atomic_##operation(__VA_ARGS__)
#endif

template <class T, thread_scope Scope = thread_scope_system>
class atomic_ref {
  using plain = typename ::std::remove_cv<T>::type;
  using step = typename ::std::conditional<::std::is_pointer<T>::value, ptrdiff_t, plain>::type;
  using is_integer = ::std::is_integral<T>;
  union result {  // Room for a T, which need not have a default constructor.
    __host__ __device__ result() {}
    plain value;
  };

 public:
  using value_type = T;
  static constexpr size_t required_alignment = sizeof(T);
  static constexpr bool is_always_lock_free = sizeof(T) <= 8;
  __host__ __device__ explicit atomic_ref(T& object) : object_(const_cast<plain*>(&object)) {}
  atomic_ref(const atomic_ref&) = default;
  atomic_ref& operator=(const atomic_ref&) = delete;

  __host__ __device__ bool is_lock_free() const { return is_always_lock_free; }
  __host__ __device__ plain load(memory_order order = memory_order_seq_cst) const {
    result old;
    PORTER_ATOMIC(load, object_, &old.value, order);
    return old.value;
  }
  __host__ __device__ void store(plain value, memory_order order = memory_order_seq_cst) const {
    PORTER_ATOMIC(store, object_, &value, order);
  }
  __host__ __device__ plain exchange(plain value, memory_order order = memory_order_seq_cst) const {
    result old;
    PORTER_ATOMIC(exchange, object_, &value, &old.value, order);
    return old.value;
  }
  __host__ __device__ bool compare_exchange_weak(
      plain& expected, plain value, memory_order success, memory_order failure) const {
    return PORTER_ATOMIC(compare_exchange, object_, &expected, &value, false, success, failure);
  }
  __host__ __device__ bool compare_exchange_weak(
      plain& expected, plain value, memory_order order = memory_order_seq_cst) const {
    return compare_exchange_weak(expected, value, order, for_load(order));
  }
  __host__ __device__ bool compare_exchange_strong(
      plain& expected, plain value, memory_order success, memory_order failure) const {
    return PORTER_ATOMIC(compare_exchange, object_, &expected, &value, false, success, failure);
  }
  __host__ __device__ bool compare_exchange_strong(
      plain& expected, plain value, memory_order order = memory_order_seq_cst) const {
    return compare_exchange_strong(expected, value, order, for_load(order));
  }
  __host__ __device__ plain fetch_add(step value, memory_order order = memory_order_seq_cst) const {
    return add(value, order, is_integer());
  }
  __host__ __device__ plain fetch_sub(step value, memory_order order = memory_order_seq_cst) const {
    return sub(value, order, is_integer());
  }
  __host__ __device__ plain fetch_and(plain value, memory_order order = memory_order_seq_cst) const {
    return PORTER_ATOMIC(fetch_and, object_, value, order);
  }
  __host__ __device__ plain fetch_or(plain value, memory_order order = memory_order_seq_cst) const {
    return PORTER_ATOMIC(fetch_or, object_, value, order);
  }
  __host__ __device__ plain fetch_xor(plain value, memory_order order = memory_order_seq_cst) const {
    return PORTER_ATOMIC(fetch_xor, object_, value, order);
  }
  __host__ __device__ plain fetch_min(plain value, memory_order order = memory_order_seq_cst) const {
    return update([=](plain old) { return value < old ? value : old; }, order);
  }
  __host__ __device__ plain fetch_max(plain value, memory_order order = memory_order_seq_cst) const {
    return update([=](plain old) { return old < value ? value : old; }, order);
  }
  __host__ __device__ void wait(plain old, memory_order order = memory_order_seq_cst) const {
    while (load(order) == old) {}
  }
  __host__ __device__ void notify_one() const {}
  __host__ __device__ void notify_all() const {}

  __host__ __device__ operator plain() const { return load(); }
  __host__ __device__ plain operator=(plain value) const { return store(value), value; }
  __host__ __device__ plain operator+=(step value) const { return fetch_add(value) + value; }
  __host__ __device__ plain operator-=(step value) const { return fetch_sub(value) - value; }
  __host__ __device__ plain operator&=(step value) const { return fetch_and(value) & value; }
  __host__ __device__ plain operator|=(step value) const { return fetch_or(value) | value; }
  __host__ __device__ plain operator^=(step value) const { return fetch_xor(value) ^ value; }
  __host__ __device__ plain operator++() const { return fetch_add(1) + 1; }
  __host__ __device__ plain operator++(int) const { return fetch_add(1); }
  __host__ __device__ plain operator--() const { return fetch_sub(1) - 1; }
  __host__ __device__ plain operator--(int) const { return fetch_sub(1); }

 private:
  static __host__ __device__ memory_order for_load(memory_order order) {
    if (order == memory_order_release) return memory_order_relaxed;
    return order == memory_order_acq_rel ? memory_order_acquire : order;
  }
  template <class Next>
  __host__ __device__ plain update(Next next, memory_order order) const {
    plain old = load(memory_order_relaxed);
    while (!compare_exchange_weak(old, next(old), order, memory_order_relaxed)) {}
    return old;
  }
  __host__ __device__ plain add(step value, memory_order order, ::std::true_type) const {
    return PORTER_ATOMIC(fetch_add, object_, value, order);
  }
  __host__ __device__ plain add(step value, memory_order order, ::std::false_type) const {
    return update([=](plain old) { return plain(old + value); }, order);
  }
  __host__ __device__ plain sub(step value, memory_order order, ::std::true_type) const {
    return PORTER_ATOMIC(fetch_sub, object_, value, order);
  }
  __host__ __device__ plain sub(step value, memory_order order, ::std::false_type) const {
    return update([=](plain old) { return plain(old - value); }, order);
  }

  plain* object_;
};
#undef PORTER_ATOMIC

template <class T, thread_scope Scope = thread_scope_system>
class atomic {
 public:
  using value_type = T;
  static constexpr bool is_always_lock_free = sizeof(T) <= 8;
  atomic() = default;
  __host__ __device__ constexpr atomic(T value) : value_(value) {}
  atomic(const atomic&) = delete;
  atomic& operator=(const atomic&) = delete;

  template <class... Arguments>
  __host__ __device__ auto is_lock_free(Arguments&&... a) const volatile { return ref().is_lock_free(a...); }
  template <class... Arguments>
  __host__ __device__ auto load(Arguments&&... a) const volatile { return ref().load(a...); }
  template <class... Arguments>
  __host__ __device__ auto store(Arguments&&... a) const volatile { return ref().store(a...); }
  template <class... Arguments>
  __host__ __device__ auto exchange(Arguments&&... a) const volatile { return ref().exchange(a...); }
  template <class... Arguments>
  __host__ __device__ auto compare_exchange_weak(Arguments&&... a) const volatile { return ref().compare_exchange_weak(a...); }
  template <class... Arguments>
  __host__ __device__ auto compare_exchange_strong(Arguments&&... a) const volatile { return ref().compare_exchange_strong(a...); }
  template <class... Arguments>
  __host__ __device__ auto fetch_add(Arguments&&... a) const volatile { return ref().fetch_add(a...); }
  template <class... Arguments>
  __host__ __device__ auto fetch_sub(Arguments&&... a) const volatile { return ref().fetch_sub(a...); }
  template <class... Arguments>
  __host__ __device__ auto fetch_and(Arguments&&... a) const volatile { return ref().fetch_and(a...); }
  template <class... Arguments>
  __host__ __device__ auto fetch_or(Arguments&&... a) const volatile { return ref().fetch_or(a...); }
  template <class... Arguments>
  __host__ __device__ auto fetch_xor(Arguments&&... a) const volatile { return ref().fetch_xor(a...); }
  template <class... Arguments>
  __host__ __device__ auto fetch_min(Arguments&&... a) const volatile { return ref().fetch_min(a...); }
  template <class... Arguments>
  __host__ __device__ auto fetch_max(Arguments&&... a) const volatile { return ref().fetch_max(a...); }
  template <class... Arguments>
  __host__ __device__ auto wait(Arguments&&... a) const volatile { return ref().wait(a...); }
  template <class... Arguments>
  __host__ __device__ auto notify_one(Arguments&&... a) const volatile { return ref().notify_one(a...); }
  template <class... Arguments>
  __host__ __device__ auto notify_all(Arguments&&... a) const volatile { return ref().notify_all(a...); }
  template <class Operand>
  __host__ __device__ T operator+=(Operand a) volatile { return ref() += a; }
  template <class Operand>
  __host__ __device__ T operator-=(Operand a) volatile { return ref() -= a; }
  template <class Operand>
  __host__ __device__ T operator&=(Operand a) volatile { return ref() &= a; }
  template <class Operand>
  __host__ __device__ T operator|=(Operand a) volatile { return ref() |= a; }
  template <class Operand>
  __host__ __device__ T operator^=(Operand a) volatile { return ref() ^= a; }
  __host__ __device__ operator T() const volatile { return ref().load(); }
  __host__ __device__ T operator=(T value) { return ref() = value; }
  __host__ __device__ T operator++() volatile { return ++ref(); }
  __host__ __device__ T operator++(int) volatile { return ref()++; }
  __host__ __device__ T operator--() volatile { return --ref(); }
  __host__ __device__ T operator--(int) volatile { return ref()--; }

 private:
  __host__ __device__ atomic_ref<T, Scope> ref() const volatile {
    return atomic_ref<T, Scope>(const_cast<T&>(value_));
  }

  alignas(sizeof(T)) T value_;
};

__host__ __device__ inline void atomic_thread_fence(memory_order order,
                                                    thread_scope scope = thread_scope_system) {
#ifdef __HIP_DEVICE_COMPILE__
  if (order == memory_order_relaxed || scope == thread_scope_thread) return;
  if (scope == thread_scope_block) __threadfence_block();
  else if (scope == thread_scope_device) __threadfence();
  else __threadfence_system();
#else
  (void)scope;
  __atomic_thread_fence(order);
#endif
}
}  // namespace cuda
}  // namespace porter
#endif
#endif
