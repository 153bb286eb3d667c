#include "c/views.hpp"

#include <array>

namespace sunder::c {
namespace {

std::string type_name(int32_t type) {
  constexpr std::array names{"SUNDER_FLOAT32",    "SUNDER_FLOAT64", "SUNDER_COMPLEX64",
                             "SUNDER_COMPLEX128", "SUNDER_INT32",   "SUNDER_INT64"};
  const bool known = type >= SUNDER_FLOAT32 && type <= SUNDER_INT64;
  return known ? names[type - SUNDER_FLOAT32] : std::to_string(type);
}

Indices indices(const void* data, int32_t type) {
  if (type == SUNDER_INT32) return static_cast<const int32_t*>(data);
  if (type == SUNDER_INT64) return static_cast<const int64_t*>(data);
  throw InputError("the index_type of matrix is " + type_name(type) +
                   "; it must be SUNDER_INT32 or SUNDER_INT64");
}

}  // namespace

void refuse_type(const char* name, int32_t type, const std::string& wanted) {
  throw InputError(std::string("the type of ") + name + " is " + type_name(type) + "; it must be " +
                   wanted);
}

const sunder_dense& required_type(const sunder_dense* view, int32_t type, const char* name) {
  if (required(view, name).type != type) refuse_type(name, view->type, type_name(type));
  return *view;
}

const sunder_dense& required_vector(const sunder_dense* view, int32_t type, const char* name) {
  if (required_type(view, type, name).columns != 1) {
    throw InputError(std::string(name) + " has " + std::to_string(view->columns) +
                     " columns; it must be a vector, with 1");
  }
  const bool contiguous = view->layout == SUNDER_COLUMN_MAJOR ||
                          (view->layout == SUNDER_ROW_MAJOR && view->leading <= 1);
  if (!contiguous) {
    throw InputError(std::string(name) + " must be contiguous; give it SUNDER_COLUMN_MAJOR");
  }
  return *view;
}

PatternView pattern_of(const sunder_sparse* matrix) {
  const sunder_sparse& a = required(matrix, "matrix");
  if (a.memory != SUNDER_HOST && a.memory != SUNDER_DEVICE) {
    throw InputError("the memory of matrix has the unknown value " + std::to_string(a.memory));
  }
  return {.format = Format{a.format},
          .rows = a.rows,
          .columns = a.columns,
          .entries = a.entries,
          .row_indices = indices(a.row_indices, a.index_type),
          .column_indices = indices(a.column_indices, a.index_type),
          .base = a.base,
          .memory = Memory{a.memory}};
}

}  // namespace sunder::c
