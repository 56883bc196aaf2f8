void launch(int *p);

int main() { launch(nullptr); }
