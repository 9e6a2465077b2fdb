// What the text that frontend/syntax_repairs.cpp writes refers to.
#pragma once

#include <type_traits>

__host__ __device__ void ill_formed_asm_statement();

template <class Reference>
extern __device__ typename std::remove_reference<Reference>::type __smemlint_unknown;

template <class T> struct __smemlint_step { static const long bytes = sizeof(T); };
template <> struct __smemlint_step<const void> { static const long bytes = 1; };

// A pointer, or a reference to one, whose arithmetic counts bytes if it points to `void`.
template <class Held> struct __smemlint_pointer {
  typedef typename std::decay<Held>::type Pointer;
  static const long step = __smemlint_step<const typename std::remove_pointer<Pointer>::type>::bytes;
  Held held;

  __host__ __device__ Pointer operator+(long n) const { return (Pointer)((char *)held + n * step); }
  __host__ __device__ Pointer operator-(long n) const { return *this + -n; }
  __host__ __device__ Held operator+=(long n) const { return held = *this + n; }
  __host__ __device__ Held operator-=(long n) const { return *this += -n; }
  __host__ __device__ Held operator++() const { return *this += 1; }
  __host__ __device__ Held operator--() const { return *this -= 1; }
  __host__ __device__ Pointer operator++(int) const { return ++*this, *this - 1; }
  __host__ __device__ Pointer operator--(int) const { return --*this, *this + 1; }
  template <class Other> __host__ __device__ long operator-(__smemlint_pointer<Other> other) const {
    return ((char *)held - (char *)other.held) / step;
  }
  friend __host__ __device__ Pointer operator+(long n, __smemlint_pointer p) { return p + n; }
};

template <class T> __host__ __device__ __smemlint_pointer<T> __smemlint_bytes(T &&pointer) {
  return {pointer};
}
