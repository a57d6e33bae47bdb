// Runs machine instructions on the inputs that it reads, and writes back what they leave.
// It needs no C library, so that it links for any of the targets.

#define SLOT 64

// The linker puts it where `rprove samples` has its memory.
struct record {
    unsigned char memory[SLOT];
    unsigned char registers[8][SLOT];
    unsigned function;
} record __attribute__((section(".record")));

extern void (*const functions[])(void *registers);

enum { READ = 63, WRITE = 64, EXIT = 93 };

static long system_call(long number, long first, void *second, long third) {
#ifdef __aarch64__
    register long n __asm__("x8") = number, a __asm__("x0") = first, c __asm__("x2") = third;
    register void *b __asm__("x1") = second;
    __asm__ volatile("svc 0" : "+r"(a) : "r"(n), "r"(b), "r"(c) : "memory");
#else
    register long n __asm__("a7") = number, a __asm__("a0") = first, c __asm__("a2") = third;
    register void *b __asm__("a1") = second;
    __asm__ volatile("ecall" : "+r"(a) : "r"(n), "r"(b), "r"(c) : "memory");
#endif
    return a;
}

static int transfer(long call, int file) {
    for (long done = 0, count; done < (long)sizeof record; done += count) {
        count = system_call(call, file, (char *)&record + done, sizeof record - done);
        if (count <= 0) {
            return 0;
        }
    }
    return 1;
}

void _start(void) {
    while (transfer(READ, 0)) {
        functions[record.function](record.registers);
        transfer(WRITE, 1);
    }
    system_call(EXIT, 0, 0, 0);
}
