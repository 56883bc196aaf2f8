HIP_ARCH ?= gfx942

app: main.cu
	hipcc --offload-arch=$(HIP_ARCH) -Xarch_device -O3 -Wno-narrowing -fno-strict-aliasing -fno-strict-return -fgpu-default-stream=per-thread main.cu -o app
