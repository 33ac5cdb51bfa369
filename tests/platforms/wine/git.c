/* git.exe for Wine. It hands its arguments and streams to git_server.py. */
#include <winsock2.h>
#include <windows.h>

static SOCKET server;

static void send_frame(char kind, const char *data, DWORD size) {
    send(server, &kind, 1, 0);
    send(server, (char *)&size, 4, 0);
    send(server, data, size, 0);
}

static void send_text(char kind, const wchar_t *text) {
    static char data[1 << 17];
    send_frame(kind, data, WideCharToMultiByte(CP_UTF8, 0, text, -1, data, sizeof data, 0, 0) - 1);
}

static BOOL receive(char *data, DWORD size) {
    for (int count; size; data += count, size -= count)
        if ((count = recv(server, data, size, 0)) <= 0) return FALSE;
    return TRUE;
}

static DWORD WINAPI send_input(void *unused) {
    static char data[4096];
    DWORD size;
    while (ReadFile(GetStdHandle(STD_INPUT_HANDLE), data, sizeof data, &size, NULL) && size)
        send_frame('i', data, size);
    send_frame('i', data, 0);
    return 0;
}

int wmain(int count, wchar_t **arguments, wchar_t **variables) {
    static char data[1 << 16];
    static wchar_t folder[1 << 15];
    struct sockaddr_in address = {AF_INET, htons(PORT), {.S_un.S_addr = htonl(INADDR_LOOPBACK)}};
    WSAStartup(MAKEWORD(2, 2), &(WSADATA){0});
    server = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(server, IPPROTO_TCP, TCP_NODELAY, (char *)&(BOOL){TRUE}, sizeof(BOOL));
    if (connect(server, (struct sockaddr *)&address, sizeof address)) return 128;
    for (int at = 1; at < count; at++) send_text('a', arguments[at]);
    while (*variables) send_text('v', *variables++);
    GetCurrentDirectoryW(ARRAYSIZE(folder), folder);
    send_text('c', folder);
    CreateThread(NULL, 0, send_input, NULL, 0, NULL);
    char kind;
    DWORD size;
    while (receive(&kind, 1) && receive((char *)&size, 4) && receive(data, size)) {
        if (kind == 'x') ExitProcess((unsigned char)data[0]);
        WriteFile(GetStdHandle(kind == 'o' ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE), data, size, &size, NULL);
    }
    ExitProcess(128);
}
