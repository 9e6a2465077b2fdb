// For machines without Clang's OpenMP header: nvcc's users have GCC's, which Clang cannot read.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

double omp_get_wtime(void);
int omp_get_max_threads(void);
int omp_get_num_procs(void);
int omp_get_num_threads(void);
int omp_get_thread_num(void);
int omp_in_parallel(void);
void omp_set_dynamic(int);
void omp_set_num_threads(int);

#ifdef __cplusplus
}
#endif
