AC_INIT([demo], [1.0])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
AC_PROG_CXX

AC_ARG_WITH([cuda], [AS_HELP_STRING([--with-cuda=DIR], [the toolkit (/usr/local/cuda)])],
  [toolkit=$withval], [toolkit=/usr/local/cuda])
AC_PATH_PROG([NVCC], [nvcc], [no], [$toolkit/bin])
CPPFLAGS="$CPPFLAGS -I$toolkit/include"
LDFLAGS="$LDFLAGS -L$toolkit/lib64"
AC_CHECK_HEADER([cuda_runtime.h], [], [AC_MSG_ERROR([no CUDA headers])])
AC_CHECK_LIB([cudart], [cudaMalloc], [], [AC_MSG_ERROR([no CUDA runtime])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
