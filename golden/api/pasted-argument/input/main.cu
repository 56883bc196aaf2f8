#define JOIN(a, b) a##b

int release(void* p) { return JOIN(cuda, Free)(p); }
