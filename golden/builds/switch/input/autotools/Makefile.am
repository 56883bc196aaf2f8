bin_PROGRAMS = app
app_SOURCES = main.cpp kernel.cu

.cu.o:
	$(NVCC) -arch=sm_80 -Xcompiler -fPIC -c -o $@ $<
