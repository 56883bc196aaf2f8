# Override with: make ARCH=...
CC   = nvcc
ARCH = sm_70

CFLAGS := -std=c++14 -Xcompiler -Wall,-fopenmp -arch=$(ARCH) \
          --expt-relaxed-constexpr \
          -lineinfo
LDFLAGS = -lcublas -lcudnn -lm

ifeq ($(DEBUG),yes)
	CFLAGS += -g -G
else
	CFLAGS += -O3 --use_fast_math # as the paper did
	CFLAGS += -maxrregcount=64
endif

main: main.o kernel.o timer.o
	$(CC) $(CFLAGS) $^ -o $@ $(LDFLAGS)

%.o: %.cu
	@echo "nvcc $<"
	$(CC) $(CFLAGS) -dc $< -o $@

%.o: %.c
	$(CC) $(CFLAGS) -c $< -o $@
