bin_PROGRAMS = app
app_SOURCES = main.cpp kernel.cu
app_LDADD = -lnvidia-ml

.cu.o:
	$(NVCC) -arch=sm_80 -Xcompiler -fPIC -c -o $@ $<
