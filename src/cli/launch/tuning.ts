import { setFlagsFromString } from 'node:v8';

/** V8 refuses code that was stored under other flags, so the build calls this too, and the command calls it first. */
export function tuneEngine(): void {
  // Later versions of V8 have a cheaper compiler for warm code, and know this flag no more.
  if (!process.versions.v8.startsWith('11.3.')) return;
  // A run of a second or two ends before most optimised code has repaid its compilation, so V8 optimises later.
  setFlagsFromString('--interrupt-budget=1000000');
  // With memory to spare, V8 would let the heap grow to four times what is live before it collects.
  setFlagsFromString('--heap-growing-percent=50');
}

/** V8's own values again, for a command that runs hot loops for many seconds over a small heap. Load its code first. */
export function tuneForLongRun(): void {
  if (!process.versions.v8.startsWith('11.3.')) return;
  setFlagsFromString('--interrupt-budget=67584');
  setFlagsFromString('--heap-growing-percent=0');
}
