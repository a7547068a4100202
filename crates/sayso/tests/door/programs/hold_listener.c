/* Runs its arguments as another sandbox would: under a filter that has the one seccomp listener. It stops nothing. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **words) {
    struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    struct sock_fprog filter = {1, &allow};
    int status = 0;
    if (count < 2 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &filter) < 0) {
        perror("hold-listener");
        return 99;
    }
    /* The listener closes on exec, so this process stays to hold it. */
    if (fork() == 0) {
        execvp(words[1], words + 1);
        perror(words[1]);
        return 99;
    }
    return wait(&status) > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : 99;
}
