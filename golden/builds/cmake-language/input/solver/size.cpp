int size() { return 1; }
