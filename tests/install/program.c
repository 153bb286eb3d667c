/// A user's C program: it solves a system, and is told when a matrix is singular.
#include <stdio.h>
#include <string.h>
#include <sunder/sunder.h>

int main(int argc, char** argv) {
  if (argc != 2 || strcmp(argv[1], sunder_version()) != 0) return 1;

  const int32_t offsets[] = {0, 2, 4}, columns[] = {0, 1, 0, 1};
  double values[] = {4, 1, 1, 3}, x[] = {6, 7};
  const sunder_sparse a = {.rows = 2,
                           .columns = 2,
                           .entries = 4,
                           .row_indices = offsets,
                           .column_indices = columns,
                           .values = values,
                           .type = SUNDER_FLOAT64,
                           .index_type = SUNDER_INT32,
                           .format = SUNDER_CSR};
  const sunder_dense b = {.data = x, .rows = 2, .columns = 1, .type = SUNDER_FLOAT64};
  if (sunder_solve(&a, &b, &b, NULL, NULL, NULL) != SUNDER_SUCCESS) {
    fprintf(stderr, "%s\n", sunder_last_error());
    return 2;
  }
  if (!((x[0] - 1) * (x[0] - 1) + (x[1] - 2) * (x[1] - 2) < 1e-28)) return 3;

  values[3] = 0.25;
  return sunder_solve(&a, &b, &b, NULL, NULL, NULL) == SUNDER_ERROR_SINGULAR ? 0 : 4;
}
