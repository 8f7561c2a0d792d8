/* Stands in for git.exe or gh.exe, and has relay.sh run the Linux program of that name.
   Wine can start a Linux program, but can neither share a pipe with it nor wait for it.
   So the streams and the exit status pass through files in the folder that RELAY names. */
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

static char call[MAX_PATH];

static FILE *open_part(const char *part, const char *mode) {
  char path[2 * MAX_PATH];
  snprintf(path, sizeof path, "%s.%s", call, part);
  return fopen(path, mode);
}

static void copy(FILE *from, FILE *to) {
  _setmode(_fileno(from), _O_BINARY);
  _setmode(_fileno(to), _O_BINARY);
  for (int byte; (byte = fgetc(from)) != EOF;) fputc(byte, to);
  fclose(to);
}

int main(void) {
  const char *folder = getenv("RELAY");
  snprintf(call, sizeof call, "%s/%lu-%lu", folder, GetCurrentProcessId(), GetTickCount());
  copy(stdin, open_part("in", "wb"));

  static wchar_t line[32768];
  _snwprintf(line, 32767, L"bash %S/relay.sh %S %s", folder, call, GetCommandLineW());
  STARTUPINFOW startup = {sizeof startup};
  PROCESS_INFORMATION child;
  if (!CreateProcessW(L"Z:\\bin\\bash", line, NULL, NULL, FALSE, DETACHED_PROCESS, NULL, NULL,
                      &startup, &child))
    return 127;

  FILE *status;
  while (!(status = open_part("status", "r"))) Sleep(5);
  copy(open_part("out", "rb"), stdout);
  copy(open_part("err", "rb"), stderr);
  int code = 127;
  fscanf(status, "%d", &code);
  return code;
}
