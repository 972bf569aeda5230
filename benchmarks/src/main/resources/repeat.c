/* Calls a function as a C program would. Nonzero if any call fails or leaves its answer unwritten. */
int repeat(int (*function)(int *), int times) {
    int failures = 0;
    while (times-- > 0) {
        int answer = -1;
        failures |= function(&answer) | answer;
    }
    return failures;
}
