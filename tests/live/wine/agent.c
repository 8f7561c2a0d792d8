/* Runs the command in HOOK as an agent does: through a pipe, which it reads to the end.
   If HOLD names a file, that is kept open for the first second, as a virus scanner would. */
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

int main(void) {
  const char *held = getenv("HOLD");
  /* `N` keeps the hook from inheriting the file. */
  FILE *scanned = held ? fopen(held, "rbN") : NULL;
  if (held && !scanned) return 100;

  FILE *hook = _popen(getenv("HOOK"), "r");
  if (!hook) return 101;
  if (scanned) {
    Sleep(1000);
    fclose(scanned);
  }
  for (int byte; (byte = fgetc(hook)) != EOF;) putchar(byte);
  return _pclose(hook);
}
