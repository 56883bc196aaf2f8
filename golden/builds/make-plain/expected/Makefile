# Override with: make ARCH=...
CC   = hipcc
ARCH = gfx942

CFLAGS := -std=c++17 -Wall -fopenmp --offload-arch=$(ARCH) \
          -Xarch_device -gline-tables-only -Xarch_device -O3 -Wno-narrowing -fno-strict-aliasing -fno-strict-return
LDFLAGS = -lhipblas -lm

ifeq ($(DEBUG),yes)
	CFLAGS += -g
else
	CFLAGS += -O3 -fgpu-approx-transcendentals -fgpu-flush-denormals-to-zero -fno-hip-fp32-correctly-rounded-divide-sqrt # as the paper did
endif

main: main.o kernel.o timer.o
	$(CC) -fgpu-rdc $(CFLAGS) $^ -o $@ $(LDFLAGS)

%.o: %.cu
	@echo "nvcc $<"
	$(CC) $(CFLAGS) -fgpu-rdc -c $< -o $@

%.o: %.c
	$(CC) -x c -Wno-implicit-function-declaration -Wno-implicit-int -Wno-int-conversion $(CFLAGS) -c $< -o $@ -std=gnu17
