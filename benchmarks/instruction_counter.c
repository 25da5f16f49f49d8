/* A plugin for qemu-user 7.2 that counts the emulated program's instructions. Whenever that program
 * calls getppid, the count so far is written to the file that qemu's -D names. It is not safe for
 * threads that run at the same time. arm_instructions.py uses it. */

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* Debian ships no qemu-plugin.h, so these are declared here. */
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, void (*on)(uint64_t, void *));
void qemu_plugin_register_vcpu_tb_exec_cb(void *block, void (*on)(unsigned, void *), int, void *);
void qemu_plugin_register_vcpu_syscall_ret_cb(uint64_t plugin,
                                              void (*on)(uint64_t, unsigned, int64_t, int64_t));
size_t qemu_plugin_tb_n_insns(const void *block);
void qemu_plugin_outs(const char *text);
int qemu_plugin_version = 1;

enum { GETPPID_ON_AARCH64 = 173 };
static size_t instructions;

static void on_run(unsigned cpu, void *length) { instructions += (size_t)length; }

static void on_translation(uint64_t plugin, void *block) {
    qemu_plugin_register_vcpu_tb_exec_cb(block, on_run, 0, (void *)qemu_plugin_tb_n_insns(block));
}

static void on_system_call(uint64_t plugin, unsigned cpu, int64_t number, int64_t result) {
    if (number == GETPPID_ON_AARCH64) {
        char line[32];
        snprintf(line, sizeof line, "%zu\n", instructions);
        qemu_plugin_outs(line);
    }
}

int qemu_plugin_install(uint64_t plugin, const void *info, int argc, char **argv) {
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, on_translation);
    qemu_plugin_register_vcpu_syscall_ret_cb(plugin, on_system_call);
    return 0;
}
