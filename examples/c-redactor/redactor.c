/* A redactor in C, which hides ticket numbers such as ACME-1234.
 *
 *     cc -shared -fPIC -o libtickets.so redactor.c
 *
 *     [pipeline]
 *     redactors = ["secrets", "known-values", "paths", "custom", "tickets"]
 *
 *     [redactors.tickets]
 *     library = "libtickets.so"
 *
 * JSON spells a ticket number as it is, and a span can name its text, so no parser is needed.
 * Unknown fields are ignored, so one response serves both `describe` and `redact`.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

uint32_t plan_to_git_abi(void) { return 1; }

char *plan_to_git_call(const char *request) {
    char *response = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&response, &size);
    if (!out) return NULL;

    fputs("{\"protocol\": 1, \"role\": \"redactor\", \"summary\": \"Hides ticket numbers\", \"spans\": [", out);
    const char *comma = "";
    for (const char *at = request; (at = strstr(at, "ACME-")); at += 5) {
        int digits = (int)strspn(at + 5, "0123456789");
        if (digits == 0) continue;
        fprintf(out, "%s{\"text\": \"%.*s\", \"rule\": \"ticket\"}", comma, 5 + digits, at);
        comma = ", ";
    }
    fputs("]}", out);
    fclose(out);
    return response;
}

void plan_to_git_free(char *response) { free(response); }
